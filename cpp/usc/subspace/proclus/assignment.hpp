#pragma once

#include "usc/simd/proclus.hpp"
#include "usc/subspace/proclus/proclus.hpp"

namespace usc::proclus {

/// How many points `assign_block` takes at once. Their columns stay in the cache for all clusters.
constexpr size_t block_points = 128;

/// Where `simd::Tiles` keep a point's value in a column.
constexpr size_t tile_offset(size_t point, size_t column, size_t columns) {
    const size_t lane = point % simd::proclus_step;
    return (point - lane) * columns + column * simd::proclus_step + lane;
}

/// Writes the labels of at most `block_points` points, including the padding.
void assign_block(simd::Tiles points, const Model& model, std::int64_t* labels);

/// The periods of some columns times a scale, and then zeros up to `width`; none if there are none.
std::vector<double> scaled_periods(const std::vector<double>& periods, const Dimensions& columns,
                                   double scale, size_t width);

/// As the kernels take them.
inline const double* or_null(const std::vector<double>& periods) {
    return periods.empty() ? nullptr : periods.data();
}

/// A power of two that brings numbers up to `largest` near 1, so that their sums cannot overflow.
double scale_for(double largest);

}  // namespace usc::proclus
