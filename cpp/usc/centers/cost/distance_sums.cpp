#include "usc/centers/cost/distance_sums.hpp"

#include <algorithm>
#include <cstring>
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

// An atom's distance, and the curvature that it adds: none if it rests on the center.
struct Term {
    double distance = 0, curvature = 0;
};

// Lloyd's and Weiszfeld's methods spend their time here, so the usual metric gets a loop of its
// own. It adds the gradient and, with holes, the curvature by column.
template <bool holes, size_t fixed_dimensions = 0>
inline Term add_euclidean(const Cloud& cloud, size_t atom, const double* center, unsigned squarings,
                          double* gradient, double* curvature) {
    using Pair = double __attribute__((vector_size(16)));
    const size_t d = fixed_dimensions ? fixed_dimensions : cloud.dimensions();
    const double* x = &cloud.at(atom, 0);
    const auto load = [](const double* values) { return Pair{values[0], values[1]}; };
    const auto add = [&](double* to, Pair terms) {
        terms += load(to);
        std::memcpy(to, &terms, sizeof terms);
    };
    const auto gaps = [&](size_t j) {
        return load(center + j) - Pair{x[j * simd::site_tile], x[(j + 1) * simd::site_tile]};
    };
    const auto measured = [](Pair gap, Pair value) {
        return !holes ? value : gap == gap ? value : Pair{};
    };
    const double last_gap = center[d - 1] - x[(d - 1) * simd::site_tile];
    const double last = d % 2 == 0 ? 0.0 : holes ? zero_if_nan(last_gap) : last_gap;
    Pair squares{last * last, 0};
    for (size_t j = 0; j + 1 < d; j += 2) squares += measured(gaps(j), gaps(j) * gaps(j));
    const double distance = std::sqrt(squares[0] + squares[1]), weight = cloud.weights()[atom];
    if (distance == 0 && !squarings) return {};
    const double factor = squarings ? 2 * weight : weight / distance;
    for (size_t j = 0; j + 1 < d; j += 2) {
        const Pair gap = gaps(j);
        add(gradient + j, measured(gap, factor * gap));
        if (holes) add(curvature + j, measured(gap, Pair{factor, factor}));
    }
    if (d % 2) gradient[d - 1] += factor * last;
    if (d % 2 && holes) curvature[d - 1] += where_measured(last_gap, factor);
    return {distance, factor};
}

// The same for any geometry.
inline Term add_any(const Cloud& cloud, size_t atom, const double* center, unsigned squarings,
                    double* gradient, double* curvature) {
    const double weight = cloud.weights()[atom], distance = cloud.distance(atom, center);
    if (distance == 0 && !squarings) return {};
    if (distance > 0)
        cloud.add_gradient(atom, center, distance, squarings ? 2 * weight * distance : weight,
                           gradient);
    const double factor = squarings ? 2 * weight : weight / distance;
    if (curvature) add_where_measured(cloud, atom, factor, curvature);
    return {distance, factor};
}

template <auto add_term>
DistanceSums sum_terms(const Cloud& cloud, const Matrix& centers, const Labels& labels,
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
                const double weight = cloud.weights()[atom];
                const auto [distance, factor] =
                    add_term(cloud, atom, centers.row(c), squarings, sums.gradient.row(c),
                             by_column ? sums.curvature.row(c) : nullptr);
                sums.cost[c] += weight * (squarings ? distance * distance : distance);
                if (distance > 0 || squarings) {
                    if (!by_column) in_all_columns[c] += factor;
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
    decltype(&accumulate) sum = sum_terms<add_any>;
    if (cloud.metric() == Metric::euclidean && !cloud.wide() && !cloud.wraps() &&
        !cloud.limited()) {
        // In the plane the loops over columns cost more than their bodies, unless their length is
        // known.
        const bool plane = cloud.dimensions() == 2;
        sum = sum_terms<add_euclidean<false>>;
        if (plane) sum = sum_terms<add_euclidean<false, 2>>;
        if (cloud.holes()) sum = sum_terms<add_euclidean<true>>;
        if (cloud.holes() && plane) sum = sum_terms<add_euclidean<true, 2>>;
    }
    return sum(cloud, centers, labels, squarings, run);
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
