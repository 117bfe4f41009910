#pragma once

#include <optional>

#include "usc/centers/k_median/search.hpp"

namespace usc::centers {

struct Capacities {
    /// For each client.
    std::vector<double> demands;
    /// One for all centers, or one for each candidate.
    std::vector<double> limits;
};

struct Solution {
    Choice choice;
    std::optional<Bound> bound;
};

/// Sums with fixed centers, a cloud with a limit, or `capacities` unless those are null. It finds a
/// bound if there is a goal, and throws `Infeasible`.
Solution solve_constrained(const SumProblem& problem, const Capacities* capacities, Effort effort,
                           std::optional<Goal> goal, Run& run);

}  // namespace usc::centers
