#include "usc/centers/k_median/search.hpp"

#include <algorithm>

#include <optional>

#include "usc/centers/cost/distance_sums.hpp"
#include "usc/centers/solvers/refinement.hpp"
#include "usc/centers/solvers/table_search.hpp"
#include "usc/support/parallel.hpp"

namespace usc::centers {
namespace {

constexpr double auto_budget = 2e9;
constexpr size_t most_open_entries = size_t{1} << 25;

// Runs `improve` on a search. Where giants would hide its gains, it sees only what each client pays
// beyond the least that it must.
template <class Improve>
Choice past_giants(const Sites& sites, SwapSearch search, Run& run, Improve improve) {
    const CostTable& table = search.table();
    if (!giant_level(search.costs(), table.clients(), search.cost())) {
        improve(search);
        return {sites.pick(search.open()), search.cost()};
    }
    CostTable regrets = table.regrets(run);
    SwapSearch clear(table.kept() ? regrets.keep(run) : regrets, search.open(), run);
    improve(clear);
    return {sites.pick(clear.open()), SwapSearch(table, clear.open(), run).cost()};
}

// Tries each site of a pool once in place of the current centers, and then, if the pool is small,
// several at a time.
Choice swap_into(const SumProblem& problem, const Sites& centers, Sites pool, size_t shakes,
                 Random& random, Run& run) {
    const size_t others = pool.size();
    std::vector<size_t> open = numbers_below(centers.size());
    for (size_t& site : open) site += others;
    pool.append(centers);
    CostTable table(problem.cloud, pool.places, problem.shape());
    if (shakes > 0) table.keep(run);
    return past_giants(pool, SwapSearch(table, std::move(open), run), run, [&](SwapSearch& search) {
        search.descend(run, others);
        if (table.kept()) search.iterate(shakes, random, run);
    });
}

Choice descend_on_table(const SumProblem& problem, Random& random, Run& run) {
    const Sites& sites = *problem.candidates;
    CostTable table(problem.cloud, sites.places, problem.shape());
    // Only a descent shows which clients no site serves well.
    SwapSearch first(table.keep(run), random.subset(sites.size(), problem.k), run);
    first.descend(run);
    return past_giants(sites, std::move(first), run, [&](SwapSearch& best) {
        if (&best.table() != &table) best.descend(run);
    });
}

size_t round_work(const SumProblem& problem) {
    return (problem.k + 12) * problem.cloud.site_work() + 20000;
}

// Where each center would go if it were free.
Matrix settled(const SumProblem& problem, Matrix centers, const Labels& labels, Run& run) {
    settle(problem.cloud, centers, labels, problem.squarings, 2, run);
    return centers;
}

// Moves each center to the best of a few candidates near its cluster's middle, in linear memory.
Choice move_within_clusters(const SumProblem& problem, const SiteFinder& finder, Sites centers,
                            Run& run) {
    constexpr size_t shortlist = 6, most_rounds = 10;
    const Cloud& cloud = problem.cloud;
    Choice best;
    for (size_t round = 0;; ++round) {
        const Assignment assignment = assign(cloud, centers.places, problem.shape(), run);
        const bool gaining = assignment.total < best.cost * (1 - 2e-4);
        best.improve({centers, assignment.total});
        if (!gaining || round == most_rounds) return best;
        const auto near = finder.nearest(settled(problem, centers.places, assignment.labels, run),
                                         shortlist, run);
        std::vector<double> costs(problem.k);
        for (size_t i = 0; i < cloud.clients(); ++i)
            costs[static_cast<size_t>(assignment.labels[i])] += assignment.costs[i];
        for (size_t rank = 0; rank < near[0].size(); ++rank) {
            std::vector<size_t> rows;
            for (const auto& list : near) rows.push_back(list[rank]);
            const Sites trial = finder.sites().pick(rows);
            const auto there =
                accumulate(cloud, trial.places, assignment.labels, problem.squarings, run).cost;
            for (size_t c = 0; c < problem.k; ++c) {
                if (there[c] < costs[c]) costs[c] = there[c], centers.replace(c, trial, c);
            }
        }
    }
}

Sites costly_atoms(const SumProblem& problem, const Matrix& centers, size_t count, Random& random,
                   Run& run) {
    const Cloud& cloud = problem.cloud;
    const Column costs = assign(cloud, centers, problem.shape(), run).costs;
    std::vector<size_t> atoms = draw_weighted(costs.data(), cloud.clients(), count, random);
    for (size_t& i : atoms) i = cloud.begin(i) + random.below(cloud.end(i) - cloud.begin(i));
    return atom_sites(cloud, atoms, centers);
}

Choice descend_anywhere(const SumProblem& problem, Random& random, Run& run) {
    const Cloud& cloud = problem.cloud;
    if (cloud.grouped()) {
        const Cloud medians = object_medians(cloud, run);
        const Choice reduced =
            descend_anywhere({medians, nullptr, problem.k, problem.squarings}, random, run);
        return alternate(cloud, reduced.centers.places, problem.squarings, 5e-4, 20, run);
    }
    const size_t k = problem.k, pool = std::min(cloud.atoms(), 60 + 4 * k);
    const auto refined = [&](Matrix centers, size_t rounds) {
        return alternate(cloud, std::move(centers), problem.squarings, 5e-4, rounds, run);
    };
    // An atom with holes says too little about where its cluster is to seed it.
    Sites seeds = cloud.holes() ? mean_centers(cloud, k, random, run)
                                : spread_seeds(cloud, k, problem.shape(), random, run);
    if (!can_swap(problem)) return refined(std::move(seeds.places), 50);
    Choice best =
        refined(swap_into(problem, seeds, costly_atoms(problem, seeds.places, pool, random, run), 0,
                          random, run)
                    .centers.places,
                20);
    const size_t patience = cloud.dimensions() <= 4 ? 4 : 2;
    // A swap to a raw atom seldom beats refined centers. So extra centers are refined with the rest
    // first, and swaps then pick k of them all (after Fritzke, "Breathing k-means").
    for (size_t round = 0, idle = 0; round < 20 && idle < patience && k > 1 && best.cost > 0;
         ++round) {
        Sites more = best.centers;
        more.append(costly_atoms(problem, more.places, 2 + k / 8, random, run));
        more = refined(std::move(more.places), 3).centers;
        const double before = best.cost;
        best.improve(refined(
            swap_into(problem, more.pick(numbers_below(k)), more, 0, random, run).centers.places,
            10));
        idle = best.cost < before * (1 - 1e-3) ? 0 : idle + 1;
    }
    return best;
}

// Too many candidates to try them all. Those near the clusters' middles refine the solution. Those
// near the middles of a finer clustering, and random ones, move centers between parts of the data.
Choice descend_among(const SumProblem& problem, const SiteFinder& finder, Random& random,
                     Run& run) {
    const Cloud& cloud = problem.cloud;
    const auto middles = [&](size_t count, size_t rounds) {
        const Sites seeds = spread_seeds(cloud, count, problem.shape(), random, run);
        return alternate(cloud, seeds.places, problem.squarings, 2e-3, rounds, run).centers.places;
    };
    // In few dimensions sites lie close to any free center, so the best free ones are a good start.
    const Matrix start = cloud.dimensions() <= 4
                             ? descend_anywhere(problem, random, run).centers.places
                             : middles(problem.k, 6);
    Choice best{finder.snap(start, run)};
    if (!can_swap(problem)) return move_within_clusters(problem, finder, best.centers, run);
    const size_t near = std::max<size_t>(5, 160 / problem.k), far = 150 + 3 * problem.k;

    size_t shakes_left = std::min<size_t>(8, problem.k - 1);
    for (size_t round = 0, idle = 0; round < 20 && idle < 2; ++round) {
        const Matrix& centers = best.centers.places;
        const Labels labels = assign(cloud, centers, problem.shape(), run).labels;
        Sites pool = finder.around(settled(problem, centers, labels, run), near, run);
        if (round == 0 || problem.k < 30) {
            const size_t finer = problem.k + 2 + random.below(problem.k + 8);
            pool.append(finder.around(middles(finer, 3), 2 + 60 / finer, run));
        }
        // With few centers, one in the wrong place costs much, and only several swaps may move it.
        const size_t shakes = idle > 0 && problem.k < 30 ? shakes_left : 0;
        shakes_left -= shakes;
        if (shakes == 0) pool.append(finder.sample(centers, far, random, run));
        const double before = best.cost;
        best.advance(swap_into(problem, best.centers, std::move(pool), shakes, random, run));
        idle = best.cost < before * (1 - 5e-4) ? 0 : idle + 1;
    }
    return best;
}

// A weighted sample of the objects that estimates every solution's cost.
Cloud coreset(const SumProblem& problem, const Sites& rough, size_t size, Random& random,
              Run& run) {
    const Cloud& cloud = problem.cloud;
    const Assignment assignment = assign(cloud, rough.places, problem.shape(), run);
    const Column masses = cloud.client_masses();
    const ClusterWeights clusters = cluster_weights(cloud, assignment.labels, problem.k);
    const CoresetChances chances(SamplingRate(assignment.costs.data(), cloud.clients(), 1, run),
                                 clusters.groups(), problem.k, size);
    const auto chance = [&](size_t i) {
        if (masses[i] == 0) return 0.0;
        const size_t group = clusters.group_of(static_cast<size_t>(assignment.labels[i]),
                                               [&](size_t j) { return cloud.has(i, j); });
        return chances.of(assignment.costs[i], masses[i], group);
    };
    return random_subset(cloud, random, run, chance, [](size_t, double weight) { return weight; });
}

size_t most_clients(const SumProblem& problem) {
    const size_t atoms_each = divide_up(problem.cloud.atoms(), problem.cloud.objects());
    return std::max(20 * problem.k, std::clamp<size_t>((1 << 17) / atoms_each, 2000, 1 << 14));
}

bool is_large(const SumProblem& problem) {
    return problem.cloud.objects() > 2 * most_clients(problem) &&
           problem.cloud.metric() != Metric::given;
}

Choice search_directly(const SumProblem& problem, bool thorough, Random& random, Run& run) {
    if (searches_all_candidates(problem, thorough)) return descend_on_table(problem, random, run);
    std::optional<SiteFinder> finder;
    if (problem.candidates) finder.emplace(problem.cloud.geometry(), *problem.candidates);
    const size_t descents =
        thorough ? steps_within(auto_budget / 2, 60 * round_work(problem), 1, 5) : 1;
    run.plan(descents);
    Choice best;
    for (size_t start = 0; start < descents; ++start) {
        best.improve(finder ? descend_among(problem, *finder, random, run)
                            : descend_anywhere(problem, random, run));
        run.advance();
    }
    if (finder) return best;
    best = refine_centers(problem, std::move(best.centers.places), run);
    if (thorough) relocate(problem, best, random, run);
    return best;
}

}  // namespace

bool can_swap(const SumProblem& problem) {
    return problem.k * problem.cloud.clients() <= most_open_entries;
}

bool searches_all_candidates(const SumProblem& problem, bool thorough) {
    if (!problem.candidates || is_large(problem)) return false;
    const Cloud& cloud = problem.cloud;
    const size_t sites = problem.candidates->size();
    const bool cheap = CostTable::fits(cloud.clients(), sites) &&
                       sites * cloud.site_work() < (thorough ? 4e9 : 2e8);
    return cheap || cloud.metric() == Metric::given ||
           (sites <= 400 + 10 * problem.k && can_swap(problem));
}

Bound search_table(const SumProblem& problem, Choice& choice, Goal goal, bool certificate,
                   double effort, Run& run) {
    const Sites& sites = *problem.candidates;
    const size_t pinned = problem.fixed.size();
    if (pinned == problem.k) return {choice.cost * (1 - 1e-12)};
    CostTable whole(problem.cloud, sites.places, problem.shape());
    std::optional<CostTable> beside_fixed;
    if (pinned) beside_fixed = whole.capped(whole.cheapest(problem.fixed.numbers, 1, run));
    const CostTable& table = (pinned ? *beside_fixed : whole).keep(run);
    // Work for a certificate grows with the table: about a second up to six million entries, and at
    // most twenty.
    const double entries =
        static_cast<double>(table.clients()) * static_cast<double>(table.sites());
    const double budget =
        std::max(certificate ? std::clamp(1400 * entries, 9e9, 2e11) : auto_budget,
                 goal.insist ? 1e11 : 0.0);
    const std::vector<size_t>& open = choice.centers.numbers;
    SwapSearch start(table, {open.data() + pinned, open.data() + open.size()}, run);
    const double cost = start.cost();
    Bound bound;
    const Choice moved = past_giants(sites, std::move(start), run, [&](SwapSearch& search) {
        // A table of regrets costs less by a constant.
        const double offset = cost - search.cost();
        goal.constant += offset;
        if (offset > 0 && !goal.insist) goal = {};
        bound = bound_and_improve(search, problem.cloud.client_masses(), goal, budget, run, effort);
        if (offset > 0) bound.value += offset - 1e-11 * cost;
    });
    Sites centers = problem.fixed;
    centers.append(moved.centers);
    choice.advance({std::move(centers), moved.cost});
    return bound;
}

Choice refine_centers(const SumProblem& problem, Matrix centers, Run& run) {
    return alternate(problem.cloud, std::move(centers), problem.squarings, 2e-5, 100, run,
                     problem.fixed.size());
}

void relocate(const SumProblem& problem, Choice& best, Random& random, Run& run) {
    const size_t pinned = problem.fixed.size();
    if (problem.k == std::max<size_t>(pinned, 1)) return;
    const size_t rounds =
        steps_within(auto_budget / 2, 10 * round_work(problem), 0, 20 + 6 * problem.k);
    for (size_t round = 0; round < rounds && best.cost > 0; ++round) {
        Sites centers = best.centers;
        const Sites atom = costly_atoms(problem, centers.places, 1, random, run);
        centers.replace(pinned + random.below(problem.k - pinned), atom, 0);
        Choice trial = alternate(problem.cloud, std::move(centers.places), problem.squarings, 5e-4,
                                 20, run, pinned);
        if (trial.cost < best.cost * 1.002)
            best.improve(refine_centers(problem, std::move(trial.centers.places), run));
    }
}

Choice search_sums(const SumProblem& problem, bool thorough, Random& random, Run& run) {
    const Cloud& cloud = problem.cloud;
    const size_t size = most_clients(problem);
    if (!is_large(problem)) {
        Choice best = search_directly(problem, thorough, random, run);
        if (!problem.candidates && !problem.squarings && cloud.site_work() < 3e5)
            polish_medians(cloud, best, run);
        return best;
    }
    run.plan(2);
    const Sites rough = spread_seeds(cloud, problem.k, problem.shape(), random, run);
    const Cloud sample = coreset(problem, rough, size, random, run);
    run.advance();
    if (!problem.candidates) {
        const Choice start =
            search_directly({sample, nullptr, problem.k, problem.squarings}, thorough, random, run);
        return alternate(cloud, start.centers.places, problem.squarings, 1e-4, 30, run);
    }
    const SiteFinder finder(cloud.geometry(), *problem.candidates);
    Sites sites = finder.sample(rough.places, size, random, run);
    if (sites.size() < problem.candidates->size()) sites.append(finder.snap(rough.places, run));
    const Choice start =
        search_directly({sample, &sites, problem.k, problem.squarings}, thorough, random, run);
    return move_within_clusters(problem, finder, start.centers, run);
}

}  // namespace usc::centers
