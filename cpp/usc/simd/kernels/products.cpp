#include "usc/simd/products.hpp"

#include "usc/simd/vectors.hpp"

namespace usc::simd {
namespace {

// Each entry is summed in order, so the vector width changes no bit.
void multiply(const double* a, const double* b, size_t rows, size_t inner, size_t columns,
              double* out) {
    constexpr size_t height = ProductKernels::row_block, width = 2;
    for (size_t j = 0; j < columns; j += width * double_lanes) {
        for (size_t i = 0; i < rows; i += height) {
            Doubles sums[height][width] = {};
            for (size_t l = 0; l < inner; ++l) {
                for (size_t v = 0; v < width; ++v) {
                    const auto part = load<Doubles>(b + l * columns + j + v * double_lanes);
                    for (size_t r = 0; r < height; ++r) sums[r][v] += a[(i + r) * inner + l] * part;
                }
            }
            for (size_t r = 0; r < height; ++r) {
                for (size_t v = 0; v < width; ++v)
                    store(out + (i + r) * columns + j + v * double_lanes, sums[r][v]);
            }
        }
    }
}

}  // namespace

template <>
const ProductKernels& compiled_kernels<ProductKernels, this_backend>() {
    static constexpr ProductKernels table{multiply};
    return table;
}

}  // namespace usc::simd
