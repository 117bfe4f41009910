#pragma once

#include "usc/centers/problem/budget.hpp"
#include "usc/centers/solvers/swap_search.hpp"

namespace usc::centers {

/// Improves a search and returns a lower bound for its table, until the goal is met or `effort`
/// times the budget is spent. A larger budget only goes further along the same path.
///
/// The Lagrangian bound shows which few sites a good solution uses, and annealing chooses among
/// those. If the goal insists and the table is kept, it ends with branch and bound. `masses` has a
/// value per client.
Bound bound_and_improve(SwapSearch& search, const Column& masses, Goal goal, double budget,
                        Run& run, double effort = 1);

}  // namespace usc::centers
