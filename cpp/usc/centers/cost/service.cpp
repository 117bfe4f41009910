#include "usc/centers/cost/service.hpp"

#include <algorithm>
#include <cfloat>

#include "usc/centers/cost/closed_forms.hpp"
#include "usc/support/parallel_items.hpp"

namespace usc::centers {
namespace {

// Pdfs without a formula get up to this many draws, and fewer if there are millions of values.
constexpr size_t most_draws = 256, fewest_draws = 4, values_in_all = 1 << 22;

double demand_of(const Objects& objects, const double* demands, size_t i) {
    return demands ? demands[i] : objects.mass(i);
}

// The root of the squared distance of the mean plus the variance.
double root_mean_square(const Objects& objects, size_t i, const double* center) {
    if (objects.periods) return std::sqrt(mean_square_on_torus(objects, i, center));
    const double *mean = objects.mean.row(i),
                 *spread = objects.precise() ? nullptr : objects.std.row(i);
    const size_t d = objects.dimensions();
    double sums[2] = {};
    size_t j = 0;
    for (; j + 1 < d; j += 2) {
        for (size_t lane = 0; lane < 2; ++lane)
            sums[lane] += (mean[j + lane] - center[j + lane]) * (mean[j + lane] - center[j + lane]);
    }
    if (j < d) sums[0] += (mean[j] - center[j]) * (mean[j] - center[j]);
    for (j = 0; spread && j < d; ++j) sums[1] += spread[j] * spread[j];
    if (std::isnormal(sums[0] + sums[1])) return std::sqrt(sums[0] + sums[1]);
    // There is a hole, or the squares are out of range.
    const auto fold = [&](auto add) {
        double sum = 0;
        for (j = 0; j < d; ++j)
            sum = add(add(sum, zero_if_nan(mean[j] - center[j])),
                      spread ? zero_if_nan(spread[j]) : 0.0);
        return sum;
    };
    const double unit = std::max(
        DBL_MIN, fold([](double sum, double part) { return std::max(sum, std::abs(part)); }));
    return unit * std::sqrt(fold([&](double sum, double part) {
               return sum + (part / unit) * (part / unit);
           }));
}

Service from_atoms(const Objects& objects, Metric metric, MatrixView centers, const Labels* labels,
                   bool squared, const double* demands, Run& run) {
    const Space space(metric, objects, centers, 0, run);
    const Discretizer source(objects, space);
    const Matrix embedded = space.embed_centers(centers);
    const size_t n = objects.size(),
                 draws = round_up(std::clamp(values_in_all / (n * objects.dimensions()),
                                             fewest_draws, most_draws),
                                  2);
    // Each task has loads of its own, so tasks are few.
    const size_t part = source.part_size(draws), block = round_up(divide_up(n, 64), part);
    Service service{large_vector<std::vector<double>>(n), std::vector<double>(centers.rows)};
    std::vector<std::vector<double>> loads(divide_up(n, block));
    parallel_blocks(run, n, block, [&](size_t first, size_t last, size_t) {
        std::vector<double>& own_loads = loads[first / block] = service.loads;
        for (size_t begin = first; begin < last; begin += part) {
            std::vector<size_t> rows(std::min(last, begin + part) - begin);
            std::iota(rows.begin(), rows.end(), begin);
            Labels own;
            for (size_t s = 0; labels && s < rows.size(); ++s)
                own.push_back(std::max<std::int64_t>((*labels)[begin + s], 0));
            const Cloud cloud = source.conditional_cloud(rows, draws, run);
            const Reach reached = reach(cloud, embedded, labels ? own.data() : nullptr, run);
            for (size_t s = 0; s < rows.size(); ++s) {
                double sum = 0;
                for (size_t atom = cloud.begin(s); atom < cloud.end(s); ++atom) {
                    const double weight = cloud.weights()[atom], distance = reached.distances[atom];
                    if (weight == 0) continue;
                    sum = squared ? std::hypot(sum, std::sqrt(weight) * distance)
                                  : sum + weight * distance;
                    own_loads[static_cast<size_t>(reached.labels[atom])] +=
                        weight * demand_of(objects, demands, rows[s]);
                }
                service.distances[rows[s]] = space.restore_cost(sum, 0);
            }
        }
    });
    for (const auto& more : loads)
        std::transform(more.begin(), more.end(), service.loads.begin(), service.loads.begin(),
                       std::plus<>());
    return service;
}

}  // namespace

std::vector<double> loads_by_label(const Objects& objects, const Labels& labels, size_t k,
                                   const double* demands) {
    std::vector<double> loads(k);
    for (size_t i = 0; i < labels.size(); ++i) {
        if (labels[i] >= 0) loads[static_cast<size_t>(labels[i])] += demand_of(objects, demands, i);
    }
    return loads;
}

Service measure_service(const Objects& objects, Metric metric, MatrixView centers,
                        const Labels& labels, bool assigned, Objective objective,
                        const double* demands, std::vector<double> known, Run& run) {
    const bool squared = objective == Objective::means,
               one_center_each = assigned || objects.precise();
    Service service{std::move(known), {}};
    const bool unknown = service.distances.empty();
    if (unknown && one_center_each && metric == Metric::euclidean &&
        (squared || objects.precise()) && (!objects.discrete() || means_suffice(objects, run))) {
        service.distances = large_vector<std::vector<double>>(objects.size());
        parallel_items(run, objects.size(), objects.dimensions(), [&](size_t i) {
            if (labels[i] >= 0)
                service.distances[i] =
                    root_mean_square(objects, i, centers.row(static_cast<size_t>(labels[i])));
        });
    } else if (unknown) {
        service = from_atoms(objects, metric, centers, one_center_each ? &labels : nullptr, squared,
                             demands, run);
    }
    if (one_center_each) service.loads = loads_by_label(objects, labels, centers.rows, demands);
    for (size_t i = 0; i < labels.size(); ++i) {
        if (labels[i] < 0) service.distances[i] = NAN;
    }
    return service;
}

}  // namespace usc::centers
