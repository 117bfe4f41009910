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

/// What the points nearest to each center add up to. For the same centers, the sums of several
/// sets of points can be added entry by entry.
struct CenterSums {
    /// The weighted sum of point minus center, which keeps its digits far from the origin.
    Matrix offsets;
    std::vector<double> weights;
    std::vector<double> costs;  ///< The weighted sum of squared distances.

    double cost() const;
};

// In all of these the points are finite, and `weights` is null or holds a value >= 0 per point.

/// One descent from a random start. With fewer than k distinct points, centers repeat.
MeansFit weighted_k_means(MatrixView points, const double* weights, size_t k, std::uint64_t seed,
                          Run& run);

/// The labels and cost of the given centers, which stay where they are.
MeansFit assign_to_means(MatrixView points, const double* weights, Matrix centers, Run& run);

/// The first half of a step of the descent. There may be no points.
CenterSums sum_by_center(MatrixView points, const double* weights, Matrix centers, Run& run);

/// The second half: each center goes to the mean of its points, or stays if they have no weight.
Matrix move_to_means(Matrix centers, const CenterSums& sums);

}  // namespace usc
