#pragma once

#include "usc/centers/problem/sites.hpp"

// Continuous improvement of centers for sums of distances. Here every client is an object.

namespace usc::centers {

/// Moves each center towards the best place for the objects with its label, by `steps` steps.
void settle(const Cloud& cloud, Matrix& centers, const Labels& labels, unsigned squarings,
            size_t steps, Run& run, size_t pinned = 0);

/// Assigns and settles in turn, until a round gains less than the share `tolerance`. The first
/// `pinned` centers stay.
Choice alternate(const Cloud& cloud, Matrix centers, unsigned squarings, double tolerance,
                 size_t most_rounds, Run& run, size_t pinned = 0);

/// The place with the least sum of distances to a whole cloud, to nearly full precision. The search
/// starts from the medians of the columns, unless a better `start` is known.
Choice one_median(const Cloud& cloud, Run& run, Matrix start = {});

/// A lower bound on that sum, from convexity at `center`. It is 0 for great-circle distance.
double one_median_bound(const Cloud& cloud, const Matrix& center, Run& run);

/// Gives each cluster its `one_median`, for as long as that helps.
void polish_medians(const Cloud& cloud, Choice& choice, Run& run);

/// A row per object. It has holes where all its atoms do.
Matrix object_means(const Cloud& cloud, Run& run);

/// Weighted k-means centers for the clients.
Sites mean_centers(const Cloud& cloud, size_t k, Random& random, Run& run);

/// The 1-median reduction: each object as one atom, with its mass, at about its own 1-median.
Cloud object_medians(const Cloud& cloud, Run& run);

}  // namespace usc::centers
