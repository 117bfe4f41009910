#include "usc/centers/centers.hpp"

#include "usc/centers/instance.hpp"
#include "usc/centers/max_bound.hpp"
#include "usc/centers/max_objective.hpp"
#include "usc/centers/sum_bound.hpp"
#include "usc/centers/weighted_k_means.hpp"

namespace usc::centers {
namespace {

MeansFit best_means(MatrixView points, const double* weights, const Request& request, Run& run) {
    const size_t k = std::min(request.k, points.rows);
    const size_t work = 30 * points.rows * (k + 10) * (points.columns + 4) + 100000;
    const size_t starts = request.starts ? request.starts : steps_within(4e9, work, 1, 30);
    MeansFit best = weighted_k_means(points, weights, k, run.seed(), run);
    Random seeds(run.seed(), 3);
    for (size_t start = 1; start < starts; ++start) {
        MeansFit other = weighted_k_means(points, weights, k, seeds.bits(), run);
        if (other.cost < best.cost) best = std::move(other);
    }
    return best;
}

// Assigned k-means is k-means on the centroids, and needs no copy of them.
Fit means_of_centroids(const Objects& objects, const MissingValues& missing, const Request& request,
                       Run& run) {
    const Centroids centroids(objects, missing, run);
    MeansFit best = best_means(centroids.means(), objects.presence, request, run);
    Fit fit;
    fit.centers = std::move(best.centers);
    repeat_rows(fit.centers, request.k);
    fit.labels = std::move(best.labels);
    fit.cost.value = best.cost + centroids.scatter();
    fit.stand_ins = missing.column_means(objects, run);
    return fit;
}

Fit solve_sums(const Objects& objects, const MissingValues& missing, const Request& request,
               Objective objective, Run& run) {
    const Instance instance(objects, missing, request, objective, run);
    const Cloud& cloud = instance.cloud();
    const SumProblem problem{cloud, instance.candidates(), instance.k(), squarings_of(objective)};
    const bool certify = request.certify || request.epsilon;
    if (const auto all = instance.everywhere()) {
        const double cost = assign(cloud, all->places, problem.shape(), run).total;
        return instance.finish(
            {*all, cost}, certify ? std::optional(cost * (1 - 1e-12)) : std::nullopt, request.k);
    }
    Choice best;
    if (objective == Objective::means && !problem.candidates) {
        MeansFit fit = best_means(cloud.places().view(), cloud.weights().data(), request, run);
        best = {Sites::anywhere(std::move(fit.centers)), fit.cost};
    } else {
        best = search_sums(problem, request.starts, run);
    }
    const auto bound =
        certify ? std::optional(bound_sums(problem, best, instance.goal(), run)) : std::nullopt;
    return instance.finish(best, bound, request.k);
}

}  // namespace

Fit k_means(const Objects& objects, const Request& request, Run& run) {
    const MissingValues missing(objects, run);
    const bool by_centroids =
        request.assigned || request.k == 1 || (objects.precise() && !missing.any());
    if (by_centroids && request.placement == Placement::anywhere && !request.certify &&
        !request.epsilon)
        return means_of_centroids(objects, missing, request, run);
    return solve_sums(objects, missing, request, Objective::means, run);
}

Fit k_median(const Objects& objects, const Request& request, Run& run) {
    return solve_sums(objects, MissingValues(objects, run), request, Objective::median, run);
}

Fit k_center(const Objects& objects, const Request& request, Run& run) {
    const MissingValues missing(objects, run);
    const Instance instance(objects, missing, request, Objective::center, run);
    const MaxProblem problem{instance.cloud(), instance.candidates(), instance.k()};
    Choice best;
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
    }
    const auto bound =
        request.certify ? std::optional(bound_max(problem, best, run)) : std::nullopt;
    return instance.finish(best, bound, request.k);
}

}  // namespace usc::centers
