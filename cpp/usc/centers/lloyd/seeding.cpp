#include "usc/centers/lloyd/seeding.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <set>

#include "usc/centers/lloyd/sums.hpp"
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

size_t draw_index(const double* shares, size_t count, Random& random) {
    double left = random.uniform() * std::accumulate(shares, shares + count, 0.0);
    size_t drawn = 0;
    for (size_t i = 0; i < count && left >= 0; ++i) {
        if (shares[i] > 0) drawn = i;
        left -= shares[i];
    }
    return drawn;
}

Matrix seed_centers(const Points& points, size_t k, Random& random, Run& run) {
    const size_t n = points.size(), d = points.dimensions();
    const DistanceTable table(points.rows, points.units.scale);
    const size_t padded = table.padded_size();
    std::vector<double> weights(n), distances(padded);
    for (size_t i = 0; i < n; ++i) weights[i] = points.weight(i);
    std::vector<double> costs(padded);
    std::fill_n(costs.begin(), n, std::numeric_limits<double>::infinity());

    // A draw picks a panel and then a point in it, so that it need not add up every cost in turn.
    constexpr size_t panel = simd::MeansKernels::panel_points;
    std::vector<double> panel_costs(padded / panel);
    Matrix centers(k, d);
    place_seed(points, draw_index(weights.data(), n, random), centers, 0);
    for (size_t c = 1; c < k; ++c) {
        const size_t block = round_up(block_size(d + 2), panel);
        parallel_blocks(run, padded, block, [&](size_t begin, size_t end, size_t) {
            table.measure(centers.row(c - 1), begin, end, distances.data());
            for (size_t i = begin; i < std::min(end, n); ++i) {
                costs[i] = std::min(costs[i], weights[i] * distances[i]);
            }
            for (size_t i = begin; i < end; i += panel) {
                panel_costs[i / panel] = std::accumulate(&costs[i], &costs[i] + panel, 0.0);
            }
        });
        const size_t first = panel * draw_index(panel_costs.data(), panel_costs.size(), random);
        const size_t drawn = first + draw_index(&costs[first], panel, random);
        if (costs[drawn] > 0) {
            place_seed(points, drawn, centers, c);
        } else {
            std::copy_n(centers.row(0), d, centers.row(c));
        }
    }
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
