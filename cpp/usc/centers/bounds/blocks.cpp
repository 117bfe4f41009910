#include "usc/centers/bounds/blocks.hpp"

#include "usc/centers/bounds/semidefinite.hpp"
#include "usc/support/step.hpp"
#include "usc/support/sum.hpp"

#include <tuple>

namespace usc::centers {
namespace {

// A block loses about the share k / size of the cost, and its work grows with the square of its
// size.
constexpr size_t semidefinite_block = 1024, atom_block = 2048, largest_block = 4 * atom_block,
                 fewest_per_center = 10;
// ADMM has most of its gain after a few dozen steps, and all of it after a few hundred.
constexpr size_t fewest_steps = 40, most_steps = 400;
// The objects that have mass, by cluster and then by cost: dealt in this order, every block gets
// its share of each.
std::vector<size_t> dealing_order(const SumProblem& problem, const Choice& choice, Run& run) {
    const Assignment assignment =
        assign(problem.cloud, choice.centers.places, problem.shape(), run);
    std::vector<size_t> order;
    for (size_t i = 0; i < problem.cloud.objects(); ++i) {
        if (problem.cloud.mass(i) > 0) order.push_back(i);
    }
    std::sort(order.begin(), order.end(), [&](size_t a, size_t b) {
        return std::tie(assignment.labels[a], assignment.costs[a], a) <
               std::tie(assignment.labels[b], assignment.costs[b], b);
    });
    return order;
}

// The sum of `bound(block, run)` over the first `used` of `count` blocks.
template <class BoundOf>
double sum_over_blocks(const Cloud& cloud, const std::vector<size_t>& order, size_t count,
                       size_t used, Run& run, BoundOf bound) {
    run.plan(used);
    return (1 - 1e-12) * parallel_sum(run, used, 1, [&](size_t block) {
               std::vector<size_t> members;
               for (size_t at = block; at < order.size(); at += count) members.push_back(order[at]);
               Run step = step_of(run);
               const double value =
                   bound(cloud.subset(members, std::vector(members.size(), 1.0)), step);
               run.advance();
               return std::max(value, 0.0);
           });
}

}  // namespace

double semidefinite_by_blocks(const SumProblem& problem, const Choice& choice, double budget,
                              Run& run) {
    const size_t k = problem.k;
    if (k == 1 || k > most_semidefinite_centers || problem.cloud.grouped() || problem.cloud.wraps())
        return 0;
    const std::vector<size_t> order = dealing_order(problem, choice, run);
    if (order.empty()) return 0;
    // Smaller blocks are worth their loss if that leaves enough steps for all of them.
    size_t count = divide_up(order.size(), std::max(semidefinite_block, fewest_per_center * k));
    const auto work = [&] { return semidefinite_work(divide_up(order.size(), count), k); };
    while (static_cast<double>(3 * fewest_steps * count * work()) > budget &&
           order.size() / count > std::max(semidefinite_block / 3, fewest_per_center * k))
        count += 1 + count / 8;
    const size_t steps = steps_within(budget, count * work(), fewest_steps, most_steps);
    return sum_over_blocks(problem.cloud, order, count,
                           steps_within(3 * budget, steps * work(), 1, count), run,
                           [&](const Cloud& block, Run& step) {
                               return semidefinite_bound(block, choice.centers.places, steps, step);
                           });
}

double bound_through_atoms(const SumProblem& problem, const Choice& choice, double budget,
                           Run& run) {
    const Cloud& cloud = problem.cloud;
    // These hold on a torus too: unrolled around its center, each cluster costs what it did.
    const double factor =
        cloud.metric() == Metric::euclidean && !problem.squarings ? 1.4142135623730956 : 2.0;
    const std::vector<size_t> order = dealing_order(problem, choice, run);
    if (order.empty()) return 0;
    const bool whole = cloud.atoms() <= largest_block;
    const size_t atoms_each = divide_up(cloud.atoms(), cloud.objects());
    const size_t size = std::max(atom_block / atoms_each, fewest_per_center * problem.k),
                 count = whole ? 1 : divide_up(order.size(), size);
    if (!whole && size * atoms_each > largest_block) return 0;
    // A block's bound takes about ten looks at its table.
    const size_t work = 10 * size * atoms_each * (cloud.site_work() / count);
    return sum_over_blocks(
        cloud, order, count, steps_within(budget, work, 1, count), run,
        [&](const Cloud& block, Run& step) {
            if (block.clients() <= problem.k) return 0.0;
            const Sites atoms = Sites::listed(block.places(step));
            Choice start{SiteFinder(block.geometry(), atoms).snap(choice.centers.places, step)};
            start.cost = assign(block, start.centers.places, problem.shape(), step).total;
            return search_table({block, &atoms, problem.k, problem.squarings}, start,
                                {whole ? 1.002 : 1.02}, false, whole ? 5 : 1, step)
                       .value /
                   factor;
        });
}

}  // namespace usc::centers
