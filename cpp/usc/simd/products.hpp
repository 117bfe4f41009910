#pragma once

#include <cstddef>

namespace usc::simd {

/// Kernels on dense row-major matrices.
struct ProductKernels {
    static constexpr std::size_t row_block = 4, column_block = 16;

    /// Writes the product of `a`, which is `rows` by `inner`, and `b`. The rows and the columns of
    /// the product are whole blocks.
    void (*multiply)(const double* a, const double* b, std::size_t rows, std::size_t inner,
                     std::size_t columns, double* out);
};

}  // namespace usc::simd
