#pragma once

#include "usc/subspace/proclus/proclus.hpp"

namespace usc::proclus {

/// Shares `total` dimensions among clusters: to each its two tightest, then the tightest of all.
///
/// `spreads` has a row per cluster, of which the first `columns` count; NaN is unknown. A dimension
/// is the tighter the more standard deviations it lies below the mean of its row.
std::vector<Dimensions> choose_dimensions(const Matrix& spreads, size_t columns, size_t total);

}  // namespace usc::proclus
