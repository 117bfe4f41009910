#include "usc/centers/bounds/sum_bound.hpp"

#include <algorithm>

#include "usc/centers/bounds/balls.hpp"
#include "usc/centers/bounds/free_bound.hpp"
#include "usc/centers/k_median/exact.hpp"
#include "usc/centers/solvers/branch_and_bound.hpp"

namespace usc::centers {
namespace {

constexpr double certify_budget = 1e10, insist_budget = 1e11;
// The most work that one look at every candidate may take.
constexpr double most_pass_work = 1e10;
constexpr size_t most_clients = 1 << 15, most_atoms = 1 << 18, snapped_atoms = 1 << 13,
                 most_box_dimensions = 6;

double budget_for(Goal goal) { return goal.insist ? insist_budget : certify_budget; }

bool can_price(const Cloud& cloud, size_t sites) {
    return static_cast<double>(sites * cloud.site_work()) <= most_pass_work;
}

Bound bound_among(const SumProblem& problem, Choice& choice, Goal goal, Run& run) {
    const Sites& sites = *problem.candidates;
    CostTable table(problem.cloud, sites.places, problem.shape());
    SwapSearch search(table.keep(run), choice.centers.numbers, run);
    const double budget = budget_for(goal) * (table.kept() ? 1 : 4);
    const Bound bound = bound_and_improve(search, problem.cloud.client_masses(), goal, budget, run);
    choice.improve({sites.pick(search.open()), search.cost()});
    return bound;
}

// Some k of the atoms cost at most twice what free centers do, and for Euclidean k-median at most
// the square root of two times.
double bound_through_atoms(const SumProblem& problem, const Choice& choice, Goal goal, Run& run) {
    const Cloud& cloud = problem.cloud;
    const double factor =
        cloud.metric() == Metric::euclidean && !problem.squarings ? 1.4142135623730956 : 2.0;
    const Sites atoms = Sites::listed(cloud.places(run));
    Choice start{SiteFinder(cloud.geometry(), atoms).snap(choice.centers.places, run)};
    const Goal near{goal.insist ? 1.0005 : 1.002};
    return bound_among({cloud, &atoms, std::min(problem.k, atoms.size()), problem.squarings}, start,
                       near, run)
               .value /
           factor;
}

Bound bound_anywhere(const SumProblem& problem, Choice& choice, Goal goal, Run& run) {
    const Cloud& cloud = problem.cloud;
    const double budget = budget_for(goal);
    if (!goal.insist) goal.ratio = 1.001;
    Bound bound{solve_by_subsets(problem, choice, budget / 20, run).value_or(0.0)};
    const auto open = [&] { return !goal.met(choice.cost, bound.value); };
    if (open() && cloud.dimensions() <= most_box_dimensions) {
        // A search by boxes that is cut short proves nothing, so larger clouds get a larger budget.
        const double factor = std::clamp(static_cast<double>(cloud.site_work()) / 2e4, 1.0, 5.0);
        const Bound boxes = bound_by_boxes(problem, choice, goal, factor * budget, run);
        bound = {std::max(bound.value, boxes.value), boxes.out_of_budget};
    }
    if (open() && problem.k > 1)
        bound.raise(solve_by_subsets(problem, choice, budget, run).value_or(0.0));
    if (open() && bound.value < 0.9 * choice.cost && !cloud.holes() &&
        can_price(cloud, cloud.atoms()))
        bound.raise(bound_through_atoms(problem, choice, goal, run));
    return bound;
}

// Moving the atoms changes any solution's cost, or for k-means its root, by no more than the same
// measure of the moves.
double bound_by_snapping(const SumProblem& problem, const Choice& choice, Goal goal, Run& run) {
    const Cloud& cloud = problem.cloud;
    const Balls balls = cover_points(cloud.metric(), cloud.places(run).view(),
                                     cloud.weights().data(), snapped_atoms, run);
    std::vector<double> masses(balls.middles.rows);
    double moved = 0;
    for (size_t atom = 0; atom < cloud.atoms(); ++atom) {
        const double distance = cloud.distance(atom, balls.middles.row(balls.owners[atom]));
        masses[balls.owners[atom]] += cloud.weights()[atom];
        moved += cloud.weights()[atom] * (problem.squarings ? distance * distance : distance);
    }
    if (moved >= choice.cost || masses.size() * problem.k > (1 << 22)) return 0;
    const Cloud snapped(cloud.geometry(), balls.middles.view(), masses.data());
    Choice start{choice.centers,
                 assign(snapped, choice.centers.places, problem.shape(), run).total};
    const Goal near{1.002, 0, goal.insist};
    const double bound = std::max(
        0.0,
        bound_sums({snapped, problem.candidates, problem.k, problem.squarings}, start, near, run)
            .value);
    if (!problem.squarings) return bound - moved * (1 + 1e-9);
    return std::pow(std::max(0.0, std::sqrt(bound) - std::sqrt(moved) * (1 + 1e-9)), 2);
}

// Gives each column k centers of its own, which can only cost less, and is solved exactly on a
// line. Squares and Manhattan distance are sums over columns. Over m columns, Euclidean distance is
// at least that sum over sqrt(m), and Chebyshev distance at least that sum over m.
double bound_by_columns(const SumProblem& problem, double budget, Run& run) {
    const Cloud& cloud = problem.cloud;
    const size_t d = cloud.dimensions();
    std::vector<double> weights(cloud.weights().begin(), cloud.weights().end());
    for (size_t atom = 0;
         !problem.squarings && cloud.metric() != Metric::manhattan && atom < cloud.atoms();
         ++atom) {
        double measured = 0;
        for (size_t j = 0; j < d; ++j) measured += where_measured(cloud.at(atom, j), 1);
        if (measured > 0)
            weights[atom] /= cloud.metric() == Metric::euclidean ? std::sqrt(measured) : measured;
    }
    double bound = 0;
    for (size_t j = 0; j < d; ++j) {
        std::vector<double> values, masses;
        for (size_t atom = 0; atom < cloud.atoms(); ++atom) {
            if (weights[atom] > 0 && !std::isnan(cloud.at(atom, j)))
                values.push_back(cloud.at(atom, j)), masses.push_back(weights[atom]);
        }
        if (values.empty()) continue;
        const Cloud line({Metric::manhattan}, {values.data(), values.size(), 1}, masses.data());
        Choice unused{Sites::anywhere(Matrix(problem.k, 1))};
        const auto least = solve_on_line({line, nullptr, problem.k, problem.squarings}, unused,
                                         budget / static_cast<double>(d), run);
        bound += std::max(0.0, least.value_or(0.0));
    }
    return bound * (1 - 1e-12);
}

// Stands in for the bounds that need the triangle inequality, where holes break it.
double bound_by_complete_atoms(const SumProblem& problem, const Choice& choice, Goal goal,
                               double known, Run& run) {
    const auto complete = problem.cloud.complete_atoms();
    if (!complete || complete->clients() <= problem.k) return 0;
    Choice start{choice.centers,
                 assign(*complete, choice.centers.places, problem.shape(), run).total};
    if (start.cost <= known) return 0;
    return bound_sums({*complete, problem.candidates, problem.k, problem.squarings}, start,
                      {1.002, 0, goal.insist}, run)
        .value;
}

}  // namespace

Bound bound_sums(const SumProblem& problem, Choice& choice, Goal goal, Run& run) {
    const Cloud& cloud = problem.cloud;
    if (choice.cost == 0) return {};
    const bool small = cloud.clients() <= most_clients && cloud.atoms() <= most_atoms &&
                       cloud.clients() * problem.k <= (1 << 22);
    if (problem.candidates) {
        const size_t sites = problem.candidates->size();
        const bool narrow = cloud.clients() * sites <= (1 << 24);
        if (cloud.metric() == Metric::given || ((small || narrow) && can_price(cloud, sites)))
            return bound_among(problem, choice, goal, run);
    }
    // What holds for free centers holds for any candidates.
    Choice free{Sites::anywhere(choice.centers.places), choice.cost};
    const SumProblem relaxed{cloud, nullptr, problem.k, problem.squarings};
    Bound bound{solve_on_line(relaxed, free, 4 * budget_for(goal), run).value_or(0.0)};
    const auto open = [&] { return !goal.met(free.cost, bound.value * (1 + 1e-7)); };
    if (problem.k == 1 && !small)
        bound.raise(solve_by_subsets(relaxed, free, 0, run).value_or(0.0));
    if (problem.squarings && !cloud.holes()) bound.raise(spectral_bound(cloud, problem.k, run));
    if (open() && small) {
        const Bound anywhere = bound_anywhere(relaxed, free, goal, run);
        bound = {std::max(bound.value, anywhere.value), anywhere.out_of_budget};
    } else if (open() && !cloud.holes()) {
        bound.raise(bound_by_snapping(problem, choice, goal, run));
    }
    if (open() && cloud.holes() && cloud.metric() != Metric::haversine)
        bound.raise(bound_by_columns(problem, 4 * budget_for(goal), run));
    if (open() && cloud.holes())
        bound.raise(bound_by_complete_atoms(problem, choice, goal, bound.value, run));
    if (!problem.candidates) choice.improve(std::move(free));
    return bound;
}

}  // namespace usc::centers
