#include "usc/centers/distance_sums.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "usc/support/parallel.hpp"

namespace usc::centers {
namespace {

// The quadratic is more curved than the cost by a factor that depends on the metric and the
// dimension, and a step that much longer converges faster.
double relaxation(Metric metric, size_t dimensions, unsigned squarings) {
    const auto d = static_cast<double>(metric == Metric::haversine ? 2 : dimensions);
    if (squarings) return 1;
    if (metric == Metric::manhattan) return 1 / d;
    if (metric == Metric::chebyshev) return 1;
    return d > 2 ? d / (d - 1) : 1.7;
}

}  // namespace

void DistanceSums::add(const DistanceSums& other) {
    const auto add_to = [](std::vector<double>& to, const std::vector<double>& from) {
        std::transform(to.begin(), to.end(), from.begin(), to.begin(), std::plus<>());
    };
    add_to(gradient.values, other.gradient.values);
    add_to(cost, other.cost);
    add_to(curvature, other.curvature);
    add_to(resting, other.resting);
}

DistanceSums accumulate(const Cloud& cloud, const Matrix& centers, const Labels& labels,
                        unsigned squarings, Run& run) {
    const size_t n = cloud.objects();
    const size_t block =
        std::max({8 * block_size(cloud.site_work() / n), n / 64, 8 * centers.rows});
    std::vector<DistanceSums> parts(divide_up(n, block), DistanceSums(0, 0));
    parallel_blocks(run, n, block, [&](size_t begin, size_t end, size_t) {
        DistanceSums sums(centers.rows, centers.columns);
        for (size_t i = begin; i < end; ++i) {
            const auto c = static_cast<size_t>(labels[i]);
            for (size_t atom = cloud.begin(i); atom < cloud.end(i); ++atom) {
                const double weight = cloud.weights()[atom],
                             distance = cloud.distance(atom, centers.row(c));
                const double slope = squarings ? 2 * weight * distance : weight;
                sums.cost[c] += weight * (squarings ? distance * distance : distance);
                if (distance > 0) {
                    cloud.add_gradient(atom, centers.row(c), distance, slope, sums.gradient.row(c));
                    sums.curvature[c] += slope / distance;
                } else {
                    (squarings ? sums.curvature : sums.resting)[c] +=
                        squarings ? 2 * weight : weight;
                }
            }
        }
        parts[begin / block] = std::move(sums);
    });
    for (size_t part = 1; part < parts.size(); ++part) parts[0].add(parts[part]);
    return std::move(parts[0]);
}

void move_center(Metric metric, const DistanceSums& sums, size_t c, unsigned squarings,
                 double share, double* center) {
    const size_t d = sums.gradient.columns;
    if (!(sums.curvature[c] > 0) || std::isinf(sums.curvature[c])) return;
    double squares = 0;
    for (size_t j = 0; j < d; ++j) squares += std::pow(sums.gradient(c, j) / sums.curvature[c], 2);
    const double length = std::sqrt(squares), held = sums.resting[c] / sums.curvature[c];
    if (length <= held) return;
    const double factor = share * relaxation(metric, d, squarings) * (1 - held / length);
    for (size_t j = 0; j < d; ++j) center[j] -= factor * (sums.gradient(c, j) / sums.curvature[c]);
    project(metric, center);
}

}  // namespace usc::centers
