#pragma once

#include <vector>

#include "usc/centers/lloyd/points.hpp"
#include "usc/support/random.hpp"

namespace usc::lloyd {

/// An index drawn in proportion to its share, or 0 if all shares are zero.
size_t draw_index(const double* shares, size_t count, Random& random);

/// Arthur and Vassilvitskii, "k-means++: The Advantages of Careful Seeding". It copies the points.
Matrix seed_centers(const Points& points, size_t k, Random& random, Run& run);

/// Moves the `idle` centers to the costliest points, as far as those are at different places.
Matrix reseeded(const Points& points, Matrix centers, const std::vector<size_t>& idle, Run& run);

}  // namespace usc::lloyd
