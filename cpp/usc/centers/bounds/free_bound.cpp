#include "usc/centers/bounds/free_bound.hpp"

#include <numeric>

#include "usc/centers/bounds/balls.hpp"
#include "usc/centers/solvers/lagrangian.hpp"
#include "usc/centers/solvers/refinement.hpp"
#include "usc/centers/solvers/swap_search.hpp"
#include "usc/support/linear_algebra.hpp"
#include "usc/support/parallel.hpp"

namespace usc::centers {
namespace {

// The surplus at the middle of a box, and a limit for all of the box.
struct Probe {
    double surplus = 0, limit = 0;
};

class SurplusSearch {
  public:
    SurplusSearch(const SumProblem& problem, const Column& masses, const Column& prices)
        : cloud_(problem.cloud), squarings_(problem.squarings), masses_(masses), prices_(prices) {}

    // A limit on the surplus anywhere. Boxes are halved until theirs is near `level`, which the
    // pool reaches, or near the surplus at their middle. Places above the level are `found`.
    double run(double level, double tolerance, size_t most_boxes, Run& run) {
        std::vector<Box> boxes{cloud_.bounds()};
        std::vector<Column> scratch(run.threads());
        double limit = level, best = level;
        while (!boxes.empty()) {
            Matrix middles(boxes.size(), cloud_.dimensions());
            std::vector<Probe> probes(boxes.size());
            const double margin = std::max(tolerance, 0.25 * (best - level));
            parallel_blocks(run, boxes.size(), block_size(cloud_.site_work() / 4),
                            [&](size_t begin, size_t end, size_t worker) {
                                for (size_t b = begin; b < end; ++b)
                                    probes[b] = probe(boxes[b], level + margin, middles.row(b),
                                                      scratch[worker]);
                            });
            boxes_tried += boxes.size() + 50;
            std::vector<Box> parts;
            std::vector<size_t> high;
            const bool may_split = boxes_tried + 2 * boxes.size() <= most_boxes;
            for (size_t b = 0; b < boxes.size(); ++b) {
                const auto [surplus, box_limit] = probes[b];
                if (surplus > level) high.push_back(b), surpluses.push_back(surplus);
                best = std::max(best, surplus);
                if (may_split && box_limit > std::max(level, surplus) + margin) {
                    auto [first, second] = halves(boxes[b]);
                    parts.push_back(std::move(first));
                    parts.push_back(std::move(second));
                } else {
                    limit = std::max(limit, box_limit);
                }
            }
            exhausted |= !may_split;
            found.append(Sites::anywhere(std::move(middles)).pick(high));
            boxes = std::move(parts);
        }
        return limit;
    }

    Sites found;
    std::vector<double> surpluses;
    size_t boxes_tried = 0;
    bool exhausted = false;

  private:
    double surplus_at(const double* site, double slack, Column& costs) const {
        costs.resize(prices_.size());
        cloud_.costs(site, {squarings_, slack}, 0, cloud_.clients(), costs.data());
        return site_kernels().surplus(prices_.data(), costs.data(), costs.size());
    }

    Probe probe(const Box& box, double low_enough, double* middle, Column& costs) const {
        const double radius = enclosing_ball(cloud_.metric(), box, middle);
        if (radius < 0) return {};
        const double limit = surplus_at(middle, radius, costs);
        if (limit <= low_enough) return {0, limit};
        const double surplus = surplus_at(middle, 0, costs);

        return {surplus, std::min(limit, surplus + tangent_rise(box, radius, middle, costs))};
    }

    // Costs are convex, so they lie above their tangents at the middle. The slopes of the clients
    // that the middle serves nearly cancel at a peak, which makes this limit far the tighter there.
    double tangent_rise(const Box& box, double radius, const double* middle,
                        const Column& costs) const {
        std::vector<double> slope(cloud_.dimensions());
        const bool sphere = cloud_.metric() == Metric::haversine;
        double rise = 0;
        for (size_t i = 0; i < cloud_.clients(); ++i) {
            const double gap = std::abs(prices_[i] - costs[i]), reach = radius * masses_[i];
            // How far the tangent of a client near its price can cross it.
            if (!squarings_) {
                rise += std::max(0.0, reach - gap);
            } else if (!(4 * reach * radius * costs[i] < gap * gap)) {
                rise +=
                    std::max(0.0, 2 * radius * std::sqrt(masses_[i]) * std::sqrt(costs[i]) - gap);
            }
            if (!(costs[i] < prices_[i])) continue;
            for (size_t atom = cloud_.begin(i); atom < cloud_.end(i); ++atom) {
                const double weight = cloud_.weights()[atom],
                             distance = cloud_.distance(atom, middle);
                // Beyond a quarter circle, distance on the sphere is not convex, nor is that from a
                // parallel.
                if (sphere && (distance + radius > 1.5 || !cloud_.complete(atom))) {
                    rise += weight * radius;
                } else if (distance > 0)
                    cloud_.add_gradient(atom, middle, distance,
                                        squarings_ ? 2 * distance * weight : weight, slope.data());
            }
        }
        if (sphere) return rise + radius * std::hypot(slope[0], slope[1], slope[2]);
        for (size_t j = 0; j < slope.size(); ++j)
            rise += std::abs(slope[j]) * (box.high[j] - box.low[j]) / 2;
        return rise;
    }

    const Cloud& cloud_;
    unsigned squarings_;
    const Column &masses_, &prices_;
};

// The best of the found places near each of the pool's sites, so that they are spread out.
Sites spread_out(const SurplusSearch& search, Geometry geometry, const Sites& pool, Run& run) {
    if (search.found.size() == 0) return {};
    const Labels nearest =
        reach(Cloud(geometry, search.found.places.view(), nullptr), pool.places, nullptr, run)
            .labels;
    std::vector<size_t> best(pool.size(), Sites::unlisted);
    for (size_t f = 0; f < nearest.size(); ++f) {
        size_t& leader = best[static_cast<size_t>(nearest[f])];
        if (leader == Sites::unlisted || search.surpluses[f] > search.surpluses[leader]) leader = f;
    }
    best.erase(std::remove(best.begin(), best.end(), Sites::unlisted), best.end());
    return search.found.pick(best);
}

}  // namespace

Bound bound_by_boxes(const SumProblem& problem, Choice& choice, Goal goal, double budget,
                     Run& run) {
    const Cloud& cloud = problem.cloud;
    const size_t k = problem.k, pool_size = 200 + 12 * k, box_work = 4 * cloud.site_work() + 3000;
    const Column masses = cloud.client_masses();
    const auto centers = static_cast<double>(k);
    Random random(run.seed(), 4);
    Sites pool =
        atom_sites(cloud, random.subset(cloud.atoms(), 2 * pool_size), choice.centers.places);
    PriceAscent ascent(assign(cloud, choice.centers.places, problem.shape(), run).costs, masses);
    double bound = 0;
    for (size_t round = 0; round < 60 && budget > 0 && !goal.met(choice.cost, bound); ++round) {
        // Twice, as the bound lets a place be opened more than once.
        for (size_t copy = 0; copy < 2; ++copy) pool.append(choice.centers);
        CostTable table(cloud, pool.places, problem.shape());
        ascent.quicken();
        LagrangianBound lagrangian(table.keep(run), k, std::move(ascent), run);
        const double enough = (choice.cost + goal.needed_bound(choice.cost)) / 2;
        for (size_t stage = 0; stage < (round ? 3 : 6); ++stage) {
            lagrangian.raise(choice.cost, enough, run);
            budget -= static_cast<double>(lagrangian.stage_work());
        }
        ascent = lagrangian.ascent();
        SwapSearch swaps(table, lagrangian.favourites(), run);
        swaps.descend(run);
        choice.improve(
            alternate(cloud, pool.pick(swaps.open()).places, problem.squarings, 1e-7, 30, run));

        const std::vector<size_t> ranked =
            smallest(lagrangian.deficits().data(), pool.size(), pool_size);
        const double level = -lagrangian.deficits()[ranked[0]];
        const double gap = choice.cost - bound_from(ascent.prices(), centers * level);
        const double tolerance =
            0.2 * std::max(gap, choice.cost - goal.needed_bound(choice.cost)) / centers;
        SurplusSearch search(problem, masses, ascent.prices());
        const double limit =
            search.run(level, tolerance, steps_within(budget / 2, box_work, 2000, 1 << 20), run);
        budget -= static_cast<double>(search.boxes_tried * box_work);
        bound = std::max(bound, bound_from(ascent.prices(), centers * limit));
        // The first prices are rough, and need far more boxes than later ones.
        if (search.exhausted && round >= (goal.insist ? 8 : 1)) return {bound, true};
        pool = pool.pick(ranked);
        pool.append(spread_out(search, cloud.geometry(), pool, run));
    }
    return {bound, budget <= 0};
}

double spectral_bound(const Cloud& cloud, size_t k, Run& run) {
    const size_t d = cloud.dimensions();
    if (k > d || d > 128 || cloud.atoms() * d * d > 2e9) return 0;
    Matrix mean = atom_sites(cloud, {0}).places, scatter(d, d);
    for (size_t step = 0; step < 2; ++step)
        settle(cloud, mean, Labels(cloud.objects(), 0), 1, 1, run);
    std::vector<double> gap(d);
    for (size_t atom = 0; atom < cloud.atoms(); ++atom) {
        if (atom % 256 == 0) run.checkpoint();
        for (size_t j = 0; j < d; ++j) gap[j] = cloud.at(atom, j) - mean(0, j);
        for (size_t a = 0; a < d; ++a) {
            const double factor = cloud.weights()[atom] * gap[a];
            for (size_t b = 0; b < d; ++b) scatter(a, b) += factor * gap[b];
        }
    }
    // The eigensystem squares its entries.
    double trace = 0;
    for (size_t j = 0; j < d; ++j) trace += scatter(j, j);
    if (!(trace > 0)) return 0;
    for (double& entry : scatter.values) entry /= trace;
    std::vector<double> values = symmetric_eigensystem(std::move(scatter)).values;
    std::sort(values.begin(), values.end());
    return trace * (std::accumulate(values.data(), values.data() + (d - k + 1), 0.0) -
                    1e-9 * static_cast<double>(d) * values.back());
}

}  // namespace usc::centers
