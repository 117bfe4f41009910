#pragma once

// Columns that wrap. A period of 0 means that a column does not.

#include <cmath>

#include "usc/support/matrix.hpp"

namespace usc {

/// A difference taken the shorter way round.
inline double shorter_way(double gap, double period) {
    if (!(period > 0 && std::abs(gap) > period / 2)) return gap;
    // Within one turn a subtraction is exact, and far faster.
    return std::abs(gap) < 1.5 * period ? gap - std::copysign(period, gap)
                                        : std::remainder(gap, period);
}

/// The middle of the longest arc without a value, among a few thousand rows. It turns with the
/// column, even where several arcs are as long.
double emptiest_place(MatrixView rows, size_t column, double period);

}  // namespace usc
