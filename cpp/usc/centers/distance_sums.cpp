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

void add_where_measured(const Cloud& cloud, size_t atom, double value, double* sums) {
    const double* x = &cloud.at(atom, 0);
    for (size_t j = 0, d = cloud.dimensions(); j < d; ++j)
        sums[j] += where_measured(x[j * simd::site_tile], value);
}

}  // namespace

void DistanceSums::add(const DistanceSums& other) {
    const auto add_to = [](std::vector<double>& to, const std::vector<double>& from) {
        std::transform(to.begin(), to.end(), from.begin(), to.begin(), std::plus<>());
    };
    add_to(gradient.values, other.gradient.values);
    add_to(cost, other.cost);
    add_to(curvature.values, other.curvature.values);
    add_to(resting, other.resting);
    add_to(resting_in.values, other.resting_in.values);
}

void DistanceSums::copy_center(size_t c, const DistanceSums& other) {
    for (const auto field :
         {&DistanceSums::gradient, &DistanceSums::curvature, &DistanceSums::resting_in})
        std::copy_n((other.*field).row(c), gradient.columns, (this->*field).row(c));
    cost[c] = other.cost[c];
    resting[c] = other.resting[c];
}

DistanceSums accumulate(const Cloud& cloud, const Matrix& centers, const Labels& labels,
                        unsigned squarings, Run& run) {
    const size_t n = cloud.objects();
    const size_t block =
        std::max({8 * block_size(cloud.site_work() / n), n / 64, 8 * centers.rows});
    // The sphere's coordinates are not the data's columns.
    const bool by_column = cloud.holes() && cloud.metric() != Metric::haversine;
    std::vector<DistanceSums> parts(divide_up(n, block), DistanceSums(0, 0));
    parallel_blocks(run, n, block, [&](size_t begin, size_t end, size_t) {
        DistanceSums sums(centers.rows, centers.columns);
        std::vector<double> in_all_columns(centers.rows);
        for (size_t i = begin; i < end; ++i) {
            const auto c = static_cast<size_t>(labels[i]);
            for (size_t atom = cloud.begin(i); atom < cloud.end(i); ++atom) {
                const double weight = cloud.weights()[atom],
                             distance = cloud.distance(atom, centers.row(c));
                const double slope = squarings ? 2 * weight * distance : weight;
                sums.cost[c] += weight * (squarings ? distance * distance : distance);
                if (distance > 0)
                    cloud.add_gradient(atom, centers.row(c), distance, slope, sums.gradient.row(c));
                if (distance > 0 || squarings) {
                    const double curvature = squarings ? 2 * weight : weight / distance;
                    if (by_column) {
                        add_where_measured(cloud, atom, curvature, sums.curvature.row(c));
                    } else {
                        in_all_columns[c] += curvature;
                    }
                } else if (cloud.complete(atom)) {
                    sums.resting[c] += weight;
                } else if (by_column) {
                    add_where_measured(cloud, atom, weight, sums.resting_in.row(c));
                }
            }
        }
        for (size_t c = 0; !by_column && c < centers.rows; ++c)
            std::fill_n(sums.curvature.row(c), centers.columns, in_all_columns[c]);
        parts[begin / block] = std::move(sums);
    });
    for (size_t part = 1; part < parts.size(); ++part) parts[0].add(parts[part]);
    return std::move(parts[0]);
}

void move_center(Metric metric, const DistanceSums& sums, size_t c, unsigned squarings,
                 double share, double* center) {
    const size_t d = sums.gradient.columns;
    // What is left of the gradient once the atoms that rest in a column have held what they can.
    const auto pull = [&](size_t j) {
        const double slope = sums.gradient(c, j);
        return std::copysign(std::max(0.0, std::abs(slope) - sums.resting_in(c, j)), slope);
    };
    double squares = 0;
    for (size_t j = 0; sums.resting[c] > 0 && j < d; ++j)
        squares += std::pow(pull(j) / sums.resting[c], 2);
    const double held = sums.resting[c] > 0 ? 1 / std::sqrt(squares) : 0.0;
    if (!(held < 1)) return;
    const double factor = share * relaxation(metric, d, squarings) * (1 - held);
    for (size_t j = 0; j < d; ++j) {
        const double step = factor * (pull(j) / sums.curvature(c, j));
        if (std::isfinite(step)) center[j] -= step;
    }
    project(metric, center);
}

}  // namespace usc::centers
