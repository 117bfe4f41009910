#pragma once

#include <vector>

#include "usc/centers/cost/sparse_costs.hpp"

namespace usc::centers {

/// The best of the `open` sites and a `donor`'s, region by region, with as many sites as were open.
///
/// Where two solutions differ, their sites fall into groups that share no client, and each group
/// can be taken from either. The donor may have another number of sites, so a center can move
/// between distant regions while both adapt, which no single swap does.
std::vector<size_t> recombine(const SparseCosts& costs, std::vector<size_t> open,
                              const std::vector<size_t>& donor);

}  // namespace usc::centers
