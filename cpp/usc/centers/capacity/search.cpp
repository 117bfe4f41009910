#include "usc/centers/capacity/search.hpp"

#include <algorithm>

#include "usc/centers/capacity/annealing.hpp"
#include "usc/centers/problem/sites.hpp"

namespace usc::centers {
namespace {

// A cluster in the plane has about six neighbours: a region is one to two such rings.
constexpr size_t fewest_clusters = 5;
constexpr size_t most_clusters = 12;
constexpr size_t region_sweeps = 300;
// Work for each client, and in all: under a second for a hundred clients, and at most fifteen.
constexpr double work_per_client = 1e8, most_work = 1.1e11;
// A region's plan may replace a cheaper one, by up to this share of a cluster's cost, so that the
// search can drift.
constexpr double drift = 0.02;

size_t whole_sweeps(const CapacityProblem& problem) {
    return steps_within(most_work / 20, 150 * problem.table.clients(), 50, region_sweeps);
}

std::vector<std::uint32_t> all_slots(const Plan& plan) {
    std::vector<std::uint32_t> slots(plan.sites.size());
    std::iota(slots.begin(), slots.end(), 0);
    return slots;
}

std::uint32_t cheapest_slot(const CapacityProblem& problem, const Plan& plan,
                            const std::vector<std::uint32_t>& slots, size_t client) {
    return *std::min_element(slots.begin(), slots.end(), [&](size_t a, size_t b) {
        return problem.cost(client, plan.sites[a]) < problem.cost(client, plan.sites[b]);
    });
}

// Exchanges the smallest sites for the largest, until together they can hold the demand.
void make_room(const CapacityProblem& problem, std::vector<size_t>& sites) {
    const std::vector<double>& capacities = problem.capacities;
    double lacking = std::accumulate(problem.demands.begin(), problem.demands.end(), 0.0);
    for (const size_t site : sites) lacking -= capacities[site];
    const std::vector<size_t> rising =
        smallest(capacities.data(), capacities.size(), capacities.size());
    for (auto site = rising.rbegin();
         site != rising.rend() && lacking > 0 && problem.pinned < sites.size(); ++site) {
        size_t& least =
            *std::min_element(sites.data() + problem.pinned, sites.data() + sites.size(),
                              [&](size_t a, size_t b) { return capacities[a] < capacities[b]; });
        if (capacities[*site] <= capacities[least]) return;
        if (std::find(sites.begin(), sites.end(), *site) != sites.end()) continue;
        lacking -= capacities[*site] - capacities[least];
        least = *site;
    }
}

// Adds to a region the `count` clusters that are cheapest for a client.
void add_clusters_near(const CapacityProblem& problem, const Plan& plan, size_t client,
                       size_t count, std::vector<std::uint32_t>& region) {
    std::vector<double> costs;
    for (const size_t site : plan.sites) costs.push_back(problem.cost(client, site));
    costs[plan.labels[client]] = -1;
    for (const size_t slot : smallest(costs.data(), costs.size(), count)) {
        if (std::find(region.begin(), region.end(), slot) == region.end())
            region.push_back(static_cast<std::uint32_t>(slot));
    }
}

// Chooses a region, and perhaps moves a center to its middle: one of its own, or one from a second
// region far away.
std::vector<std::uint32_t> disturb(const CapacityProblem& problem, const Neighbours& neighbours,
                                   Plan& plan, Random& random) {
    enum Kind : size_t { none, own, foreign, kinds };
    const size_t kind = random.below(kinds), clients = plan.labels.size();
    const size_t count = fewest_clusters + random.below(most_clusters - fewest_clusters + 1);
    const size_t middle = random.below(clients), source = random.below(clients);
    std::vector<std::uint32_t> region;
    add_clusters_near(problem, plan, middle, kind == foreign ? (2 * count + 2) / 3 : count, region);
    if (kind == foreign) add_clusters_near(problem, plan, source, (2 * count + 2) / 3, region);
    const std::uint32_t slot =
        kind == foreign ? plan.labels[source] : region[random.below(region.size())];
    const size_t site = neighbours.site_near_client(middle, random);
    if (kind == none || slot < problem.pinned ||
        std::find(plan.sites.begin(), plan.sites.end(), site) != plan.sites.end())
        return region;
    plan.sites[slot] = site;
    for (size_t i = 0; i < clients; ++i) {
        if (plan.labels[i] == slot) plan.labels[i] = cheapest_slot(problem, plan, region, i);
    }
    return region;
}

}  // namespace

Plan search_plan(const CapacityProblem& problem, const Column& masses, std::vector<size_t> sites,
                 bool thorough, double effort, Random& random, Run& run) {
    const size_t clients = problem.table.clients();
    make_room(problem, sites);
    Plan current{std::move(sites), {}};
    const std::vector<std::uint32_t> slots = all_slots(current);
    for (size_t i = 0; i < clients; ++i)
        current.labels.push_back(cheapest_slot(problem, current, slots, i));
    const Neighbours neighbours(problem.table, masses, run);
    double spent =
        anneal_clusters(problem, &neighbours, current, slots, whole_sweeps(problem), random, run);
    Plan best = current;
    const double choices =
        static_cast<double>(std::min<size_t>(slots.size() - problem.pinned + 1, 20)) / 20;
    const double budget =
        thorough
            ? effort * std::min(most_work, work_per_client * choices * static_cast<double>(clients))
            : 0.0;
    while (spent < budget && (best.excess > 0 || best.cost > 0)) {
        Plan trial = current;
        const auto region = disturb(problem, neighbours, trial, random);
        spent += anneal_clusters(problem, &neighbours, trial, region, whole_sweeps(problem), random,
                                 run);
        const double slack =
            drift * random.uniform() * best.cost / static_cast<double>(slots.size());
        if (trial.better_than(best)) best = trial;
        if (trial.better_than(current) ||
            (trial.excess == current.excess && trial.cost < best.cost + slack))
            current = std::move(trial);
    }
    return best;
}

void reassign(const CapacityProblem& problem, Plan& plan, Random& random, Run& run) {
    plan.evaluate(problem);
    Plan trial = plan;
    anneal_clusters(problem, nullptr, trial, all_slots(plan), whole_sweeps(problem), random, run);
    if (trial.better_than(plan)) plan = std::move(trial);
}

}  // namespace usc::centers
