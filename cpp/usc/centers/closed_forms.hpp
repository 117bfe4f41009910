#pragma once

#include <optional>

#include "usc/centers/cloud.hpp"

namespace usc::centers {

/// The sum over continuous objects, none with a missing value, of mass times expected distance from
/// the labelled center. There is a formula for Manhattan distance, and for Euclidean distance from
/// Gaussians; otherwise the result is empty. Everything is in the user's units.
std::optional<double> exact_distance_sum(const Objects& objects, Metric metric, MatrixView centers,
                                         const std::int64_t* labels, Run& run);

/// For symmetric, uncorrelated continuous pdfs with no missing value: the center of each at which
/// its expected fourth power of Euclidean distance is least.
Labels fourth_power_labels(const Objects& objects, const Space& space,
                           const Matrix& embedded_centers, Run& run);

}  // namespace usc::centers
