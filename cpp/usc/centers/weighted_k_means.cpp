#include "usc/centers/weighted_k_means.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "usc/centers/k_means/descent.hpp"
#include "usc/centers/k_means/search.hpp"
#include "usc/support/buffer.hpp"

namespace usc {
namespace {

using namespace lloyd;

void require_centers(size_t count) {
    if (count == 0) throw std::invalid_argument("k-means needs at least one center");
}

Units units_for(MatrixView points, const double* weights, const Matrix& centers, Run& run,
                double reach = HUGE_VAL) {
    require_centers(centers.rows);
    if (centers.columns != points.columns) {
        throw std::invalid_argument("the centers and the points differ in their number of columns");
    }
    return Units(points, weights, centers.view(), run, reach);
}

// Centers are idle only if there are too few distinct points. They must not be left where no point
// is.
void repeat_for_idle_centers(const Points& points, Solution& solution, std::int64_t* labels,
                             Run& run) {
    const std::vector<double>& weights = solution.sums.weights;
    const auto [lightest, heaviest] = std::minmax_element(weights.begin(), weights.end());
    if (*lightest > 0 || *heaviest == 0) return;
    Matrix& centers = solution.centers;
    const double* repeated = centers.row(static_cast<size_t>(heaviest - weights.begin()));
    for (size_t c = 0; c < centers.rows; ++c) {
        if (weights[c] == 0) std::copy_n(repeated, centers.columns, centers.row(c));
    }
    solution.sums = sum_up(points, centers, run, {labels, nullptr});
}

MeansFit finish(const Points& points, Matrix centers, std::vector<std::int64_t> labels, Run& run) {
    const double tolerance = passes_are_cheap(points, centers.rows) ? 0 : fine_tolerance;
    Solution last = descend(points, std::move(centers), tolerance, run, labels.data());
    repeat_for_idle_centers(points, last, labels.data(), run);
    run.advance();
    return {points.units.from_working(std::move(last.centers)), std::move(labels),
            points.units.from_working(last.cost(), 2),
            last.cost() >= least_resolved_term * static_cast<double>(points.size())};
}

}  // namespace

double CenterSums::cost() const { return std::accumulate(costs.begin(), costs.end(), 0.0); }

MeansFit weighted_k_means(MatrixView rows, const double* weights, size_t k, std::uint64_t seed,
                          Run& run) {
    require_centers(k);
    if (rows.rows == 0) throw std::invalid_argument("k-means needs at least one point");
    if (weights && std::all_of(weights, weights + rows.rows, [](double w) { return w == 0; })) {
        MeansFit fit = weighted_k_means(rows, nullptr, k, seed, run);
        fit.cost = 0;
        return fit;
    }
    const Units units(rows, weights, {}, run);
    const Points points{units, rows, weights, units.weight_scale};
    auto labels = large_vector<std::vector<std::int64_t>>(rows.rows);
    run.plan(1);
    Matrix centers = search(points, k, seed, labels.data(), run);
    return finish(points, std::move(centers), std::move(labels), run);
}

std::vector<std::int64_t> nearest_means(MatrixView rows, Matrix centers, Run& run) {
    // From 2^60 times as far out as any center, all are equally near. Such a point must not set the
    // scale, or the other points' squares could underflow.
    double largest = 0;
    for (const double value : centers.values) largest = std::max(largest, std::abs(value));
    const Units units = units_for(rows, nullptr, centers, run, 0x1p60 * largest);
    auto labels = large_vector<std::vector<std::int64_t>>(rows.rows);
    sum_up({units, rows, nullptr, 1}, units.to_working(std::move(centers)), run,
           {labels.data(), nullptr});
    return labels;
}

CenterSums sum_by_center(MatrixView rows, const double* weights, Matrix centers, Run& run) {
    const Units units = units_for(rows, weights, centers, run);
    CenterSums sums = sum_up({units, rows, weights, units.weight_scale},
                             units.to_working(std::move(centers)), run);
    for (double& weight : sums.weights) weight = units.from_working(weight, 0);
    for (double& weight : sums.column_weights.values) weight = units.from_working(weight, 0);
    for (double& offset : sums.offsets.values) offset = units.from_working(offset, 1);
    for (double& cost : sums.costs) cost = units.from_working(cost, 2);
    return sums;
}

Matrix move_to_means(Matrix centers, const CenterSums& sums) {
    for (size_t i = 0; i < centers.values.size(); ++i) {
        const double weight = sums.column_weights.values[i];
        if (weight > 0) centers.values[i] += sums.offsets.values[i] / weight;
    }
    return centers;
}

}  // namespace usc
