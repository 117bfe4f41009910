#pragma once

#include "usc/subspace/mixture/constants.hpp"

namespace usc::subspace {

/// Estimates whose mean square is `excess` times that of their noise keep 1 - 1 / excess of it.
inline double shrinkage_for(double excess) { return excess > 1 ? 1 / excess : 1; }

/// The log-likelihood at the shrunk estimates less the log evidence, under the Gaussian prior that
/// gives this shrinkage.
double occam_factor(double parameters, double shrinkage);

/// Pulls sample correlations towards those of as many common factors as shorten their description,
/// which may be none, by Schäfer and Strimmer's amount. Returns their cost. Without the factors,
/// cutting a correlated cloud into slices would be cheaper than stating its correlations.
double shrink_correlations(Matrix& correlations, double freedom);

}  // namespace usc::subspace
