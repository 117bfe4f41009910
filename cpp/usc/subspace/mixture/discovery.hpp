#pragma once

#include <optional>

#include "usc/subspace/mixture/model.hpp"

namespace usc::subspace {

struct Options {
    std::optional<size_t> clusters;
    std::optional<size_t> min_size;
};

/// How many of `population` objects the search looks at.
size_t search_size(size_t population, size_t columns, const Options& options);

/// Finds the clusters in a random sample of the objects, which are themselves a random sample of
/// `population` objects, or all of them.
Model discover(const Objects& objects, size_t population, const Options& options, Run& run);

}  // namespace usc::subspace
