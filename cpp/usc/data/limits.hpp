#pragma once

#include <array>
#include <cstddef>

#include "usc/data/objects.hpp"
#include "usc/support/run.hpp"

// A column's distribution is a table of quantiles, with an even density between neighbours. The pdf
// of a value that is only known to lie beyond a limit is the part of that distribution beyond it.

namespace usc {

constexpr size_t quantile_count = 257;

/// The quantiles lie at evenly spaced normal scores, so that the table reaches far into both tails.
constexpr double quantile_score(size_t k) {
    return 12.0 * static_cast<double>(k) / (quantile_count - 1) - 6;
}

/// The probability below each quantile, from 0 to 1.
const std::array<double, quantile_count>& quantile_levels();

/// The value that has this share of the distribution beyond a limit further out than itself.
/// A limit that is beyond the whole table gives itself.
double beyond_limit(const double* quantiles, int side, double limit, double share);

/// Overwrites the moments of the cells that are limits.
void limit_moments(const Densities& pdfs, double* mean, double* std, Run& run);

}  // namespace usc
