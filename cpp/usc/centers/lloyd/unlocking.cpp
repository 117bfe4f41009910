#include "usc/centers/lloyd/unlocking.hpp"

#include <algorithm>
#include <numeric>

#include "usc/support/parallel.hpp"

namespace usc::lloyd {
namespace {

// A column is locked below this share of its usual weight. Among the 40 points that a center has in
// the smallest sample, chance seldom leaves so few.
constexpr double locked_share = 0.25;

// The centers that have locked columns, with NaN there, and the number of each.
std::pair<Matrix, std::vector<size_t>> locked_centers(const Solution& solution) {
    const CenterSums& sums = solution.sums;
    const size_t k = solution.centers.rows, d = solution.centers.columns;
    const double total = std::accumulate(sums.weights.begin(), sums.weights.end(), 0.0);
    std::vector<double> usual(d), place(d);
    for (size_t c = 0; c < k; ++c) {
        for (size_t j = 0; j < d; ++j) usual[j] += sums.column_weights(c, j) / total;
    }
    Matrix places(0, d);
    std::vector<size_t> numbers;
    for (size_t c = 0; c < k; ++c) {
        bool any = false;
        for (size_t j = 0; j < d; ++j) {
            const bool locked =
                sums.column_weights(c, j) < locked_share * usual[j] * sums.weights[c];
            place[j] = locked ? NAN : solution.centers(c, j);
            any |= locked;
        }
        if (!any) continue;
        places.values.insert(places.values.end(), place.begin(), place.end());
        places.rows += 1;
        numbers.push_back(c);
    }
    return {std::move(places), std::move(numbers)};
}

}  // namespace

std::optional<Matrix> unlock_columns(const Points& points, const Solution& solution, Run& run) {
    const auto locked = locked_centers(solution);
    const Matrix& places = locked.first;
    if (places.rows == 0) return std::nullopt;
    const size_t n = points.size(), d = points.dimensions();
    std::vector<double> costs(n);
    sum_up(points, solution.centers, run, {nullptr, costs.data()});
    const DistanceTable table(points.rows, points.units.scale);
    Matrix centers = solution.centers;
    parallel_blocks(run, places.rows, block_size(n * d), [&](size_t begin, size_t end, size_t) {
        std::vector<double> distances(table.padded_size()), totals(d);
        for (size_t at = begin; at < end; ++at) {
            table.measure(places.row(at), distances.data());
            double* center = centers.row(locked.second[at]);
            std::fill(totals.begin(), totals.end(), 0.0);
            for (size_t i = 0; i < n; ++i) {
                // A running mean, in which each point counts by what it would save.
                const double saving = costs[i] - points.weight(i) * distances[i];
                for (size_t j = 0; saving > 0 && j < d; ++j) {
                    if (!std::isnan(places(at, j)) || std::isnan(points.rows(i, j))) continue;
                    totals[j] += saving;
                    center[j] +=
                        saving / totals[j] * (points.rows(i, j) * points.units.scale - center[j]);
                }
            }
        }
    });
    return centers;
}

}  // namespace usc::lloyd
