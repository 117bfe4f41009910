#pragma once

#include <cstddef>
#include <cstdint>

namespace usc::simd {

/// Row counts are multiples of this, so that sums run in one order on every back end.
constexpr std::size_t cell_lanes = 16;
/// How many Gaussians stand for a pdf that is not Gaussian.
constexpr std::size_t max_modes = 4;
/// The variance of a missing value: so wide that it fits every density equally.
constexpr float missing_variance = 1e16f;
/// Densities are Student's t with this many degrees of freedom. That is close to a Gaussian, but
/// one wild value cannot drag a cluster or expel a member, and it needs no exponential.
constexpr float degrees_of_freedom = 15;

/// One column of uncertain values. Mode m of row i is at `m * rows + i`.
struct CellColumn {
    std::size_t rows;
    std::size_t modes;  ///< 1, and then `weight` is not read, or `max_modes`.
    const float* mean;
    const float* variance;
    const float* weight;
    const float* inverse_background;  ///< One per row.
};

struct Bump {
    float center;
    float variance;
    float weight;
};

/// Sums over a cluster's members in one column. With r a value's distance from the center, v its
/// variance plus the cluster's, and u its robust weight:
struct ColumnSums {
    double measured = 0;     ///< Values that are not missing.
    double gain = 0;         ///< log(cluster's density / background's)
    double precision = 0;    ///< u / v
    double pull = 0;         ///< u r / v
    double excess = 0;       ///< (u r^2 / v - 1) / v
    double information = 0;  ///< 1 / v^2
};

/// The most columns that can be coupled.
constexpr std::size_t max_coupled = 64;

/// A column's moments, and the center and variance that turn them into standard scores.
struct ScoredColumn {
    const float* mean;
    const float* variance;
    float center;
    float own_variance;
};

struct LikelihoodKernels {
    /// Writes 1 over the density of each value under a mixture of bumps that already holds errors
    /// of variance `included_variance`.
    void (*inverse_density)(const CellColumn& column, const Bump* bumps, std::size_t bump_count,
                            float included_variance, float* out);
    /// Adds each value's gain under one cluster to `scores`.
    void (*add_gains)(const CellColumn& column, float center, float variance, float* scores);
    ColumnSums (*column_sums)(const CellColumn& column, float center, float variance,
                              const float* degrees);
    /// Adds to `scores` the log density of a Gaussian copula at each row's standard scores, times
    /// the row's weight. `whitener` is the inverse Cholesky factor of the correlations, row by row.
    void (*add_copula)(const ScoredColumn* columns, std::size_t count, std::size_t rows,
                       const float* whitener, float log_determinant, const float* weights,
                       float* scores);
    /// Turns `count` arrays of log scores, `rows` apart, into shares that add up to 1 for each row,
    /// and writes the logarithm of each row's total.
    void (*normalize)(float* scores, std::size_t count, std::size_t rows, float* log_totals);
    /// For each of `count` bitsets (a multiple of 8), counts the bits that it has in common with
    /// `set`. Word w of bitset j is `bitsets[w * count + j]`.
    void (*count_common)(const std::uint64_t* set, std::size_t words, const std::uint64_t* bitsets,
                         std::size_t count, std::uint64_t* common);
};

}  // namespace usc::simd
