#include "usc/centers/k_center/solve.hpp"

#include "usc/centers/bounds/max_bound.hpp"
#include "usc/centers/instance.hpp"
#include "usc/centers/k_center/objective.hpp"
#include "usc/centers/solvers/reachability.hpp"

namespace usc::centers {
namespace {

// Where errors swamp the clusters, or probabilities are tiny, k-means centers are about the best
// for k-center too. Returns those of `k_means` if the cloud cannot rule them out.
std::optional<Choice> rival_means(const Instance& instance, const Request& request, double cost,
                                  Run& whole) {
    Run run = step_of(whole);

    MaxObjective objective(instance.cloud(), 0, run);
    const auto close = [&](const Request& asked) -> std::optional<Choice> {
        Choice choice = objective.evaluate(Sites::anywhere(instance.centers_of_means(asked, run)));
        if (choice.cost > (instance.sampled() ? 1.1 : 1.03) * cost) return std::nullopt;
        return choice;
    };
    Request once = request, usual = request;
    once.effort = {1}, usual.effort = {};
    return close(once) ? close(usual) : std::nullopt;
}

// k centers that every client can reach, or none if the search itself must find such.
Sites within_reach(const MaxProblem& problem, double effort, Run& run) {
    if (!problem.cloud.limited() || !problem.candidates ||
        !can_price(problem.cloud, problem.candidates->size()))
        return {};
    const Sites& sites = *problem.candidates;
    const Sites start =
        with_fixed({Metric::given}, sites.pick(numbers_below(problem.k)), problem.fixed);
    return sites.pick(reach_all(problem.cloud, sites.places, start.numbers, problem.fixed.size(),
                                std::max(effort, 1.0), run));
}

// Without the limit the search sees how far out a client is, which leads free centers towards it.
Sites start_for(const MaxProblem& problem, double effort, Run& run) {
    const Sites start = within_reach(problem, effort, run);
    if (start.size() > 0 || !problem.cloud.limited()) return start;
    return search_max({problem.cloud.unlimited(), problem.candidates, problem.k, problem.fixed}, {},
                      {}, run)
        .centers;
}

// Free centers can do whatever centers at the locations can, so the search among those is one more
// start.
Choice from_locations(const Instance& instance, const MaxProblem& problem, Run& whole) {
    Run run = step_of(whole);
    const Sites sites = instance.locations();
    Choice start =
        search_max({problem.cloud, &sites, std::min(problem.k, sites.size())}, {}, {}, run);
    start.centers = Sites::anywhere(std::move(start.centers.places));
    constexpr size_t evaluations = 400;
    return MaxObjective(problem.cloud, 0, run).refine(std::move(start), evaluations, 1e-6);
}

Choice search(const Instance& instance, const MaxProblem& problem, const Request& request,
              Run& run) {
    Choice best =
        search_max(problem, request.effort, start_for(problem, request.effort.factor, run), run);
    if (instance.constrained()) return best;
    if (instance.tries_locations()) best.improve(from_locations(instance, problem, run));
    // Without assignment the search gains far more than the sample's accidents lose.
    const bool revise = !problem.candidates && (request.assigned || problem.k == 1);
    if (const auto larger = revise ? instance.larger_sample() : std::nullopt)
        best = MaxObjective(problem.cloud, 0, run).evaluate(revise_on(*larger, best.centers, run));
    return best;
}

}  // namespace

Fit k_center(const Objects& objects, const Request& request, Run& run) {
    const Instance instance(objects, request, Objective::center, run);
    const MaxProblem problem{instance.cloud(), instance.candidates(), instance.k(),
                             instance.fixed()};
    Choice best;
    std::optional<Choice> rival;
    if (const auto all = instance.everywhere()) {
        MaxObjective objective(problem.cloud, 0, run);
        best = objective.evaluate(*all);
        objective.relabel(best, 40);
    } else {
        best = search(instance, problem, request, run);
        if (!problem.candidates && !instance.constrained() && request.metric == Metric::euclidean &&
            best.cost > 0)
            rival = rival_means(instance, request, best.cost, run);
    }
    if (problem.cloud.limited()) {
        auto clients = left_out(out_of_reach(problem.cloud, best.centers.places),
                                numbers_below(problem.k), run);
        if (!clients.empty())
            throw Infeasible{std::move(clients), problem.fixed.size() == problem.k};
    }
    const auto bound =
        request.certify ? std::optional(Bound{bound_max(problem, best, run)}) : std::nullopt;
    Fit fit = instance.finish(best, bound, request.k);
    if (!rival) return fit;
    // Sampled costs use the same draws, so their difference is much surer than either.
    Fit other = instance.finish(std::move(*rival), bound, request.k);
    return other.cost.value < fit.cost.value ? std::move(other) : std::move(fit);
}

}  // namespace usc::centers
