#pragma once

#include <algorithm>
#include <vector>

#include "usc/subspace/mixture/cells.hpp"

namespace usc::subspace {

/// Where a set of objects lies in one column.
struct ColumnFit {
    float center = 0;
    float variance = 1;  ///< Of the true values: the errors come on top.
    float width = 1;     ///< The variance with the errors, led by the well-measured members.
    float measured = 0;  ///< How many members have a value.
    float spread = 1;    ///< The true values' standard deviation, were they Gaussian.
    float gain = 0;      ///< Their mean log-likelihood ratio against the background.

    /// One step towards the likeliest center and variance, from sums taken at the present ones.
    void update(const simd::ColumnSums& sums, const ColumnScale& scale);
};

/// A set of objects, described by a fit to every column and by the columns where that fit counts.
/// In the others they follow the background.
struct Profile {
    double size = 0;
    std::vector<ColumnFit> fits;
    Rows columns;
    /// Whether its values have the shared correlations.
    bool coupled = true;
};

constexpr float negligible_degree = 0.02f;

/// The rows that belong to something, and how firmly.
struct Members {
    Rows rows;
    Floats degrees;  ///< Times the chance of being present; padded with zeros.

    /// Leaves out the rows whose degree is negligible.
    Members(const Cells& cells, const float* degrees_of_all);
    Members(const Cells& cells, Rows certain_rows);

    double size() const;
};

/// Takes `steps` steps on every column. An empty profile starts from the members' moments.
void fit(Profile& profile, const Cells& cells, const Members& members, int steps);
/// The same, on a table of the members alone.
void fit(Profile& profile, const Cells& own, const Floats& degrees, int steps);

/// Counts values at a fit's center and on either side of it, in windows of one size.
class Surroundings {
  public:
    explicit Surroundings(const ColumnFit& fit) : fit_(fit) {}

    void count(const Rows& rows, const Cells& cells, size_t j);
    double inside() const { return counts_[1]; }
    /// How many more are at the center than on the fuller side.
    double rise() const { return counts_[1] - std::max(counts_[0], counts_[2]); }

  private:
    ColumnFit fit_;
    double counts_[3] = {};
};

/// The nats that it takes to name a column and state its fit.
double column_cost(const ColumnFit& fit, size_t columns);

/// The numbers in one sorted list that are not in another.
Rows without(const Rows& numbers, const Rows& removed);

/// A member's mean gain in these columns together.
double gain_in(const Profile& profile, const Rows& columns);

/// The nats that a profile's columns gain, less their cost.
double evidence(const Profile& profile);

/// Adds each row's gain in the given columns to `scores`.
void add_gains(const Profile& profile, const Rows& columns, const Cells& cells, float* scores);

}  // namespace usc::subspace
