#include "usc/centers/solvers/table_search.hpp"

#include <algorithm>
#include <utility>

#include "usc/centers/problem/sites.hpp"
#include "usc/centers/solvers/annealing.hpp"
#include "usc/centers/solvers/branch_and_bound.hpp"
#include "usc/centers/solvers/recombination.hpp"

namespace usc::centers {
namespace {

// A client's lists end at its fourth nearest center: no good solution sends it further.
constexpr size_t listed_centers = 4;
// An entry of a list takes as long as this many of a column.
constexpr size_t listed_entry_cost = 6;
// Steps of the ascent between two looks at the solutions that it suggests.
constexpr size_t steps_per_climb = 100, climbs_per_round = 3;
// Annealing starts short, for easy tables, and doubles its length up to a limit.
constexpr size_t anneals_per_round = 8, first_sweeps = 10;
// An outcome may have one site more or fewer for every so many.
constexpr size_t centers_per_spare = 40;
constexpr size_t most_sweeps = 80;
// Rounds without a gain after which, with the bound at its peak, the search gives up.
constexpr double patience = 12;

// The Lagrangian bound, on lists where centers are many, and else on a working set of columns.
class Relaxed {
  public:
    Relaxed(const SwapSearch& search, const Column& masses, Run& run)
        : k_(search.open().size()), ascent_(search.costs(), masses) {
        const CostTable& table = search.table();
        // A client has about sites / k entries below its price.
        if (k_ >= listed_centers &&
            listed_entry_cost * table.sites() / k_ <
                std::min(table.sites(), LagrangianBound::working_sites(k_))) {
            lists_ = SparseCosts::of(table, numbers_below(table.sites()),
                                     table.cheapest(search.open(), listed_centers, run), run);
        }
        if (!lists_) dense_.emplace(table, k_, ascent_, run);
    }

    double value() const { return value_; }
    const PriceAscent& ascent() const { return dense_ ? dense_->ascent() : ascent_; }

    // Returns the work spent.
    double climb(double target, double enough, Run& run) {
        if (dense_) {
            dense_->raise(target, enough, run);
            value_ = dense_->value();
            return static_cast<double>(dense_->stage_work());
        }
        value_ = std::max(value_, ascent_.climb(SparseSurpluses(*lists_), 0, k_, target, enough,
                                                steps_per_climb, run));
        return ascent_.work();
    }

    // The `count` sites that were open most often, and as many with the greatest surplus.
    std::vector<size_t> promising(size_t count, Run& run) const {
        std::vector<double> usage = dense_ ? dense_->usage() : ascent_.usage();
        std::vector<double> deficits = dense_ ? dense_->deficits() : usage;
        if (lists_) {
            SparseSurpluses(*lists_).measure(ascent_.prices(), deficits.data(), run);
            for (double& surplus : deficits) surplus = -surplus;
        }
        std::vector<size_t> sites = smallest(deficits.data(), deficits.size(), deficits.size());
        const std::vector<size_t> richest(sites.data(),
                                          sites.data() + std::min(count, sites.size()));
        std::stable_sort(sites.begin(), sites.end(),
                         [&](size_t a, size_t b) { return usage[a] > usage[b]; });
        sites.resize(richest.size());
        sites.insert(sites.end(), richest.begin(), richest.end());
        return sites;
    }

  private:
    size_t k_;
    PriceAscent ascent_;
    std::optional<SparseCosts> lists_;
    std::optional<LagrangianBound> dense_;
    double value_ = 0;
};

// Anneals several times among the `ranked` sites and the open ones, and keeps the best parts of
// each outcome. Returns the work spent.
double anneal_core(SwapSearch& search, const std::vector<size_t>& ranked, size_t sweeps,
                   Random& random, Run& run) {
    const CostTable& table = search.table();
    const size_t k = search.open().size();
    std::vector<size_t> core = ranked;
    core.insert(core.end(), search.open().begin(), search.open().end());
    core = distinct(std::move(core));
    const auto in_core = [&](const size_t* sites, size_t count) {
        std::vector<size_t> places(sites, sites + count);
        for (size_t& site : places)
            site = static_cast<size_t>(std::lower_bound(core.begin(), core.end(), site) -
                                       core.begin());
        return places;
    };
    // No cheaper solution has a client that pays more than this one costs in all.
    Column ceilings = table.cheapest(search.open(), listed_centers, run);
    for (double& ceiling : ceilings) ceiling = std::min(ceiling, 2 * search.cost());
    const auto costs = SparseCosts::of(table, core, std::move(ceilings), run);
    // The descent over all sites that follows a gain, with its setting up.
    const auto descent_work =
        static_cast<double>((2 * table.sites() + 4 * k) * table.column_work());
    if (!costs) {
        search.try_start({ranked.data(), ranked.data() + k}, run);
        return descent_work;
    }
    auto work =
        static_cast<double>((core.size() + 4 * k) * table.column_work() + 400 * costs->pairs());
    const std::vector<size_t> start = in_core(search.open().data(), k);
    std::vector<size_t> best = start;
    // With a few sites more or fewer, an outcome shows where one is needed most and least.
    const size_t leeway = std::min(divide_up(k, centers_per_spare), table.sites() - k);
    for (size_t turn = 0; turn < anneals_per_round; ++turn) {
        const size_t count =
            turn % 2 && k >= centers_per_spare / 2 ? k - leeway + random.below(2 * leeway + 1) : k;
        std::vector<size_t> donor = turn % 4 == 2 ? best : in_core(ranked.data(), count);
        work += anneal_sites(*costs, donor, search.cost() / static_cast<double>(k), sweeps, random,
                             run);
        best = recombine(*costs, std::move(best), donor);
    }
    if (best == start) return work;
    for (size_t& site : best) site = core[site];
    search.try_start(best, run);
    return work + descent_work;
}

}  // namespace

Bound bound_and_improve(SwapSearch& search, const Column& masses, Goal goal, double budget,
                        Run& run, double effort) {
    const CostTable& table = search.table();
    const size_t k = search.open().size();
    if (search.cost() == 0) return {};
    if (k == 1) search.descend(run);
    if (k >= table.sites()) search.try_start(numbers_below(k), run);
    if (k == 1 || k >= table.sites()) return {search.cost() * (1 - 1e-10)};
    budget *= effort;
    Relaxed relaxed(search, masses, run);
    Random random(run.seed(), 9);
    const auto open = [&] { return !goal.met(search.cost(), relaxed.value()); };
    constexpr size_t marks = 100;
    run.plan(marks);
    double spent = 0, annealing = 0, idle = 0;
    for (size_t sweeps = first_sweeps, marked = 0;
         open() && spent < budget && idle < patience * effort;) {
        const double cost = search.cost(), bound = relaxed.value();
        // The bound gets at least as much work as the search.
        for (size_t climb = 0; (climb < climbs_per_round || spent < 2 * annealing) && open() &&
                               !relaxed.ascent().stalled();
             ++climb)
            spent += relaxed.climb(search.cost(), goal.needed_bound(search.cost()), run);
        if (!open() || spent >= budget) break;
        const size_t count = k + 20 + k / 2 + random.below(2 * k);
        const double work = anneal_core(search, relaxed.promising(count, run), sweeps, random, run);
        spent += work, annealing += work;
        sweeps = std::min(2 * sweeps, most_sweeps);
        // A bound that closes less than a hundredth of the gap in a round has peaked.
        const bool gained = search.cost() < cost || relaxed.value() - bound > 0.01 * (cost - bound);
        idle = gained ? 0 : idle + 1;
        const size_t reached = steps_within(spent / budget * marks, 1, 0, marks);
        run.advance(reached - std::exchange(marked, reached));
    }
    if (!goal.insist || !table.kept()) return {relaxed.value(), spent >= budget};
    return branch_and_bound(search, relaxed.ascent(), relaxed.value(), goal, budget, run);
}

}  // namespace usc::centers
