#pragma once

#include <vector>

#include "usc/centers/k_means/points.hpp"
#include "usc/centers/problem/draws.hpp"
#include "usc/support/random.hpp"

namespace usc::lloyd {

/// k-means++ seeds. It copies the points.
Matrix seed_centers(const Points& points, size_t k, Random& random, Run& run);

/// Moves the `idle` centers to the costliest points, as far as those are at different places.
Matrix reseeded(const Points& points, Matrix centers, const std::vector<size_t>& idle, Run& run);

}  // namespace usc::lloyd
