#include "usc/centers/k_median/solve.hpp"

#include "usc/centers/bounds/sum_bound.hpp"
#include "usc/centers/instance.hpp"
#include "usc/centers/k_means/restarts.hpp"
#include "usc/centers/k_median/constrained.hpp"
#include "usc/centers/solvers/refinement.hpp"

namespace usc::centers {
namespace {

// The first attempts, and then the bound, which may improve the choice. Returns that if there is a
// goal.
std::optional<Bound> search_and_bound(const SumProblem& problem, Choice& best, Effort effort,
                                      std::optional<Goal> goal, Run& run) {
    const bool on_table = searches_all_candidates(problem, effort.thorough());
    effort.first_attempts(run, [&](bool thorough, Random& random, Run& step) {
        if (!thorough || !on_table) best.improve(search_sums(problem, thorough, random, step));
    });
    const bool wanted = goal || effort.factor > 1 || (on_table && effort.thorough());
    if (!can_search_table(problem) || !wanted)
        return goal ? std::optional(bound_sums(problem, best, *goal, run)) : std::nullopt;
    const Bound bound =
        search_table(problem, best, goal.value_or(Goal{}), goal.has_value(), effort.factor, run);
    return goal ? std::optional(bound) : std::nullopt;
}

Solution solve_plainly(const SumProblem& problem, Effort effort, std::optional<Goal> goal,
                       Run& run) {
    Solution best;
    best.bound = search_and_bound(problem, best.choice, effort, goal, run);
    effort.further_attempts(!can_search_table(problem), run,
                            [&](bool thorough, Random& random, Run& step) {
                                best.choice.improve(search_sums(problem, thorough, random, step));
                            });
    return best;
}

Choice free_means(const Instance& instance, const Request& request, Run& run) {
    const Cloud& cloud = instance.cloud();
    if (!cloud.grouped()) {
        MeansFit fit = best_means(cloud.places(run).view(), cloud.weights().data(), request, run);
        return {Sites::anywhere(std::move(fit.centers)), fit.cost};
    }
    // Uneven holes give each column of a mean its own weight, which only the atoms know.
    Matrix start = instance.centers_of_means(request, run);
    repeat_rows(start, instance.k());
    return alternate(cloud, std::move(start), 1, 1e-6, 100, run);
}

// Free centers can do whatever centers at the locations can, so the search among those is one more
// start. Its effort is not passed on: from a better start the descent could end worse.
void try_locations(const Instance& instance, const SumProblem& problem, Effort effort, Choice& best,
                   Run& whole) {
    Run run = step_of(whole);
    const Sites sites = instance.locations();
    if (sites.size() <= problem.k) return;
    const SumProblem listed{problem.cloud, &sites, problem.k, problem.squarings};
    Choice start =
        solve_plainly(listed, {0, std::min(effort.factor, 1.0)}, std::nullopt, run).choice;
    best.improve(refine_centers(problem, std::move(start.centers.places), run));
}

// The engine for k-means knows only straight lines, so it gives one start, with each circle cut at
// its emptiest place. The general search gives another, which no cut has a say in.
Choice means_on_torus(const Instance& instance, const SumProblem& problem, const Request& request,
                      Run& run) {
    Choice best = refine_centers(problem, free_means(instance, request, run).centers.places, run);
    best.improve(solve_plainly(problem, request.effort, std::nullopt, run).choice);
    if (instance.tries_locations()) try_locations(instance, problem, request.effort, best, run);
    return best;
}

}  // namespace

Fit solve_sums(const Objects& objects, const Request& request, Objective objective, Run& run) {
    const Instance instance(objects, request, objective, run);
    const SumProblem problem{instance.cloud(), instance.candidates(), instance.k(),
                             squarings_of(objective), instance.fixed()};
    const auto goal =
        request.certify || request.epsilon ? std::optional(instance.goal()) : std::nullopt;
    Solution best;
    if (instance.constrained()) {
        const Capacities capacities{request.demands, request.capacities};
        best = solve_constrained(problem, request.capacities.empty() ? nullptr : &capacities,
                                 request.effort, goal, run);
    } else if (const auto all = instance.everywhere()) {
        best.choice = {*all, assign(problem.cloud, all->places, problem.shape(), run).total};
        if (goal) best.bound = Bound{best.choice.cost * (1 - 1e-12)};
    } else if (objective == Objective::means && !problem.candidates) {
        best.choice = problem.cloud.wraps() ? means_on_torus(instance, problem, request, run)
                                            : free_means(instance, request, run);
        if (goal) best.bound = bound_sums(problem, best.choice, *goal, run);
    } else {
        best = solve_plainly(problem, request.effort, goal, run);
        if (instance.tries_locations())
            try_locations(instance, problem, request.effort, best.choice, run);
    }
    return instance.finish(std::move(best.choice), best.bound, request.k);
}

}  // namespace usc::centers
