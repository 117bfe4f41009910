#include "usc/centers/k_center/search.hpp"

#include <algorithm>
#include <numeric>

#include "usc/centers/k_center/local_search.hpp"
#include "usc/centers/k_center/objective.hpp"
#include "usc/centers/solvers/refinement.hpp"
#include "usc/support/step.hpp"
#include "usc/support/sum.hpp"

namespace usc::centers {
namespace {

constexpr double auto_budget = 3e9, single_budget = 3e8;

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
    MaxObjective objective(cloud, run);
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
        best = objective.evaluate(std::move(far));
        mark_farthest(objective.distances());
    }
    for (size_t round = 0; round < rounds && best.cost > 0; ++round) {
        const Cloud working = working_cloud(cloud, exact, size / 2, random, run);
        if (round < rounds / 2 || problem.candidates) {
            latest = search_locally({working, problem.candidates, problem.k},
                                    round ? best.centers : seed, budget / 3, random, run);
        } else {
            MaxObjective on_working(working, run);
            latest = on_working.refine(on_working.evaluate(latest.centers), 300, 1e-5);
        }
        latest = objective.evaluate(std::move(latest.centers));
        mark_farthest(objective.distances());
        best.improve(latest);
        whole.advance();
    }
    if (!problem.candidates && best.cost > 0) {
        // With small probabilities every object matters, and no working set stands for them well.
        const size_t steps = steps_within(budget, objective.work(), 0, 160);
        const auto refined = [&](const Choice& start, size_t most) {
            return most >= 10 ? objective.refine(start, most, 1e-5) : start;
        };
        for (size_t start = 0; start <= steps / 50; ++start) {
            const Choice means = objective.evaluate(mean_centers(cloud, problem.k, random, run));
            if (means.cost < 1.03 * best.cost) best.improve(refined(means, steps / 4));
        }
        best = refined(best, steps / 2);
    }
    if (seed.size() > 0) best.improve(objective.evaluate(best.centers.starting_with(seed)));
    whole.advance();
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
    MaxObjective objective(larger, run);
    Choice best = objective.evaluate(centers);
    best.improve(objective.evaluate(mean_centers(larger, centers.size(), random, run)));
    return objective.refine(std::move(best), 30, 1e-4).centers;
}

std::optional<Choice> enumerate_max(const MaxProblem& problem, Run& run) {
    const Cloud& cloud = problem.cloud;
    if (!problem.candidates) return std::nullopt;
    const size_t sites = problem.candidates->size(), k = problem.k;
    auto work = static_cast<double>(k * cloud.site_work() + 300 * cloud.atoms() + 3000);
    for (size_t c = 0; c < std::min(k, sites - k); ++c)
        work *= static_cast<double>(sites - c) / static_cast<double>(c + 1);
    if (cloud.grouped())
        work *= std::pow(static_cast<double>(k), static_cast<double>(cloud.objects()));
    if (work > single_budget) return std::nullopt;
    ExpectedMax expected(cloud);
    Choice best;
    for (std::vector<size_t> open = numbers_below(k);;) {
        const Sites centers = problem.candidates->pick(open);
        Labels labels(cloud.grouped() ? cloud.objects() : 0);
        do {
            const double cost =
                expected(reach(cloud, centers.places, labels.empty() ? nullptr : labels.data(), run)
                             .distances);
            if (cost < best.cost) best = {centers, cost, labels};
        } while (next_labels(labels, k));
        size_t slot = k;
        while (slot > 0 && open[slot - 1] == sites - k + slot - 1) --slot;
        if (slot == 0) return best;
        std::iota(&open[slot - 1], open.data() + k, open[slot - 1] + 1);
    }
}

Choice search_max(const MaxProblem& problem, size_t starts, const Sites& seed, Run& run) {
    std::optional<Choice> exact = enumerate_max(problem, run);
    if (exact && (!problem.cloud.grouped() || problem.k == 1)) return std::move(*exact);
    const Cloud& cloud = problem.cloud;
    const size_t atoms_each = divide_up(cloud.atoms(), cloud.objects());
    const size_t size = std::max(8 * problem.k, std::clamp<size_t>(20000 / atoms_each, 200, 2000));
    const double budget = starts ? single_budget
                                 : std::clamp(1e7 * static_cast<double>(cloud.objects()),
                                              auto_budget / 3, auto_budget);
    Random random(run.seed(), 2);
    Choice best;
    const auto search = [&](Run& own) {
        best.improve(cloud.objects() > 2 * size
                         ? search_large(problem, size, budget, seed, random, own)
                         : search_locally(problem, seed, budget, random, own));
    };
    if (starts <= 1) search(run);
    if (starts > 1) run.plan(starts);
    for (size_t start = 0; starts > 1 && start < starts; ++start) {
        Run step = step_of(run);
        search(step);
        run.advance();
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
