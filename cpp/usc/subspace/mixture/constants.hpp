#pragma once

// The numbers that decide what subspace_clustering calls a cluster, and that were chosen and not
// derived. A change to one must not lower the scorecard of bench/subspace.py. Numbers that only
// bound the work stand beside the loops that they bound.

#include <cstddef>

#include "usc/mixture/sums.hpp"

namespace usc::subspace {

using namespace mixture;

// The score.

/// Student's degrees of freedom during the search: close to a Gaussian, but a wild value neither
/// drags a component nor needs one of its own.
constexpr double tail_freedom = 10;
/// The share of the assignments' entropy that the score gives up. With none (BIC) every flat cloud
/// is tiled, and with all (ICL) two Gaussians 3.5 standard deviations apart are one.
constexpr double entropy_share = 0.4;
/// Unless it is a peak, narrow in every column, a new component amid others must be nearly worth
/// its whole entropy, or each ripple of a large field would get one.
constexpr double birth_entropy_share = 0.9;
constexpr double fewest_members = 5;
/// A column is redundant if others leave less than this share of its variance.
constexpr double redundant_share = 2e-4;
/// The variance that every component then adds to it, in standard units.
constexpr double redundant_ridge = 0.25;
/// No factor is straight to better than this share of the strongest one's spread. Thousands of
/// columns would resolve the bend, and components would tile it, so each adds that much scatter.
constexpr double bend_share = 0.05;

// From components to clusters.

/// Components touch if they share this much of the smaller one, as the sum of products of
/// responsibilities.
constexpr double least_overlap = 0.01;
/// They lie side by side if they share this much.
constexpr double close_overlap = 0.04;
/// A field with more objects in its clusters than in itself shares less than this with them.
constexpr double most_field_overlap = 0.15;
/// A valley is lower than this share of the peaks beside it.
constexpr double valley_depth = 0.88;
/// No chain of components unites two groups across a valley as low as this.
constexpr double deep_valley = 0.45;
/// What two peaks must gain over a plateau, in nats: their two more parameters, and the choice of
/// the axis.
constexpr double plateau_bonus = 3;
/// Sharpness adds up the logarithms of the ratios of widths, as far as they exceed this ratio. The
/// core of a heavy-tailed population is about three times as narrow as its tails.
constexpr double sharp_ratio = 3.5;
/// A group is narrower in a column if it is so by this ratio.
constexpr double peak_ratio = 2.25;
/// With this sharpness a group is compact in one that it fits inside, and needs no valley.
constexpr double compact_sharpness = 0.7;
/// With this sharpness, it is even if it does not fit inside.
constexpr double decisive_sharpness = 2.5;
/// Groups that have this sharpness in common, against all objects, are one cluster.
constexpr double shared_sharpness = 2;
/// A group is light if it has under this share of another's objects, and slight under the second.
constexpr double light_share = 1.0 / 8, slight_share = 1.0 / 50;
/// A column is relevant to a cluster if it gains at least this share of what the best one does.
constexpr double relevant_share = 0.25;

// Limits.

constexpr size_t most_components = 1000;
/// The rows that the search looks at.
constexpr size_t search_rows = 8192;
/// Wider tables are narrowed to factors: the first limit is for exact values, whose cost grows with
/// the square of the columns, and the second for errors, whose cost grows with the cube.
constexpr size_t most_exact_columns = 64, most_noisy_columns = 32;
constexpr size_t most_factors = 16, most_kept_columns = 96;
/// In more columns, errors are taken as independent.
constexpr size_t most_correlated_columns = 24;
/// Up to so many columns, covariance matrices cost about as little as variances alone.
constexpr size_t few_columns = 8;

/// EM ends when a step gains less than this for each object, in nats.
constexpr double em_tolerance = 2e-3;

}  // namespace usc::subspace
