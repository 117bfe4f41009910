#include "usc/centers/k_median/constrained.hpp"

#include <cfloat>
#include <stdexcept>

#include "usc/centers/bounds/sum_bound.hpp"
#include "usc/centers/capacity/bounds.hpp"
#include "usc/centers/capacity/search.hpp"
#include "usc/centers/k_center/search.hpp"
#include "usc/centers/solvers/reachability.hpp"
#include "usc/centers/solvers/refinement.hpp"
#include "usc/centers/solvers/swap_search.hpp"

namespace usc::centers {
namespace {

// The search under capacities keeps its table: 256 MB at most.
constexpr size_t most_kept_entries = size_t{1} << 25;
// A pool's table has about as many entries as a quick search takes.
constexpr size_t pool_entries = size_t{1} << 22;
// Loads are sums of floats, and three times 0.1 must fit in 0.3.
constexpr double load_rounding = 1e-12;
// A pool starts from good centers, and has few sites to choose from, so it gets this share of the
// search.
constexpr double pool_effort = 0.2;
constexpr size_t most_reassignments = 30;

// Every constraint is met on a table. If the sites are everywhere, or too many, the table is that
// of a pool, which starts from the answer without constraints.
class ConstrainedSums {
  public:
    ConstrainedSums(const SumProblem& problem, const Capacities* capacities)
        : problem_(problem),
          cloud_(problem.cloud),
          capacities_(capacities),
          pinned_(problem.fixed.size()) {
        const size_t fewest =
            cloud_.metric() == Metric::given ? problem.candidates->size() : problem.k;
        if (capacities && padded(cloud_.clients()) * fewest > most_kept_entries)
            throw std::invalid_argument(
                "capacity needs a table of each object's cost at each center, or at each column of "
                "distances, with at most 33 million entries; merge nearby objects, and give their "
                "totals as sample_weight");
        whole_ = can_search_table(problem) &&
                 (!capacities ||
                  padded(cloud_.clients()) * problem.candidates->size() <= most_kept_entries);
        if (!whole_ && cloud_.limited()) plain_ = cloud_.unlimited();
    }

    bool whole() const { return whole_; }

    // The bound is for the table, so it holds for the problem only if that is `whole`.
    Solution attempt(bool thorough, double effort, std::optional<Goal> goal, Random& random,
                     Run& run) const {
        const Sites pool = whole_ ? Sites{} : make_pool(thorough, random, run);
        const Sites listed = Sites::listed(pool.places);
        const Sites& sites = whole_ ? *problem_.candidates : listed;
        const SumProblem on_table{cloud_, &sites, problem_.k, problem_.squarings,
                                  whole_ ? problem_.fixed : listed.pick(numbers_below(pinned_))};
        std::vector<size_t> open = whole_ ? random_start(random) : numbers_below(problem_.k);
        if (cloud_.limited())
            open = reach_all(cloud_, sites.places, std::move(open), pinned_, effort, run);
        Solution found{descend(on_table, std::move(open), run), Bound{}};
        if (can_swap(on_table) && (goal || (!capacities_ && (thorough || effort > 1)))) {
            // Under capacities this only bounds: the plan must not depend on whether it ran.
            Choice copy = found.choice;
            found.bound = search_table(on_table, capacities_ ? copy : found.choice,
                                       goal.value_or(Goal{}), goal.has_value(), effort, run);
        }
        if (capacities_)
            fit_capacities(on_table, whole_ ? sites : pool, found, thorough,
                           whole_ ? effort : pool_effort, goal.has_value(), random, run);
        if (!whole_) found.choice.centers = pool.pick(found.choice.centers.numbers);
        if (!problem_.candidates) set_free(found.choice, thorough, random, run);
        return found;
    }

    // No constraint lowers the optimum.
    Bound bound_without_constraints(Goal goal, Run& run) const {
        Random random(run.seed(), 11);
        const SumProblem relaxed = relaxed_problem();
        Choice choice = search_sums(relaxed, true, random, run);
        return bound_sums(relaxed, choice, {1.002, 0, goal.insist}, run);
    }

  private:
    SumProblem relaxed_problem() const {
        return {plain_ ? *plain_ : cloud_, problem_.candidates, problem_.k, problem_.squarings};
    }

    std::vector<size_t> random_start(Random& random) const {
        const Sites& sites = *problem_.candidates;
        return with_fixed({Metric::given}, sites.pick(random.subset(sites.size(), problem_.k)),
                          problem_.fixed)
            .numbers;
    }

    // The first k are a start, and the fixed sites lead.
    Sites make_pool(bool thorough, Random& random, Run& run) const {
        const SumProblem relaxed = relaxed_problem();
        const size_t k = problem_.k, height = padded(cloud_.clients());
        Sites pool = with_fixed(
            cloud_.geometry(), search_sums(relaxed, thorough, random, run).centers, problem_.fixed);
        const Matrix start = pool.places;
        // Centers that keep the largest distance small are the likeliest to reach everyone.
        if (cloud_.limited())
            pool.append(search_max({relaxed.cloud, problem_.candidates, k, problem_.fixed},
                                   Effort{thorough ? 0u : 1u}, {}, run)
                            .centers);
        const size_t count =
            std::clamp(pool_entries / std::max(height, cloud_.atoms()), 4 * k + 20, 4 * k + 2000);
        if (problem_.candidates) {
            const SiteFinder finder(cloud_.geometry(), *problem_.candidates);
            pool.append(largest_sites());
            pool.append(finder.around(start, 1 + count / (2 * k), run));
            pool.append(finder.sample(start, count / 2, random, run));
            pool.append(problem_.candidates->pick(numbers_below(k)));
            pool = without_repeats(pool);
        } else {
            pool.append(atom_sites(cloud_, random.subset(cloud_.atoms(), count), start));
        }
        return capacities_
                   ? pool.pick(numbers_below(std::min(pool.size(), most_kept_entries / height)))
                   : pool;
    }

    Sites largest_sites() const {
        if (!capacities_ || capacities_->limits.size() == 1) return {};
        std::vector<double> negated = capacities_->limits;
        for (double& limit : negated) limit = -limit;
        return problem_.candidates->pick(smallest(negated.data(), negated.size(), problem_.k));
    }

    Choice descend(const SumProblem& on_table, std::vector<size_t> open, Run& run) const {
        if (pinned_ < open.size() && can_swap(on_table)) {
            CostTable table(cloud_, on_table.candidates->places, problem_.shape());
            SwapSearch search(table.keep(run), std::move(open), run, pinned_);
            search.descend(run);
            open = search.open();
        }
        return evaluated(on_table.candidates->pick(open), run);
    }

    Choice evaluated(Sites centers, Run& run) const {
        const double cost = assign(cloud_, centers.places, problem_.shape(), run).total;
        return {std::move(centers), cost};
    }

    CapacityProblem capacity_problem(const CostTable& table, const Sites& sites) const {
        const std::vector<double>& limits = capacities_->limits;
        std::vector<double> own;
        for (const size_t number : sites.numbers)
            own.push_back(limits[limits.size() == 1 ? 0 : number] * (1 + load_rounding));
        // The penalty makes one pair out of reach dearer than this, which no other pair exceeds.
        const Column masses = cloud_.client_masses();
        const double longest =
            problem_.squarings ? cloud_.limit() * cloud_.limit() : cloud_.limit();
        return {table, capacities_->demands, std::move(own), pinned_,
                cloud_.limited() ? 2 * longest * *std::max_element(masses.begin(), masses.end())
                                 : DBL_MAX};
    }

    void fit_capacities(const SumProblem& on_table, const Sites& numbered, Solution& found,
                        bool thorough, double effort, bool certify, Random& random,
                        Run& run) const {
        CostTable table(cloud_, on_table.candidates->places, problem_.shape());
        const CapacityProblem problem =
            capacity_problem(table.keep(run, most_kept_entries), numbered);
        const std::vector<size_t>& open = found.choice.centers.numbers;
        // A pool has the largest sites, so a lack of capacity there is one everywhere.
        const bool hopeless = lacks_capacity(problem, open);
        const std::optional<Plan> exact =
            hopeless ? std::nullopt : enumerate_plans(problem, open, run);
        const bool solved = exact && exact->excess == 0;
        const Plan plan = solved ? *exact
                                 : search_plan(problem, cloud_.client_masses(), open,
                                               (thorough || effort > 1) && !hopeless && !exact,
                                               effort, random, run);
        if (auto clients = left_out(problem, plan); !clients.empty())
            throw Infeasible{std::move(clients),
                             hopeless || (exact && (whole_ || !cloud_.limited())), true};
        if (certify)
            found.bound->raise(solved ? plan.cost * (1 - 1e-12) : bound_plans(problem, plan, run));
        found.choice = {on_table.candidates->pick(plan.sites),
                        plan.cost,
                        {plan.labels.begin(), plan.labels.end()}};
    }

    // The clients that a plan sends out of reach, and those that a center has no room for once it
    // has taken its smaller ones.
    static std::vector<size_t> left_out(const CapacityProblem& problem, const Plan& plan) {
        std::vector<size_t> clients;
        std::vector<double> loads(plan.sites.size());
        for (const size_t i :
             smallest(problem.demands.data(), plan.labels.size(), plan.labels.size())) {
            const size_t slot = plan.labels[i], site = plan.sites[slot];
            loads[slot] += problem.demands[i];
            if ((plan.excess > 0 && loads[slot] > problem.capacities[site]) ||
                problem.cost(i, site) > problem.dearest)
                clients.push_back(i);
        }
        return distinct(std::move(clients));
    }

    void set_free(Choice& choice, bool thorough, Random& random, Run& run) const {
        if (!capacities_) {
            choice.advance(refine_centers(problem_, choice.centers.places, run));
            if (thorough) relocate(problem_, choice, random, run);
            return;
        }
        for (size_t round = 0; round < most_reassignments; ++round) {
            Sites centers = Sites::anywhere(choice.centers.places);
            settle(cloud_, centers.places, choice.labels, problem_.squarings, 20, run, pinned_);
            CostTable table(cloud_, centers.places, problem_.shape());
            Plan plan{numbers_below(problem_.k), {choice.labels.begin(), choice.labels.end()}};
            reassign(capacity_problem(table.keep(run, most_kept_entries), centers), plan, random,
                     run);
            const bool gaining = plan.cost < choice.cost * (1 - 1e-6);
            choice.advance({centers, plan.cost, {plan.labels.begin(), plan.labels.end()}});
            if (!gaining) return;
        }
    }

    const SumProblem& problem_;
    const Cloud& cloud_;
    const Capacities* capacities_;
    size_t pinned_;
    bool whole_;
    std::optional<Cloud> plain_;
};

}  // namespace

Solution solve_constrained(const SumProblem& problem, const Capacities* capacities, Effort effort,
                           std::optional<Goal> goal, Run& run) {
    const ConstrainedSums solver(problem, capacities);
    const bool whole = solver.whole();
    Solution best;
    std::optional<Infeasible> failure;
    bool first_attempts = true;
    const auto attempt = [&](bool thorough, Random& random, Run& step) {
        if (failure && failure->proved) return;
        // One attempt on the whole table spends the effort and finds the bound.
        const bool main = whole && first_attempts && thorough == effort.thorough();
        try {
            Solution found = solver.attempt(thorough, main ? effort.factor : 1,
                                            main ? goal : std::nullopt, random, step);
            best.choice.improve(std::move(found.choice));
            if (main && goal) best.bound = found.bound;
        } catch (Infeasible& found) {
            found.proved &= whole || found.capacity || problem.fixed.size() == problem.k;
            if (!failure || found.proved || found.clients.size() < failure->clients.size())
                failure = std::move(found);
        }
    };
    effort.first_attempts(run, attempt);
    first_attempts = false;
    effort.further_attempts(!whole, run, attempt);
    if (best.choice.centers.size() == 0) throw *failure;
    if (goal && !best.bound)
        best.bound = whole ? Bound{} : solver.bound_without_constraints(*goal, run);
    if (best.choice.labels.empty() && problem.cloud.limited())
        best.choice.labels =
            assign(problem.cloud, best.choice.centers.places, problem.shape(), run).labels;
    return best;
}

}  // namespace usc::centers
