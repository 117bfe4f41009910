#pragma once

#include <vector>

#include "usc/subspace/mixture/profile.hpp"

namespace usc::subspace {

/// Corrects log scores, which are sums over columns, for the dependence between an object's errors.
/// `scores` holds a column's length for each profile. Hopeless scores are left as they are.
void add_dependence(const std::vector<Profile>& profiles, const Cells& cells, float* scores,
                    Run& run);

}  // namespace usc::subspace
