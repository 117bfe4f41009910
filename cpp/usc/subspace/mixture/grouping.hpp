#pragma once

#include <vector>

#include "usc/subspace/mixture/competition.hpp"
#include "usc/subspace/mixture/group.hpp"

namespace usc::subspace {

/// Unites the parts that are pieces of one body. Likelihood alone cuts every slanted or skewed
/// cloud into slices.
std::vector<Group> group_parts(const Shares& shares, const Cells& cells, Run& run);

}  // namespace usc::subspace
