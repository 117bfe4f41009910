#pragma once

#include "usc/centers/k_center/search.hpp"

namespace usc::centers {

/// Local search for k-center on a cloud of modest size, within about this budget. The result costs
/// no more than the sites in `seed`.
Choice search_locally(const MaxProblem& problem, const Sites& seed, double budget, Random& random,
                      Run& run);

}  // namespace usc::centers
