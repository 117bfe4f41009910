#include "usc/centers/evaluation.hpp"

#include <algorithm>
#include <numeric>

#include "usc/centers/closed_forms.hpp"
#include "usc/centers/expected_max.hpp"
#include "usc/centers/weighted_k_means.hpp"
#include "usc/support/parallel.hpp"
#include "usc/support/random.hpp"
#include "usc/support/sum.hpp"

namespace usc::centers {
namespace {

constexpr size_t label_draws = 32;
constexpr size_t values_per_replicate = 1 << 15, most_values_per_replicate = 1 << 24;

double assigned_means_cost(const Objects& objects, const MissingValues& missing, MatrixView centers,
                           const std::int64_t* labels, Run& run) {
    const Centroids centroids(objects, missing, run);
    const MatrixView means = centroids.means();
    const auto cost_of = [&](size_t i) {
        const double* center = centers.row(static_cast<size_t>(labels[i]));
        double squares = 0;
        for (size_t j = 0; j < means.columns; ++j)
            squares += (means(i, j) - center[j]) * (means(i, j) - center[j]);
        return objects.mass(i) > 0 ? objects.mass(i) * squares : 0.0;
    };
    return centroids.scatter() + parallel_sum(run, means.rows, block_size(means.columns), cost_of);
}

// The cost on `source.cloud(labels, draws, seed)`, which is never held as a whole.
double streamed_cost(const Discretizer& source, const Matrix& centers, const std::int64_t* labels,
                     Objective objective, size_t draws, std::uint64_t seed, Run& run) {
    const size_t block = source.part_size(draws), parts = divide_up(source.size(), block);
    const auto part = [&](size_t p) {
        return source.part(p * block, std::min(source.size(), (p + 1) * block), labels, draws, seed,
                           run);
    };
    const auto labels_in = [&](size_t p) { return labels ? labels + p * block : nullptr; };
    if (objective != Objective::center) {
        return parallel_sum(run, parts, 1, [&](size_t p) {
            return cloud_cost(part(p), centers, labels_in(p), objective, run);
        });
    }
    // An atom that cannot be the farthest of some objects cannot be the farthest of all. So each
    // wave of parts raises a floor for the next.
    std::vector<ExpectedMax::Term> terms;
    FarthestPresent sum;
    for (size_t first = 0, count = 8; first < parts; first += count, count *= 4) {
        const double floor = sum.survival > ExpectedMax::rounding ? 0.0 : terms.back().distance;
        std::vector<std::vector<ExpectedMax::Term>> found(std::min(count, parts - first));
        parallel_for(run, found.size(), [&](size_t task, size_t) {
            const Cloud cloud = part(first + task);
            ExpectedMax expected(cloud);
            expected(reach(cloud, centers, labels_in(first + task), run).distances, 1, floor);
            found[task] = expected.terms();
        });
        for (const auto& more : found) terms.insert(terms.end(), more.begin(), more.end());
        sum = ExpectedMax::merge(terms);
    }
    return sum.cost;
}

}  // namespace

Matrix copy_of(MatrixView view) {
    Matrix copy(view.rows, view.columns);
    std::copy_n(view.values, copy.values.size(), copy.values.begin());
    return copy;
}

double cloud_cost(const Cloud& cloud, const Matrix& centers, const std::int64_t* labels,
                  Objective objective, Run& run) {
    const Column distances = reach(cloud, centers, labels, run).distances;
    if (objective == Objective::center) return ExpectedMax(cloud)(distances);
    return parallel_sum(run, cloud.atoms(), block_size(1), [&](size_t atom) {
        const double distance = distances[atom];
        return cloud.weights()[atom] *
               (objective == Objective::means ? distance * distance : distance);
    });
}

Cost sampled_cost(const Discretizer& source, const Space& space, const Matrix& centers,
                  const std::int64_t* labels, Objective objective, size_t draws, Run& run) {
    const size_t values = source.sampled_objects() * space.dimensions();
    size_t replicates = values > (1 << 20) ? 8 : 16;
    size_t each = round_up(divide_up(values_per_replicate, values), 2);
    if (draws) {
        each = std::min(divide_up(draws, replicates), divide_up(most_values_per_replicate, values));
        replicates = std::max(replicates, divide_up(draws, each));
    }
    run.plan(replicates);
    double mean = 0, squares = 0;
    Random seeds(run.seed(), 0xc057);
    for (size_t r = 1; r <= replicates; ++r) {
        const double gap =
            streamed_cost(source, centers, labels, objective, each, seeds.bits(), run) - mean;
        mean += gap / static_cast<double>(r);
        squares += gap * gap * static_cast<double>(r - 1) / static_cast<double>(r);
        run.advance();
    }
    const double error = std::sqrt(squares / static_cast<double>(replicates * (replicates - 1)));
    const unsigned squarings = squarings_of(objective);
    return {space.restore_cost(mean, squarings), space.restore_cost(error, squarings),
            replicates * each};
}

Cost expected_cost(const Objects& objects, const MissingValues& missing, Metric metric,
                   MatrixView centers, const std::int64_t* labels, Objective objective,
                   size_t draws, Run& run) {
    const Labels only_center(centers.rows == 1 && !labels ? objects.size() : 0, 0);
    if (!only_center.empty()) labels = only_center.data();
    if (labels && objective == Objective::means && metric == Metric::euclidean)
        return {assigned_means_cost(objects, missing, centers, labels, run), {}};
    if (labels && objective == Objective::median && !objects.discrete() && !missing.any()) {
        if (const auto sum = exact_distance_sum(objects, metric, centers, labels, run))
            return {*sum, {}};
    }
    const Space space(metric, objects, centers, run);
    const Discretizer source(objects, missing, space);
    const Matrix embedded = space.embed_centers(centers);
    if (!source.exact())
        return sampled_cost(source, space, embedded, labels, objective, draws, run);
    const double cost = streamed_cost(source, embedded, labels, objective, 0, 0, run);
    return {space.restore_cost(cost, squarings_of(objective)), {}};
}

Labels label_objects(const Objects& objects, MatrixView stand_ins, Metric metric,
                     MatrixView centers, Objective objective, Run& run) {
    const MissingValues missing(objects, stand_ins, run);
    if (objective == Objective::means && metric == Metric::euclidean) {
        const Centroids centroids(objects, missing, run);
        return assign_to_means(centroids.means(), nullptr, copy_of(centers), run).labels;
    }
    const Space space(metric, objects, centers, run);
    const Discretizer source(objects, missing, space);
    const Matrix embedded = space.embed_centers(centers);
    if (objective == Objective::center && metric == Metric::euclidean && !objects.discrete() &&
        !missing.any() && objects.densities.symmetric() && !objects.densities.factors)
        return fourth_power_labels(objects, space, embedded, run);
    const size_t n = objects.size();
    const size_t atoms = objects.discrete() ? divide_up(objects.atoms.values.rows, n) : label_draws;
    const bool single = objects.precise() && !missing.any();
    const Shape shape = objective == Objective::center && !single ? center_label_shape
                                                                  : Shape{squarings_of(objective)};
    auto labels = large_vector<Labels>(n);
    // Only a continuous pdf's fourth moment is bounded by its variance, at 6 times its square.
    const bool by_means = !single && metric != Metric::haversine && metric != Metric::given &&
                          (!objects.discrete() || (!missing.any() && shape.squarings == 0));
    const size_t block = block_size(atoms * space.dimensions());
    parallel_blocks(run, n, block, [&](size_t begin, size_t end, size_t) {
        if (by_means) {
            label_clear_cases(objects, begin, end, space, embedded, shape.squarings ? 1.6 : 1.0,
                              labels.data());
        }
        std::vector<size_t> open;
        for (size_t i = begin; i < end; ++i) {
            if (!by_means || labels[i] < 0) open.push_back(i);
        }
        if (open.empty()) return;
        const Cloud part = source.conditional_cloud(open, label_draws, run);
        const Labels own = assign(part, embedded, shape, run).labels;
        for (size_t at = 0; at < open.size(); ++at) labels[open[at]] = own[at];
    });
    return labels;
}

}  // namespace usc::centers
