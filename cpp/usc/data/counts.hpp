#pragma once

#include "usc/data/objects.hpp"
#include "usc/support/random.hpp"
#include "usc/support/run.hpp"

// The pdf of a counted value is the posterior of its rate, seen through the column's link:
// Gamma(count + 1/2, exposure + the column's prior exposure).

namespace usc {

/// Writes the mean and the standard deviation of each cell.
void count_moments(const Counts& counted, double* mean, double* std, Run& run);

double draw_counted(const Counts& counted, size_t object, size_t column, Random& random);

}  // namespace usc
