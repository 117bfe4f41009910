#pragma once

#include <optional>

#include "usc/subspace/mixture/competition.hpp"
#include "usc/subspace/mixture/overlap.hpp"

namespace usc::subspace {

/// The clusters that a mixture's parts make up. To reach a `wanted` number, the
/// changes that cost the least likelihood are made, which may replace parts.
Clusters select_clusters(Parts& parts, const Cells& cells, double min_size,
                         std::optional<size_t> wanted, Run& run);

}  // namespace usc::subspace
