#pragma once

#include <cstdint>

#include "usc/centers/k_means/points.hpp"
#include "usc/centers/weighted_k_means.hpp"

namespace usc::lloyd {

/// Where a pass leaves what it finds out about each point. Either may be null.
struct PointOutputs {
    std::int64_t* labels = nullptr;  ///< The nearest center; the first, if several are.
    double* costs = nullptr;         ///< The weighted squared distance to it.
};

/// One pass over the points, which adds each to its nearest center.
CenterSums sum_up(const Points& points, const Matrix& centers, Run& run, PointOutputs outputs = {});

}  // namespace usc::lloyd
