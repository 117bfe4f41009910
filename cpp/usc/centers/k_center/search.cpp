#include "usc/centers/k_center/search.hpp"

#include <algorithm>
#include <cfloat>
#include <numeric>

#include "usc/centers/cost/sparse_costs.hpp"
#include "usc/centers/k_center/local_search.hpp"
#include "usc/centers/k_center/objective.hpp"
#include "usc/centers/k_center/swaps.hpp"
#include "usc/centers/k_center/thinning.hpp"
#include "usc/centers/solvers/covering.hpp"
#include "usc/centers/solvers/refinement.hpp"
#include "usc/centers/solvers/swap_search.hpp"
#include "usc/support/step.hpp"
#include "usc/support/sum.hpp"

namespace usc::centers {
namespace {

constexpr double auto_budget = 3e9, single_budget = 3e8;
// The classical problem has hard instances of a few thousand points, and gives up early on easy
// ones.
constexpr double covering_budget = 2e10;
constexpr size_t most_pass_work = 2'000'000'000;

// Counts through all labellings, and returns false after the last.
bool next_labels(Labels& labels, size_t k) {
    for (std::int64_t& label : labels) {
        if (static_cast<size_t>(++label) < k) return true;
        label = 0;
    }
    return false;
}

// The objects in `exact` as they are, and a sample of the rest that stands for all of those.
Cloud working_cloud(const Cloud& cloud, const std::vector<char>& exact, size_t size, Random& random,
                    Run& run) {
    const double rest = parallel_sum(run, cloud.objects(), block_size(4),
                                     [&](size_t i) { return exact[i] ? 0.0 : cloud.mass(i); });
    const auto chance = [&](size_t i) {
        if (exact[i]) return 1.0;
        const double mass = cloud.mass(i);
        return mass > 0 ? std::min(1.0, mass / rest * static_cast<double>(size)) : 0.0;
    };
    return random_subset(cloud, random, run, chance, [&](size_t i, double copies) {
        const double mass = cloud.mass(i);
        return copies > 1 && mass < 1 ? -std::expm1(std::log1p(-mass) * copies) / mass : 1.0;
    });
}

// Solves on a working set, adds the objects that the answer leaves farthest out, and repeats.
Choice search_large(const MaxProblem& problem, size_t size, double budget, const Sites& seed,
                    Random& random, Run& whole) {
    constexpr size_t rounds = 8;
    Run run = step_of(whole);
    whole.plan(rounds + 1);
    const Cloud& cloud = problem.cloud;
    MaxObjective objective(cloud, problem.fixed.size(), run);
    const auto evaluate = [&](const Sites& centers) {
        return objective.evaluate(with_fixed(cloud.geometry(), centers, problem.fixed));
    };
    std::vector<char> exact(cloud.objects());
    const auto mark_farthest = [&](const Column& distances) {
        for (const size_t i : farthest_objects(cloud, distances, size / 8)) exact[i] = true;
    };
    Choice best, latest{seed};
    if (cloud.metric() == Metric::given) {
        exact[0] = true;
    } else {
        Sites far = farthest_first(cloud, problem.k, random, run);
        if (problem.candidates)
            far = SiteFinder(cloud.geometry(), *problem.candidates).snap(far.places, run);
        best = evaluate(far);
        mark_farthest(objective.distances());
    }
    for (size_t round = 0; round < rounds && best.cost > 0; ++round) {
        const Cloud working = working_cloud(cloud, exact, size / 2, random, run);
        if (round < rounds / 2 || problem.candidates) {
            latest = search_locally({working, problem.candidates, problem.k, problem.fixed},
                                    round ? best.centers : seed, budget / 3, random, run);
        } else {
            MaxObjective on_working(working, problem.fixed.size(), run);
            latest = on_working.refine(on_working.evaluate(latest.centers), 300, 1e-5);
        }
        latest = objective.evaluate(std::move(latest.centers));
        mark_farthest(objective.distances());
        best.improve(latest);
        whole.advance();
    }
    if (!problem.candidates && best.cost > 0) {
        // With small probabilities every object matters, and no working set stands for them well.
        const size_t steps = steps_within(budget, objective.work(), 0, 160) / 2;
        if (steps >= 10) best = objective.refine(std::move(best), steps, 1e-5);
    }
    if (seed.size() > 0) best.improve(objective.evaluate(best.centers.starting_with(seed)));
    whole.advance();
    return best;
}

// Objects with many atoms are searched with a few of them, and finished with eight times as many.
constexpr size_t many_atoms = 256, searched_atoms = 1 << 14, finishing_factor = 8;

Choice search_thinned(const MaxProblem& problem, const Sites& seed, Effort effort, Run& run) {
    const Cloud& cloud = problem.cloud;
    const size_t pinned = problem.fixed.size(),
                 count = std::clamp<size_t>(searched_atoms / cloud.objects(), 16, many_atoms / 2);
    const bool thorough = effort.thorough();
    Random random(run.seed(), 12);
    const Cloud more = thinned(cloud, finishing_factor * count, random, run),
                few = thinned(more, count, random, run);
    Choice best =
        search_max({few, problem.candidates, problem.k, problem.fixed}, effort, seed, run);
    MaxObjective on_more(more, pinned, run), on_all(cloud, pinned, run);
    double budget = thorough ? auto_budget : single_budget;
    if (problem.candidates) {
        best = swap_exactly(more, *problem.candidates, best.centers.numbers, on_more, budget, run);
    } else {
        best = on_more.refine(on_more.evaluate(std::move(best.centers)), thorough ? 100 : 20, 1e-5);
    }
    best = on_all.evaluate(std::move(best.centers));
    if (seed.size() > 0) best.improve(on_all.evaluate(best.centers.starting_with(seed)));
    on_all.relabel(best, thorough ? steps_within(auto_budget / 4, on_all.work(), 0, 40) : 0);
    return best;
}

// Whether this is the classical problem among candidates, at a size that suits the covering search.
bool is_classical(const MaxProblem& problem) {
    const Cloud& cloud = problem.cloud;
    if (!problem.candidates || problem.k == 1) return false;
    const size_t sites = problem.candidates->size();
    // At the first radius a client has about three times its share of the sites.
    const bool fits =
        sites * cloud.site_work() <= most_pass_work &&
        cloud.clients() * std::min(sites, 3 * sites / problem.k) <= SparseCosts::most_pairs;
    return fits && std::all_of(cloud.weights().begin(), cloud.weights().end(),
                               [](double p) { return p == 0 || p == 1; });
}

// The least sum of fourth powers is a start whose radius is small already, which keeps the lists
// short.
Choice search_classical(const MaxProblem& problem, const Sites& seed, bool thorough, double effort,
                        Random& random, Run& run) {
    const Cloud& cloud = problem.cloud;
    const Sites& sites = *problem.candidates;
    const size_t pinned = problem.fixed.size();
    MaxObjective objective(cloud, pinned, run);
    const Sites spread = cloud.metric() == Metric::given
                             ? sites.pick(random.subset(sites.size(), problem.k))
                             : SiteFinder(cloud.geometry(), sites)
                                   .snap(farthest_first(cloud, problem.k, random, run).places, run);
    Choice best = objective.evaluate(with_fixed(cloud.geometry(), spread, problem.fixed));
    best.improve(objective.evaluate(best.centers.starting_with(seed)));
    if (best.cost == 0) return best;
    const CostTable powers(cloud, sites.places, {2, 0, 0.99 / std::max(best.cost, DBL_MIN)});
    SwapSearch swaps(powers, best.centers.numbers, run, pinned);
    swaps.descend(run, 2 * sites.size());
    best.improve(objective.evaluate(sites.pick(swaps.open())));
    CostTable table = farthest_likely(cloud, sites.places, 1);
    best.advance(objective.evaluate(sites.pick(
        shrink_radius(table, best.centers.numbers, pinned,
                      thorough ? covering_budget : single_budget, effort, random, run))));
    return best;
}

}  // namespace

std::vector<size_t> farthest_objects(const Cloud& cloud, const Column& distances, size_t count) {
    auto nearness = large_vector<std::vector<double>>(cloud.objects());
    for (size_t i = 0; i < cloud.objects(); ++i) {
        for (size_t atom = cloud.begin(i); atom < cloud.end(i); ++atom) {
            if (cloud.weights()[atom] > 0) nearness[i] = std::min(nearness[i], -distances[atom]);
        }
    }
    return smallest(nearness.data(), nearness.size(), count);
}

Sites revise_on(const Cloud& larger, const Sites& centers, Run& run) {
    Random random(run.seed(), 8);
    MaxObjective objective(larger, 0, run);
    Choice best = objective.evaluate(centers);
    best.improve(objective.evaluate(mean_centers(larger, centers.size(), random, run)));
    return objective.refine(std::move(best), 30, 1e-4).centers;
}

std::optional<Choice> enumerate_max(const MaxProblem& problem, Run& run) {
    const Cloud& cloud = problem.cloud;
    const size_t k = problem.k, movable = k - problem.fixed.size();
    if (!problem.candidates && movable > 0) return std::nullopt;
    const size_t sites = problem.candidates ? problem.candidates->size() : 0;
    auto work = static_cast<double>(k * cloud.site_work() + 300 * cloud.atoms() + 3000);
    work *= count_subsets(sites, movable);
    if (cloud.grouped())
        work *= std::pow(static_cast<double>(k), static_cast<double>(cloud.objects()));
    if (work > single_budget) return std::nullopt;
    ExpectedMax expected(cloud);
    Choice best;
    for (std::vector<size_t> open = numbers_below(movable);;) {
        Sites centers = problem.fixed;
        if (movable > 0) centers.append(problem.candidates->pick(open));
        Labels labels(cloud.grouped() ? cloud.objects() : 0);
        do {
            const double cost =
                expected(reach(cloud, centers.places, labels.empty() ? nullptr : labels.data(), run)
                             .distances);
            if (cost < best.cost) best = {centers, cost, labels};
        } while (next_labels(labels, k));
        if (!next_subset(open, sites)) return best;
    }
}

Choice search_max(const MaxProblem& problem, Effort effort, const Sites& seed, Run& run) {
    std::optional<Choice> exact = enumerate_max(problem, run);
    if (exact && (!problem.cloud.grouped() || problem.k == 1)) return std::move(*exact);
    const Cloud& cloud = problem.cloud;
    const size_t atoms_each = divide_up(cloud.atoms(), cloud.objects());
    const size_t size = std::max(8 * problem.k, std::clamp<size_t>(20000 / atoms_each, 200, 2000));
    if (atoms_each > many_atoms && !cloud.limited() && !exact && problem.fixed.size() < problem.k)
        return search_thinned(problem, seed, effort, run);
    const double thorough_budget =
        std::clamp(1e7 * static_cast<double>(cloud.objects()), auto_budget / 3, auto_budget);
    const bool classical = is_classical(problem);
    Choice best;
    double factor = effort.factor;
    const auto attempt = [&](bool thorough, Random& random, Run& step) {
        const double budget = thorough ? thorough_budget : single_budget;
        best.improve(
            classical ? search_classical(problem, seed, thorough,
                                         thorough == effort.thorough() ? factor : 1, random, step)
            : cloud.objects() > 2 * size ? search_large(problem, size, budget, seed, random, step)
                                         : search_locally(problem, seed, budget, random, step));
    };
    if (problem.fixed.size() == problem.k) {
        MaxObjective objective(cloud, problem.k, run);
        best = objective.evaluate(problem.fixed);
        objective.relabel(best, 40);
    } else {
        effort.first_attempts(run, attempt);
        factor = 1;
        effort.further_attempts(!classical, run, attempt);
    }
    // The best labels are arbitrary where they do not affect the cost, so they are a last resort.
    if (exact &&
        exact->cost < ExpectedMax(cloud)(
                          reach(cloud, best.centers.places, best.labels.data(), run).distances) *
                          (1 - 1e-10))
        best = std::move(*exact);
    return best;
}

}  // namespace usc::centers
