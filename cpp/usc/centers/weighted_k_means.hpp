#pragma once

#include <cstdint>
#include <vector>

#include "usc/support/matrix.hpp"
#include "usc/support/run.hpp"

namespace usc {

/// Centers for weighted precise points, under squared Euclidean distance.
struct MeansFit {
    Matrix centers;
    std::vector<std::int64_t> labels;  ///< Each point's nearest center.
    double cost = 0;                   ///< The weighted sum of squared distances to it.
};

// In all of these the points are finite, and `weights` is null or holds a value >= 0 per point.

/// One descent from a random start. With fewer than k distinct points, centers repeat.
MeansFit weighted_k_means(MatrixView points, const double* weights, size_t k, std::uint64_t seed,
                          Run& run);

/// One descent from the given centers.
MeansFit refine_means(MatrixView points, const double* weights, Matrix centers, Run& run);

/// The labels and cost of the given centers, which stay where they are.
MeansFit assign_to_means(MatrixView points, const double* weights, Matrix centers, Run& run);

}  // namespace usc
