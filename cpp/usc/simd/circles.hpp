#pragma once

// Differences in columns that wrap. Include this from simd/kernels/ only.

#include "usc/simd/vectors.hpp"

namespace usc::simd {
namespace {

/// Differences taken the shorter way round.
template <class Vector, class Period>
inline Vector shorter_way(Vector gaps, Period period) {
    using Scalar = decltype(+gaps[0]);
    // Adding this leaves no digits for a fraction, and so rounds to a whole number.
    constexpr auto whole =
        static_cast<Scalar>(sizeof(Scalar) == sizeof(float) ? 0x1.8p23 : 0x1.8p52);
    return gaps - ((gaps * (1 / period) + whole) - whole) * period;
}

/// The same in column `j` unless its period is 0, and at no cost unless `wraps`.
template <bool wraps, class Vector, class Scalar>
inline Vector shorter_way_if(Vector gaps, const Scalar* periods, size_t j) {
    if constexpr (wraps) return periods[j] > 0 ? shorter_way(gaps, periods[j]) : gaps;
    return gaps;
}

}  // namespace
}  // namespace usc::simd
