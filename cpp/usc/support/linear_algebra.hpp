#pragma once

#include <vector>

#include "usc/support/matrix.hpp"

namespace usc {

/// Overwrites a symmetric `size` by `size` matrix with its lower Cholesky factor. Returns false,
/// and leaves the matrix spoilt, if a pivot is not above `smallest_pivot`.
bool cholesky(double* matrix, size_t size, double smallest_pivot = 0.0);

struct Eigensystem {
    std::vector<double> values;  ///< In no particular order.
    Matrix vectors;              ///< Row i is the unit vector of `values[i]`.
};

/// The eigensystem of a small symmetric matrix, by Jacobi rotations.
Eigensystem symmetric_eigensystem(Matrix matrix);

}  // namespace usc
