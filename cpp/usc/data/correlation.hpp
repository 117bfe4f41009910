#pragma once

#include <optional>

#include "usc/data/objects.hpp"
#include "usc/support/run.hpp"

namespace usc {

/// Overwrites `count` correlation matrices with factors F such that F F' is the matrix. Singular
/// matrices are fine, and so are those that rounding has made slightly indefinite. Returns the
/// first that is no correlation matrix, if any.
std::optional<size_t> factor_correlations(double* matrices, size_t count, size_t size, Run& run);

/// The covariance of one Gaussian object, with zeros in the rows and columns of missing values.
Matrix covariance(const Objects& objects, size_t object);

}  // namespace usc
