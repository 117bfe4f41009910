#pragma once

#include <optional>

#include "usc/centers/capacity/problem.hpp"

namespace usc::centers {

/// Whether the demands alone show that no k sites can hold them. `open` has the pinned sites first.
bool lacks_capacity(const CapacityProblem& problem, const std::vector<size_t>& open);

/// The best plan with as many sites, if they and the clients are few enough to try everything. It
/// has no sites if there is none.
std::optional<Plan> enumerate_plans(const CapacityProblem& problem, const std::vector<size_t>& open,
                                    Run& run);

/// The Lagrangian bound in which a site's surplus is that of a fractional knapsack. It tends to the
/// bound of the linear program. `plan` is a feasible one.
double bound_plans(const CapacityProblem& problem, const Plan& plan, Run& run);

}  // namespace usc::centers
