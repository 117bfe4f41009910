#pragma once

#include <cstdint>
#include <vector>

#include "usc/support/matrix.hpp"
#include "usc/support/run.hpp"

namespace usc {

/// Below this mean, underflow can take more than 1e-10 of a sum.
constexpr double least_resolved_term = 0x1p-1041;

/// Centers for weighted precise points, under squared Euclidean distance in the columns that each
/// point has: the objective of Chi, Chi and Baraniuk's k-POD.
struct MeansFit {
    Matrix centers;
    std::vector<std::int64_t> labels;  ///< Each point's nearest center.
    double cost = 0;                   ///< The weighted sum of squared distances to it.
    /// False if the cost is so small beside the largest coordinate that squares may have
    /// underflowed.
    bool resolved = true;
};

/// What the points nearest to each center add up to. For the same centers, the sums of several
/// sets of points can be added entry by entry.
struct CenterSums {
    /// The weighted sum of point minus center, which keeps its digits far from the origin.
    Matrix offsets;
    Matrix column_weights;  ///< The weight of the points that have each column.
    std::vector<double> weights;
    std::vector<double> costs;  ///< The weighted sum of squared distances.

    explicit CenterSums(size_t k = 0, size_t dimensions = 0)
        : offsets(k, dimensions), column_weights(k, dimensions), weights(k), costs(k) {}

    double cost() const;
};

// In all of these the points are finite or NaN, and `weights` is null or holds a value >= 0 per
// point.

/// One descent from a random start. With fewer than k distinct points, centers repeat.
MeansFit weighted_k_means(MatrixView points, const double* weights, size_t k, std::uint64_t seed,
                          Run& run);

/// Each point's nearest center.
std::vector<std::int64_t> nearest_means(MatrixView points, Matrix centers, Run& run);

/// The first half of a step of the descent. There may be no points.
CenterSums sum_by_center(MatrixView points, const double* weights, Matrix centers, Run& run);

/// The second half: each center goes to the mean of its points, in the columns that they have.
Matrix move_to_means(Matrix centers, const CenterSums& sums);

}  // namespace usc
