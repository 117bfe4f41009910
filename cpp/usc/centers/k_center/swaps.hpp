#pragma once

#include "usc/centers/k_center/objective.hpp"

namespace usc::centers {

/// Swaps the `open` sites of a pool for others until none lowers the exact expected maximum, or the
/// budget is spent. Returns the choice that `open` then is.
Choice swap_exactly(const Cloud& cloud, const Sites& pool, std::vector<size_t>& open,
                    MaxObjective& objective, double& budget, Run& run);

}  // namespace usc::centers
