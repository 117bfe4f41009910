#pragma once

#include "usc/centers/centers.hpp"
#include "usc/centers/weighted_k_means.hpp"

namespace usc::centers {

/// The best of as many descents as the request allows. More descents include the fewer.
MeansFit best_means(MatrixView points, const double* weights, const Request& request, Run& run);

/// Assigned k-means with free centers is k-means on the centroids, and needs no copy of them.
Fit means_of_centroids(const Objects& objects, const Request& request, Run& run);

}  // namespace usc::centers
