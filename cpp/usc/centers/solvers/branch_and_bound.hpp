#pragma once

#include "usc/centers/problem/budget.hpp"
#include "usc/centers/solvers/lagrangian.hpp"
#include "usc/centers/solvers/swap_search.hpp"

namespace usc::centers {

/// Raises the `known` bound for a kept table, and improves the search on the way. It is exact given
/// the budget.
Bound branch_and_bound(SwapSearch& search, const PriceAscent& ascent, double known, Goal goal,
                       double budget, Run& run);

}  // namespace usc::centers
