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

/// Labels the objects from `begin` to `end` whose mean is nearest to one center by more than
/// `margin` times their typical error, and gives the others -1. Under a norm, such an object is
/// also nearest to it on average: by convexity no center is nearer to it than to its mean.
void label_clear_cases(const Objects& objects, size_t begin, size_t end, const Space& space,
                       const Matrix& centers, double margin, std::int64_t* labels);

}  // namespace usc::centers
