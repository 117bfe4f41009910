#include "usc/centers/bounds/sum_bound.hpp"

#include <algorithm>

#include "usc/centers/bounds/balls.hpp"
#include "usc/centers/bounds/blocks.hpp"
#include "usc/centers/bounds/chords.hpp"
#include "usc/centers/bounds/free_bound.hpp"
#include "usc/centers/cost/cost_table.hpp"
#include "usc/centers/k_median/exact.hpp"
#include "usc/centers/solvers/refinement.hpp"

namespace usc::centers {
namespace {

constexpr double certify_budget = 1e10, insist_budget = 1e11;
constexpr size_t most_clients = 1 << 15, most_atoms = 1 << 18, snapped_atoms = 1 << 13,
                 most_box_dimensions = 6;

// The bounds by blocks get a few seconds.
constexpr double blocks_factor = 3;
// Within this ratio, the search by boxes is unlikely to do better in more than a few dimensions.
constexpr double close_ratio = 1.1;
constexpr size_t few_dimensions = 3, small_cloud = 500;

double budget_for(Goal goal) { return goal.insist ? insist_budget : certify_budget; }

// A norm is convex, so an object costs at least what its mean does. And two of its atoms together
// cost at least their distance from each other.
double bound_by_moments(const SumProblem& problem, const Choice& choice, Goal goal, Run& run) {
    const Cloud& cloud = problem.cloud;
    double spread = 0;
    std::vector<double> place(cloud.dimensions());
    for (size_t i = 0; i < cloud.objects(); ++i) {
        if (i % 1024 == 0) run.checkpoint();
        // Samples of symmetric pdfs have their mirror images half an object further on.
        const size_t half = (cloud.end(i) - cloud.begin(i)) / 2;
        for (size_t atom = cloud.begin(i); atom < cloud.begin(i) + half; ++atom) {
            cloud.get(atom + half, place.data());
            spread += std::min(cloud.weights()[atom], cloud.weights()[atom + half]) *
                      cloud.distance(atom, place.data());
        }
    }
    if (cloud.metric() == Metric::haversine || cloud.wraps()) return spread * (1 - 1e-9);
    const Cloud means(cloud.geometry(), object_means(cloud, run).view(),
                      cloud.client_masses().data());
    Choice start{choice.centers, assign(means, choice.centers.places, {}, run).total};
    const bool useful = start.cost > spread && means.atoms() > problem.k;
    return (1 - 1e-9) * std::max(spread, useful ? bound_sums({means, nullptr, problem.k, 0}, start,
                                                             {1.002, 0, goal.insist}, run)
                                                      .value
                                                : 0.0);
}

Bound bound_anywhere(const SumProblem& problem, Choice& choice, Goal goal, Run& run) {
    const Cloud& cloud = problem.cloud;
    const double budget = budget_for(goal);
    if (!goal.insist) goal.ratio = 1.001;
    Bound bound{solve_by_subsets(problem, choice, budget / 20, run).value_or(0.0)};
    const auto open = [&] { return !goal.met(choice.cost, bound.value); };
    const auto semidefinite = [&] {
        if (open() && problem.squarings && !cloud.holes())
            bound.raise(semidefinite_by_blocks(problem, choice, blocks_factor * budget, run));
    };
    const auto far = [&] { return bound.value * close_ratio < choice.cost; };
    const bool few = cloud.dimensions() <= few_dimensions;
    if (!few) semidefinite();
    if (open() && cloud.dimensions() <= most_box_dimensions &&
        (few || goal.insist || far() || cloud.atoms() <= small_cloud)) {
        // A search by boxes that is cut short proves nothing, so larger clouds get a larger budget.
        const double factor =
            std::clamp(static_cast<double>(cloud.site_work() + 400 * problem.k) / 2e4, 1.0, 5.0);
        const Bound boxes = bound_by_boxes(problem, choice, goal, factor * budget, run);
        bound = {std::max(bound.value, boxes.value), boxes.out_of_budget};
    }
    if (open() && problem.k > 1)
        bound.raise(solve_by_subsets(problem, choice, budget, run).value_or(0.0));
    if (few && far()) semidefinite();
    // That bound is at most half of a k-means cost.
    const double reachable = (problem.squarings ? 0.5 : 0.75) * choice.cost;
    if (open() && bound.value < reachable && !cloud.holes())
        bound.raise(bound_through_atoms(problem, choice, blocks_factor * budget, run));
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
    // A move that takes half of the cost leaves less than the bounds by blocks do.
    if (moved >= choice.cost / 2 || masses.size() * problem.k > (1 << 22)) return 0;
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
        if (values.empty() || cloud.period(j) > 0) continue;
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

bool can_search_table(const SumProblem& problem) {
    if (!problem.candidates) return false;
    const Cloud& cloud = problem.cloud;
    const size_t sites = problem.candidates->size();
    const bool fits = cloud.clients() * sites <= (1 << 24) ||
                      (cloud.clients() <= most_clients && can_swap(problem));
    return cloud.metric() == Metric::given || (fits && can_price(cloud, sites));
}

Bound bound_sums(const SumProblem& problem, Choice& choice, Goal goal, Run& run) {
    const Cloud& cloud = problem.cloud;
    if (choice.cost == 0) return {};
    if (can_search_table(problem)) return search_table(problem, choice, goal, true, 1, run);
    const bool small = cloud.clients() <= most_clients && cloud.atoms() <= most_atoms &&
                       cloud.clients() * problem.k <= (1 << 22);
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
        if (bound.value < choice.cost / 2) {
            const auto by_blocks =
                problem.squarings && !cloud.wraps() && problem.k <= most_semidefinite_centers
                    ? semidefinite_by_blocks
                    : bound_through_atoms;
            bound.raise(by_blocks(relaxed, free, blocks_factor * budget_for(goal), run));
        }
    }
    if (open() && cloud.wraps() && !cloud.wide() && bound.value * close_ratio < free.cost)
        bound.raise(bound_by_chords(relaxed, free, goal, run));
    if (open() && cloud.grouped() && !problem.squarings && !cloud.holes() &&
        bound.value * close_ratio < choice.cost)
        bound.raise(bound_by_moments(relaxed, free, goal, run));
    if (open() && cloud.holes() && cloud.metric() != Metric::haversine)
        bound.raise(bound_by_columns(problem, 4 * budget_for(goal), run));
    if (open() && cloud.holes())
        bound.raise(bound_by_complete_atoms(problem, choice, goal, bound.value, run));
    if (!problem.candidates) choice.improve(std::move(free));
    return bound;
}

}  // namespace usc::centers
