#pragma once

#include "usc/subspace/mixture/description.hpp"

namespace usc::subspace {

struct Options {
    std::optional<size_t> clusters;
    std::optional<size_t> min_size;
};

/// How many objects the search looks at: with a small `min_size`, enough for a dozen members of
/// such a cluster.
size_t search_size(size_t objects, size_t columns, std::optional<size_t> min_size);

/// The model of some objects: the search on a sample of them, and for small clusters on all.
Model discover(const Objects& objects, const Options& options, Run& run);

/// How many steps of EM on all objects follow a search on a sample.
constexpr size_t refinement_passes = 2;

Sums expectation(const Model& model, const Objects& objects, Run& run);
void refine(Model& model, const Sums& sums);

/// Leaves out the clusters with fewer than `min_size` members. Returns whether there were any.
bool drop_small_clusters(Model& model, const Vector& sizes, double min_size);

struct Clustering {
    Model model;
    Assignment assignment;
    std::vector<Description> descriptions;
};

Clustering cluster(const Objects& objects, const Options& options, Run& run);

}  // namespace usc::subspace
