#include "usc/centers/k_means/unlocking.hpp"

#include <algorithm>

#include "usc/centers/problem/cluster_weights.hpp"
#include "usc/support/parallel.hpp"

namespace usc::lloyd {

std::optional<Matrix> unlock_columns(const Points& points, const Solution& solution, Run& run) {
    const centers::ClusterWeights weights(solution.sums.weights, solution.sums.column_weights);
    std::vector<size_t> locked;
    for (size_t c = 0; c < solution.centers.rows; ++c) {
        if (!weights.scarce_columns(c).empty()) locked.push_back(c);
    }
    if (locked.empty()) return std::nullopt;
    const size_t n = points.size(), d = points.dimensions();
    std::vector<double> costs(n);
    sum_up(points, solution.centers, run, {nullptr, costs.data()});
    const DistanceTable table(points.rows, points.units.scale);
    Matrix moved = solution.centers;
    parallel_blocks(run, locked.size(), block_size(n * d), [&](size_t begin, size_t end, size_t) {
        std::vector<double> distances(table.padded_size());
        for (size_t at = begin; at < end; ++at) {
            double* center = moved.row(locked[at]);
            const std::vector<size_t>& columns = weights.scarce_columns(locked[at]);
            std::vector<double> freed(center, center + d), totals(d);
            for (const size_t j : columns) freed[j] = NAN;
            table.measure(freed.data(), distances.data());
            for (size_t i = 0; i < n; ++i) {
                const double saving = costs[i] - points.weight(i) * distances[i];
                if (!(saving > 0)) continue;
                // A running mean, in which each point counts by what it would save.
                for (const size_t j : columns) {
                    if (std::isnan(points.rows(i, j))) continue;
                    totals[j] += saving;
                    center[j] +=
                        saving / totals[j] * (points.rows(i, j) * points.units.scale - center[j]);
                }
            }
        }
    });
    return moved;
}

}  // namespace usc::lloyd
