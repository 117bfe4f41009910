#pragma once

#include "usc/centers/problem/sites.hpp"
#include "usc/centers/solvers/swap_search.hpp"

namespace usc::centers {

/// Returns a lower bound for the search's table, and improves the search with what the bound
/// suggests, until the goal is met or the budget is spent. If the goal insists and the table is
/// kept, it ends with branch and bound, which is exact given the time. `masses` has a value per
/// client.
Bound bound_and_improve(SwapSearch& search, const Column& masses, Goal goal, double budget,
                        Run& run);

}  // namespace usc::centers
