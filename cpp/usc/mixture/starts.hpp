#pragma once

#include "usc/mixture/em.hpp"
#include "usc/support/random.hpp"

namespace usc::mixture {

/// Weighted objects, laid out for EM and with a point each for partitioning.
struct Subsample {
    /// `all_points` has a row for every object of the source.
    Subsample(const Source& source, const Matrix& all_points, Rows objects, Vector weights,
              Run& run);

    Rows objects;
    Vector weights;
    Matrix points;
    Table table;
};

/// The weighted moments of the points that have each label. Their weights are counts.
Mixture moments_by_label(const Matrix& points, const Vector& weights,
                         const std::vector<std::int64_t>& labels, size_t k, bool diagonal);

/// A start for EM, from a partition of the points. Successive numbers see the points in different
/// metrics, as each finds groups that the others miss.
Mixture starting_mixture(const Subsample& sample, size_t k, bool diagonal, size_t number,
                         Random random, Run& run);

}  // namespace usc::mixture
