#pragma once

#include <optional>

#include "usc/centers/k_median/search.hpp"

// Exact methods for free centers. Each improves the choice and returns a bound that meets its cost,
// or returns nothing if it does not apply or would exceed the budget.

namespace usc::centers {

/// In one dimension clusters are intervals, which dynamic programming finds.
std::optional<double> solve_on_line(const SumProblem& problem, Choice& choice, double budget,
                                    Run& run);

/// Dynamic programming over all subsets of a few clients.
std::optional<double> solve_by_subsets(const SumProblem& problem, Choice& choice, double budget,
                                       Run& run);

}  // namespace usc::centers
