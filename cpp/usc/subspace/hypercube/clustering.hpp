#pragma once

#include "usc/data/objects.hpp"
#include "usc/subspace/hypercube/model.hpp"
#include "usc/support/run.hpp"

namespace usc::hypercube {

struct Clustering {
    std::vector<Cluster> clusters;  ///< In the order found.
    /// Each object's cluster of highest degree, the first of equals, or -1.
    std::vector<std::int64_t> labels;
    bool exhaustive = true;  ///< False if a search stopped at the work limit.
};

Clustering cluster(const Objects& objects, const Model& model, const Options& options, Run& run);

/// Each object's degree in each hypercube. With the seed of the clustering, the clustered objects
/// get the degrees that they had there, in whatever order or company they come.
Matrix membership(const Objects& objects, const Model& model, const std::vector<Hypercube>& cubes,
                  Run& run);

/// The labels that `membership` implies, without its table.
std::vector<std::int64_t> predict(const Objects& objects, const Model& model,
                                  const std::vector<Hypercube>& cubes, Run& run);

}  // namespace usc::hypercube
