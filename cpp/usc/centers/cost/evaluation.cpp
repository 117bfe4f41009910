#include "usc/centers/cost/evaluation.hpp"

#include <algorithm>
#include <numeric>

#include "usc/centers/cost/closed_forms.hpp"
#include "usc/centers/cost/expected_max.hpp"

#include "usc/support/parallel.hpp"
#include "usc/support/random.hpp"
#include "usc/support/sum.hpp"

namespace usc::centers {
namespace {

constexpr size_t values_per_replicate = 1 << 15, most_values_per_replicate = 1 << 24;

double assigned_means_cost(const Objects& objects, MatrixView centers, const std::int64_t* labels,
                           Run& run) {
    const MatrixView means = objects.mean;
    const auto cost_of = [&](size_t i) {
        const double* center = centers.row(static_cast<size_t>(labels[i]));
        double squares = 0;
        for (size_t j = 0; j < means.columns; ++j) {
            const double gap = zero_if_nan(means(i, j) - center[j]);
            squares += gap * gap;
        }
        return objects.mass(i) > 0 ? objects.mass(i) * squares : 0.0;
    };
    return scatter_of(objects, run) +
           parallel_sum(run, means.rows, block_size(means.columns), cost_of);
}

double assigned_torus_cost(const Objects& objects, MatrixView centers, const std::int64_t* labels,
                           Run& run) {
    return parallel_sum(run, objects.size(), block_size(4 * centers.columns), [&](size_t i) {
        const double* center = centers.row(static_cast<size_t>(labels[i]));
        return objects.mass(i) > 0 ? objects.mass(i) * mean_square_on_torus(objects, i, center)
                                   : 0.0;
    });
}

// The cost on `source.cloud(labels, draws, seed)`, which is never held as a whole.
double streamed_cost(const Discretizer& source, const Space& space, const Matrix& centers,
                     const std::int64_t* labels, Objective objective, size_t draws,
                     std::uint64_t seed, Run& run) {
    const size_t block = source.part_size(draws), parts = divide_up(source.size(), block);
    const auto part = [&](size_t p) {
        return source.part(p * block, std::min(source.size(), (p + 1) * block), labels, draws, seed,
                           run);
    };
    const auto labels_in = [&](size_t p) { return labels ? labels + p * block : nullptr; };
    if (objective != Objective::center) {
        return parallel_sum(run, parts, 1, [&](size_t p) {
            return cloud_cost(part(p), space, centers, labels_in(p), objective, run);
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
    return space.restore_cost(sum.cost, 0);
}

}  // namespace

Matrix copy_of(MatrixView view) {
    Matrix copy(view.rows, view.columns);
    std::copy_n(view.values, copy.values.size(), copy.values.begin());
    return copy;
}

double cloud_cost(const Cloud& cloud, const Space& space, const Matrix& centers,
                  const std::int64_t* labels, Objective objective, Run& run) {
    const Column distances = reach(cloud, centers, labels, run).distances;
    if (objective == Objective::center) return space.restore_cost(ExpectedMax(cloud)(distances), 0);
    // Squared in the user's units, where a term is lost only if a float cannot hold it.
    const double unit = space.restore_cost(1, 0);
    return parallel_sum(run, cloud.atoms(), block_size(1), [&](size_t atom) {
        const double weight = cloud.weights()[atom];
        const double term = weight > 0 ? weight * distances[atom] * unit : 0.0;
        return objective == Objective::means && term > 0 ? term * (distances[atom] * unit) : term;
    });
}

double scatter_of(const Objects& objects, Run& run) {
    if (objects.precise()) return 0;
    const size_t d = objects.dimensions();
    return parallel_sum(run, objects.size(), block_size(d), [&](size_t i) {
        double variance = 0;
        for (size_t j = 0; j < d; ++j)
            variance += zero_if_nan(objects.std(i, j) * objects.std(i, j));
        return objects.mass(i) > 0 ? objects.mass(i) * variance : 0.0;
    });
}

Cost sampled_cost(const Discretizer& source, const Space& space, const Matrix& centers,
                  const std::int64_t* labels, Objective objective, size_t draws, Run& run) {
    const size_t values = source.size() * space.dimensions();
    size_t replicates = values > (1 << 20) ? 8 : 16;
    size_t each = round_up(divide_up(values_per_replicate, values), 2);
    if (draws) {
        each = std::min(divide_up(draws, replicates), divide_up(most_values_per_replicate, values));
        replicates = std::max(replicates, divide_up(draws, each));
    }
    run.plan(replicates);
    double mean = 0, root_of_squares = 0;
    Random seeds(run.seed(), 0xc057);
    for (size_t r = 1; r <= replicates && std::isfinite(mean); ++r) {
        const double gap =
            streamed_cost(source, space, centers, labels, objective, each, seeds.bits(), run) -
            mean;
        mean += gap / static_cast<double>(r);
        root_of_squares = std::hypot(root_of_squares,
                                     r > 1 ? gap * std::sqrt(1 - 1 / static_cast<double>(r)) : 0.0);
        run.advance();
    }
    return {mean, root_of_squares / std::sqrt(static_cast<double>(replicates * (replicates - 1))),
            replicates * each};
}

Cost expected_cost(const Objects& objects, Metric metric, MatrixView centers,
                   const std::int64_t* labels, Objective objective, size_t draws, Run& run) {
    // Any center will do for an object with nothing measured.
    Labels chosen(centers.rows == 1 && !labels ? objects.size() : 0, 0);
    if (labels && *std::min_element(labels, labels + objects.size()) < 0) {
        chosen.assign(labels, labels + objects.size());
        std::replace(chosen.begin(), chosen.end(), -1, 0);
    }
    if (!chosen.empty()) labels = chosen.data();
    if (labels && objective == Objective::means && metric == Metric::euclidean) {
        if (means_suffice(objects, run))
            return {assigned_means_cost(objects, centers, labels, run), {}};
        if (!objects.discrete()) return {assigned_torus_cost(objects, centers, labels, run), {}};
    }
    if (labels && objective == Objective::median && !objects.discrete()) {
        const auto distances = exact_distances(objects, metric, centers, labels, run);
        if (!distances.empty()) return {sum_by_mass(objects, distances, run), {}};
    }
    const Space space(metric, objects, centers, 0, run);
    const Discretizer source(objects, space);
    const Matrix embedded = space.embed_centers(centers);
    if (!source.exact())
        return sampled_cost(source, space, embedded, labels, objective, draws, run);
    return {streamed_cost(source, space, embedded, labels, objective, 0, 0, run), {}};
}

}  // namespace usc::centers
