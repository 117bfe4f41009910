#pragma once

#include <cstdint>
#include <vector>

#include "usc/support/matrix.hpp"
#include "usc/support/run.hpp"

namespace usc::proclus {

using Dimensions = std::vector<size_t>;
using Labels = std::vector<std::int64_t>;

/// Projected clusters. A point's distance from one is its mean absolute difference from the center,
/// in those of the cluster's dimensions that the point has.
struct Model {
    Matrix centers;
    std::vector<Dimensions> dimensions;  ///< Each is sorted.
    /// A point that is within no cluster's radius is an outlier. Empty if none is.
    std::vector<double> radii;
    /// Each column's period, or 0. Empty if none wraps.
    std::vector<double> periods = {};

    size_t size() const { return dimensions.size(); }
};

struct Clustering {
    Model model;  ///< Without the clusters that got no points.
    Labels labels;
};

/// Aggarwal, Wolf, Yu, Procopiuc and Park, "Fast Algorithms for Projected Clustering".
///
/// The `k` clusters share `total_dimensions`, with at least two each if there are that many.
/// Constant columns are not used unless all are constant.
Clustering proclus(MatrixView points, const std::vector<double>& periods, size_t k,
                   size_t total_dimensions, Run& run);

/// Each point's nearest cluster, or -1 for an outlier.
Labels predict(MatrixView points, const Model& model, Run& run);

}  // namespace usc::proclus
