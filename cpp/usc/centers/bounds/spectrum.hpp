#pragma once

#include "usc/support/linear_algebra.hpp"
#include "usc/support/run.hpp"

namespace usc::centers {

/// The eigensystem of a symmetric matrix by Householder reflections and implicit QL steps, which
/// for more than a few dozen rows are many times as fast as Jacobi rotations. The entries must have
/// squares. Without `vectors` it finds the values alone.
Eigensystem large_eigensystem(Matrix matrix, bool vectors, Run& run);

/// In four running sums, which the compiler can keep in vectors.
double dot_product(const double* a, const double* b, size_t size);

inline void add_multiple(double* to, double factor, const double* from, size_t size) {
    for (size_t i = 0; i < size; ++i) to[i] += factor * from[i];
}

}  // namespace usc::centers
