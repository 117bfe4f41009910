#pragma once

// Which columns of a wide table are kept beside its factors. Matrices have a row for each column.

#include "usc/subspace/mixture/constants.hpp"

namespace usc::subspace {

/// Whether each column's peaks are those of factors that other columns determine: most of its
/// variance is theirs, its leverage is low, and their fit to it has peaks too.
std::vector<char> peaked_by_factors(const Matrix& along, const Matrix& scores, const Vector& noise,
                                    Run& run);

/// The columns in which clusters are sharper than factors could show: those of dense boxes or with
/// a spike, and those in which the factors leave two peaks, alone or in pairs.
Rows telling_columns(const Matrix& columns, const Matrix& residuals,
                     const std::vector<char>& explained, size_t most, Run& run);

}  // namespace usc::subspace
