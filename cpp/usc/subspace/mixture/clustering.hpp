#pragma once

#include "usc/subspace/mixture/discovery.hpp"
#include "usc/subspace/mixture/placement.hpp"

namespace usc::subspace {

struct Clustering {
    Model model;
    Assignment assignment;
};

/// Discovers a model, refines it on all objects if it saw only a sample, and assigns them.
Clustering cluster(const Objects& objects, const Options& options, Run& run);

}  // namespace usc::subspace
