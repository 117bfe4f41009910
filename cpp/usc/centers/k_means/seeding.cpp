#include "usc/centers/k_means/seeding.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <set>

#include "usc/centers/k_means/sums.hpp"
#include "usc/support/parallel.hpp"

namespace usc::lloyd {

namespace {

// Puts center c on a point. Its holes are filled from the nearest of the centers before it, so the
// new center differs from that one only where the point says that it should.
void place_seed(const Points& points, size_t i, Matrix& centers, size_t c) {
    const size_t d = centers.columns;
    const double* nearest = points.units.origin.data();
    double least = HUGE_VAL;
    for (size_t other = 0; points.units.holes && other < c; ++other) {
        double squares = 0;
        for (size_t j = 0; j < d; ++j) {
            const double gap = points.rows(i, j) * points.units.scale - centers(other, j);
            if (!std::isnan(gap)) squares += gap * gap;
        }
        if (squares < least) least = squares, nearest = centers.row(other);
    }
    std::copy_n(nearest, d, centers.row(c));
    points.read(i, centers.row(c));
}

}  // namespace

Matrix seed_centers(const Points& points, size_t k, Random& random, Run& run) {
    const size_t n = points.size(), d = points.dimensions();
    const DistanceTable table(points.rows, points.units.scale);
    std::vector<double> weights(n), distances(table.padded_size());
    for (size_t i = 0; i < n; ++i) weights[i] = points.weight(i);
    Matrix centers(k, d);
    seed_by_cost(
        weights.data(), n, k, simd::MeansKernels::panel_points, d + 2, random, run,
        [&](size_t c, size_t begin, size_t end) {
            table.measure(centers.row(c), begin, end, distances.data());
            return distances.data();
        },
        [&](size_t c, std::optional<size_t> i) {
            if (i) return place_seed(points, *i, centers, c);
            std::copy_n(centers.row(0), d, centers.row(c));
        });
    return centers;
}

Matrix reseeded(const Points& points, Matrix centers, const std::vector<size_t>& idle, Run& run) {
    std::vector<double> costs(points.size());
    std::vector<std::int64_t> labels(points.size());
    sum_up(points, centers, run, {labels.data(), costs.data()});
    std::vector<size_t> heap;
    for (size_t i = 0; i < costs.size(); ++i) {
        if (costs[i] > 0) heap.push_back(i);
    }
    const auto cheaper = [&](size_t a, size_t b) {
        return costs[a] < costs[b] || (costs[a] == costs[b] && a > b);
    };
    std::make_heap(heap.begin(), heap.end(), cheaper);

    std::set<std::vector<double>> taken;
    std::vector<double> position(points.dimensions());
    for (; taken.size() < idle.size() && !heap.empty(); heap.pop_back()) {
        if (heap.size() % 1024 == 0) run.checkpoint();
        std::pop_heap(heap.begin(), heap.end(), cheaper);
        std::copy_n(centers.row(static_cast<size_t>(labels[heap.back()])), centers.columns,
                    position.data());
        points.read(heap.back(), position.data());
        if (!taken.insert(position).second) continue;
        std::copy(position.begin(), position.end(), centers.row(idle[taken.size() - 1]));
    }
    return centers;
}

}  // namespace usc::lloyd
