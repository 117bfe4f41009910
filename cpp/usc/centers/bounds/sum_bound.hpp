#pragma once

#include "usc/centers/k_median/search.hpp"

namespace usc::centers {

/// Whether there are candidates, and few enough for `search_table`.
bool can_search_table(const SumProblem& problem);

/// A lower bound on the cost of any k centers. Finding it may also improve the choice.
Bound bound_sums(const SumProblem& problem, Choice& choice, Goal goal, Run& run);

}  // namespace usc::centers
