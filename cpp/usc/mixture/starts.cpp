#include "usc/mixture/starts.hpp"

#include <algorithm>
#include <cmath>

#include "usc/centers/weighted_k_means.hpp"
#include "usc/support/step.hpp"

namespace usc::mixture {
namespace {

// k-means on more rows would give no better start.
constexpr size_t rows_per_center = 100, least_rows = 1000;

// Each column over its standard deviation; then, if `sphered`, without the correlations.
Matrix in_metric(Matrix points, const Component& whole, bool sphered) {
    Matrix metric = sphered ? whole.covariance : as_diagonal(whole.covariance);
    // A direction without spread must not be blown up.
    for (size_t j = 0; j < metric.columns; ++j)
        diagonal(metric, j) = 1.001 * diagonal(metric, j) + 1e-20;
    const Matrix whitener = Cholesky(metric).whitener();
    for (size_t i = 0; i < points.rows; ++i) {
        const Vector white =
            product(whitener, difference({points.row(i), points.row(i + 1)}, whole.mean));
        std::copy(white.begin(), white.end(), points.row(i));
    }
    return points;
}

Matrix rows_of(const Matrix& points, const Rows& rows) {
    Matrix some(rows.size(), points.columns);
    for (size_t i = 0; i < rows.size(); ++i)
        std::copy_n(points.row(rows[i]), points.columns, some.row(i));
    return some;
}

}  // namespace

Subsample::Subsample(const Source& source, const Matrix& all_points, Rows some,
                     Vector their_weights, Run& run)
    : objects(std::move(some)),
      weights(std::move(their_weights)),
      points(rows_of(all_points, objects)),
      table(source, objects, weights, run) {}

Mixture moments_by_label(const Matrix& points, const Vector& weights,
                         const std::vector<std::int64_t>& labels, size_t k, bool diagonal) {
    const size_t d = points.columns;
    Mixture groups(k, {0, Vector(d), Matrix(diagonal ? 1 : d, d)});
    for (size_t i = 0; i < points.rows; ++i) {
        Component& group = groups[static_cast<size_t>(labels[i])];
        group.weight += weights[i];
        for (size_t j = 0; group.weight > 0 && j < d; ++j)
            group.mean[j] += weights[i] / group.weight * (points(i, j) - group.mean[j]);
    }
    Vector offset(d);
    for (size_t i = 0; i < points.rows; ++i) {
        Component& group = groups[static_cast<size_t>(labels[i])];
        for (size_t j = 0; j < d; ++j) offset[j] = points(i, j) - group.mean[j];
        if (weights[i] > 0) add_outer(group.covariance, offset, weights[i] / group.weight);
    }
    return groups;
}

Mixture starting_mixture(const Subsample& sample, size_t k, bool diagonal, size_t number,
                         Random random, Run& run) {
    const size_t d = sample.points.columns;
    const Rows rows = random.subset(sample.points.rows, std::max(least_rows, rows_per_center * k));
    const Matrix points = rows_of(sample.points, rows);
    Vector weights;
    for (const size_t row : rows) weights.push_back(sample.weights[row]);
    std::vector<std::int64_t> labels(rows.size());
    const Component whole = moments_by_label(points, weights, labels, 1, diagonal)[0];

    Matrix seen = in_metric(points, whole, number % 3 == 1);
    // k-means ends in much the same place from any seed, so later starts stretch the columns at
    // random.
    for (size_t j = 0; number >= 2 && j < d; ++j) {
        const double stretch = std::exp(3 * random.uniform());
        for (size_t i = 0; i < seen.rows; ++i) seen(i, j) *= stretch;
    }
    Run step = step_of(run);
    if (k > 1)
        labels = weighted_k_means(seen.view(), weights.data(), k, random.bits(), step).labels;

    Mixture groups = moments_by_label(points, weights, labels, k, diagonal);
    Matrix pooled;
    for (const Component& group : groups)
        add(pooled, group.covariance, group.weight / whole.weight);
    // The points are less spread than the true values, which may even be all that differs.
    for (size_t j = 0; j < d; ++j)
        mixture::diagonal(pooled, j) = 1.01 * mixture::diagonal(pooled, j) + 1e-6;
    for (Component& group : groups) {
        if (group.weight == 0) group.mean = whole.mean;
        group.weight = std::max(group.weight / whole.weight, 1e-9);
        group.covariance = scaled(std::move(group.covariance), 0.5);
        add(group.covariance, pooled, 0.5);
    }
    return groups;
}

}  // namespace usc::mixture
