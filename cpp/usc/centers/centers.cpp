#include "usc/centers/centers.hpp"

#include <mutex>

#include "usc/centers/bounds/max_bound.hpp"
#include "usc/centers/bounds/sum_bound.hpp"
#include "usc/centers/instance.hpp"
#include "usc/centers/k_center/guaranteed.hpp"
#include "usc/centers/k_center/objective.hpp"
#include "usc/centers/solvers/refinement.hpp"
#include "usc/centers/weighted_k_means.hpp"
#include "usc/support/parallel.hpp"
#include "usc/support/step.hpp"

namespace usc::centers {
namespace {

MeansFit best_means(MatrixView points, const double* weights, const Request& request, Run& run) {
    const size_t k = std::min(request.k, points.rows);
    const size_t work = 30 * points.rows * (k + 10) * (points.columns + 4) + 100000;
    const size_t starts = request.starts ? request.starts : steps_within(4e9, work, 1, 30);
    if (starts == 1) return weighted_k_means(points, weights, k, run.seed(), run);
    std::vector<std::uint64_t> seeds{run.seed()};
    for (Random random(run.seed(), 3); seeds.size() < starts;) seeds.push_back(random.bits());
    run.plan(starts);
    MeansFit best;
    size_t best_start = starts;
    std::mutex lock;
    // Small descents run side by side. Large ones share out their passes, and hold more memory.
    const bool small = starts >= 4 && points.rows * points.columns <= 1 << 20;
    parallel_blocks(run, starts, small ? 1 : starts, [&](size_t begin, size_t end, size_t) {
        for (size_t start = begin; start < end; ++start) {
            Run step = step_of(run);
            MeansFit fit = weighted_k_means(points, weights, k, seeds[start], step);
            run.advance();
            const std::lock_guard guard(lock);
            if (best_start == starts ||
                std::pair(fit.cost, start) < std::pair(best.cost, best_start))
                best = std::move(fit), best_start = start;
        }
    });
    return best;
}

// Assigned k-means is k-means on the centroids, and needs no copy of them.
Fit means_of_centroids(const Objects& objects, const Request& request, Run& run) {
    MeansFit best = best_means(objects.mean, objects.presence, request, run);
    Fit fit;
    fit.centers = std::move(best.centers);
    repeat_rows(fit.centers, request.k);
    fit.labels = std::move(best.labels);
    fit.cost.value = best.cost + scatter_of(objects, run);
    if (!best.resolved) {
        fit.cost = expected_cost(objects, request.metric, fit.centers.view(), fit.labels.data(),
                                 Objective::means, 0, run);
        if (fit.cost.value > (1 + 1e-9) * (best.cost + scatter_of(objects, run))) refuse_range();
    }
    return fit;
}

Fit solve_sums(const Objects& objects, const Request& request, Objective objective, Run& run) {
    const Instance instance(objects, request, objective, run);
    const Cloud& cloud = instance.cloud();
    const SumProblem problem{cloud, instance.candidates(), instance.k(), squarings_of(objective)};
    const bool certify = request.certify || request.epsilon;
    if (const auto all = instance.everywhere()) {
        const double cost = assign(cloud, all->places, problem.shape(), run).total;
        return instance.finish({*all, cost},
                               certify ? std::optional(Bound{cost * (1 - 1e-12)}) : std::nullopt,
                               request.k);
    }
    Choice best;
    if (objective == Objective::means && !problem.candidates && cloud.grouped()) {
        // Uneven holes give each column of a mean its own weight, which only the atoms know.
        Matrix start = best_means(objects.mean, objects.presence, request, run).centers;
        repeat_rows(start, problem.k);
        best = alternate(cloud, instance.space().embed_centers(start.view()), 1, 1e-6, 100, run);
    } else if (objective == Objective::means && !problem.candidates) {
        MeansFit fit = best_means(cloud.places(run).view(), cloud.weights().data(), request, run);
        best = {Sites::anywhere(std::move(fit.centers)), fit.cost};
    } else {
        best = search_sums(problem, request.starts, run);
    }
    const auto bound =
        certify ? std::optional(bound_sums(problem, best, instance.goal(), run)) : std::nullopt;
    return instance.finish(best, bound, request.k);
}

// Where errors swamp the clusters, or probabilities are tiny, k-means centers are about the best
// for k-center too. Returns those of `k_means` if the cloud cannot rule them out.
std::optional<Choice> rival_means(const Objects& objects, const Instance& instance,
                                  const Request& request, double cost, Run& whole) {
    Run run = step_of(whole);

    MaxObjective objective(instance.cloud(), run);
    const auto close = [&](const MeansFit& fit) -> std::optional<Choice> {
        Choice choice =
            objective.evaluate(Sites::anywhere(instance.space().embed_centers(fit.centers.view())));
        if (choice.cost > (instance.sampled() ? 1.1 : 1.03) * cost) return std::nullopt;
        return choice;
    };
    Request once = request, usual = request;
    once.starts = 1, usual.starts = 0;
    if (!close(best_means(objects.mean, objects.presence, once, run))) return std::nullopt;
    return close(best_means(objects.mean, objects.presence, usual, run));
}

Fit k_means(const Objects& objects, const Request& request, Run& run) {
    if (request.placement == Placement::anywhere && !request.certify && !request.epsilon &&
        (request.assigned || request.k == 1 || objects.precise()) &&
        !has_uneven_holes(objects, run))
        return means_of_centroids(objects, request, run);
    return solve_sums(objects, request, Objective::means, run);
}

Fit k_center(const Objects& objects, const Request& request, Run& run) {
    const Instance instance(objects, request, Objective::center, run);
    const MaxProblem problem{instance.cloud(), instance.candidates(), instance.k()};
    Choice best;
    std::optional<Choice> rival;
    if (const auto all = instance.everywhere()) {
        MaxObjective objective(problem.cloud, run);
        best = objective.evaluate(*all);
        objective.relabel(best, 40);
    } else {
        best = search_max(problem, request.starts, {}, run);
        // Without assignment the search gains far more than the sample's accidents lose.
        const bool revise = !problem.candidates && (request.assigned || problem.k == 1);
        if (const auto larger = revise ? instance.larger_sample() : std::nullopt)
            best = MaxObjective(problem.cloud, run).evaluate(revise_on(*larger, best.centers, run));
        if (!problem.candidates && request.metric == Metric::euclidean && best.cost > 0)
            rival = rival_means(objects, instance, request, best.cost, run);
    }
    const auto bound =
        request.certify ? std::optional(Bound{bound_max(problem, best, run)}) : std::nullopt;
    Fit fit = instance.finish(best, bound, request.k);
    if (!rival) return fit;
    // Sampled costs use the same draws, so their difference is much surer than either.
    Fit other = instance.finish(std::move(*rival), bound, request.k);
    return other.cost.value < fit.cost.value ? std::move(other) : std::move(fit);
}

}  // namespace

Fit solve(Method method, const Objects& all, const Request& request, Run& run) {
    const MeasuredObjects measured(all, run);
    const Objects& objects = measured.objects();
    Fit fit = method == Method::k_means    ? k_means(objects, request, run)
              : method == Method::k_median ? solve_sums(objects, request, Objective::median, run)
              : method == Method::k_center ? k_center(objects, request, run)
              : method == Method::k_center_bicriteria
                  ? k_center_bicriteria(objects, request, run)
                  : k_center_constant_factor(objects, request, run);
    fit.labels = measured.restore_labels(std::move(fit.labels));
    if (request.placement == Placement::locations) {
        for (std::int64_t& index : fit.center_indices) index = measured.restore_location(index);
    }
    return fit;
}

}  // namespace usc::centers
