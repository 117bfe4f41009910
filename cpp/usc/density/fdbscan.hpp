#pragma once

#include <cstdint>
#include <vector>

#include "usc/data/objects.hpp"
#include "usc/support/run.hpp"

namespace usc::density {

struct DensityClusters {
    /// Clusters are numbered in the order of their first core objects; -1 is noise.
    std::vector<std::int64_t> labels;
    std::vector<std::uint8_t> core;
};

/// DBSCAN in which two objects are neighbours if they lie within `eps` > 0 with a probability of at
/// least `threshold` > 0, after Kriegel and Pfeifle, "Density-Based Clustering of Uncertain Data".
///
/// An object is its own neighbour. One that is not core joins the core neighbour whose mean is
/// nearest to its own. `weights` is null, or says how many neighbours each object counts as.
DensityClusters fdbscan(const Objects& objects, double eps, size_t min_samples, double threshold,
                        const double* weights, Run& run);

}  // namespace usc::density
