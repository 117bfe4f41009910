#include "usc/centers/bounds/free_bound.hpp"

#include <memory>
#include <numeric>

#include "usc/centers/bounds/balls.hpp"
#include "usc/centers/solvers/lagrangian.hpp"
#include "usc/centers/solvers/refinement.hpp"
#include "usc/centers/solvers/swap_search.hpp"
#include "usc/support/linear_algebra.hpp"
#include "usc/support/parallel.hpp"

namespace usc::centers {
namespace {

// The clients that can add to the surplus in a part of space. With many centers they are few.
class Neighbourhood {
  public:
    // The surplus at the middle of a box, and a limit for all of the box.
    struct Probe {
        double surplus = 0, limit = 0;
        std::shared_ptr<const Neighbourhood>
            narrower;  // Set if it was asked for, and is much smaller.
    };

    Neighbourhood(Cloud cloud, unsigned squarings, Column prices)
        : cloud_(std::move(cloud)),
          squarings_(squarings),
          masses_(cloud_.client_masses()),
          prices_(std::move(prices)) {}

    size_t atoms() const { return cloud_.atoms(); }
    size_t probe_work() const { return 4 * cloud_.site_work() + 3000; }

    Probe probe(const Box& box, double low_enough, bool narrow, double* middle,
                Column& costs) const {
        const double radius = enclosing_ball(cloud_.metric(), box, middle);
        if (radius < 0) return {};
        const double limit = surplus_at(middle, radius, costs);
        if (limit <= low_enough) return {0, limit, nullptr};
        auto narrower = narrow ? paying(costs) : nullptr;
        const double surplus = surplus_at(middle, 0, costs);
        return {surplus, std::min(limit, surplus + tangent_rise(box, radius, middle, costs)),
                std::move(narrower)};
    }

  private:
    double surplus_at(const double* site, double slack, Column& costs) const {
        costs.resize(prices_.size());
        cloud_.costs(site, {squarings_, slack}, 0, cloud_.clients(), costs.data());
        return site_kernels().surplus(prices_.data(), costs.data(), costs.size());
    }

    // The clients whose price exceeds these costs, if a copy of them would pay.
    std::shared_ptr<const Neighbourhood> paying(const Column& costs) const {
        if (cloud_.atoms() <= 2 * simd::site_tile) return nullptr;
        std::vector<size_t> kept;
        for (size_t i = 0; i < cloud_.clients(); ++i) {
            if (costs[i] < prices_[i]) kept.push_back(i);
        }
        if (kept.empty() || 3 * kept.size() > 2 * cloud_.clients()) return nullptr;
        Column prices(padded(kept.size()));
        for (size_t s = 0; s < kept.size(); ++s) prices[s] = prices_[kept[s]];
        return std::make_shared<Neighbourhood>(cloud_.subset(kept, std::vector(kept.size(), 1.0)),
                                               squarings_, std::move(prices));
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
                } else if (cloud_.wraps() && faces(atom, box, middle)) {
                    rise += weight * radius * (squarings_ ? 2 * distance : 1.0);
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

    // Whether the box holds a place half a turn from the atom, where distance has a ridge.
    bool faces(size_t atom, const Box& box, const double* middle) const {
        for (size_t j = 0; j < cloud_.dimensions(); ++j) {
            const double period = cloud_.period(j),
                         gap = shorter_way(cloud_.at(atom, j) - middle[j], period);
            if (period > 0 && 2 * std::abs(gap) + box.high[j] - box.low[j] >= period) return true;
        }
        return false;
    }

    Cloud cloud_;
    unsigned squarings_;
    Column masses_, prices_;
};

struct SurplusSearch {
    // A limit on the surplus anywhere. Boxes are halved until theirs is near `level`, which the
    // pool reaches, or near the surplus at their middle. Places above the level are `found`.
    double run(const SumProblem& problem, const Column& prices, double level, double tolerance,
               double budget, Run& run) {
        // The copies of one level of boxes hold at most this many atoms.
        constexpr size_t most_copied = 1 << 21, most_boxes = 1 << 18;
        const Cloud& cloud = problem.cloud;
        std::vector<Part> parts{
            {cloud.bounds(),
             std::make_shared<Neighbourhood>(cloud.unlimited(), problem.squarings, prices)}};
        std::vector<Column> scratch(run.threads());
        double limit = level, best = level;
        while (!parts.empty()) {
            size_t atoms = 0, level_work = 0;
            for (const Part& part : parts)
                atoms += part.near->atoms(), level_work += part.near->probe_work();
            Matrix middles(parts.size(), cloud.dimensions());
            std::vector<Neighbourhood::Probe> probes(parts.size());
            const double margin = std::max(tolerance, 0.25 * (best - level));
            parallel_blocks(run, parts.size(), block_size(level_work / parts.size() / 16),
                            [&](size_t begin, size_t end, size_t worker) {
                                for (size_t b = begin; b < end; ++b)
                                    probes[b] = parts[b].near->probe(
                                        parts[b].box, level + margin, atoms <= most_copied,
                                        middles.row(b), scratch[worker]);
                            });
            work += static_cast<double>(level_work);
            std::vector<Part> next;
            std::vector<size_t> high;
            const bool may_split =
                work + 2 * static_cast<double>(level_work) <= budget && parts.size() <= most_boxes;
            for (size_t b = 0; b < parts.size(); ++b) {
                const auto& [surplus, box_limit, narrower] = probes[b];
                if (surplus > level) high.push_back(b), surpluses.push_back(surplus);
                best = std::max(best, surplus);
                if (may_split && box_limit > std::max(level, surplus) + margin) {
                    auto [first, second] = halves(parts[b].box);
                    for (Box* half : {&first, &second})
                        next.push_back({std::move(*half), narrower ? narrower : parts[b].near});
                } else {
                    limit = std::max(limit, box_limit);
                }
            }
            exhausted |= !may_split;
            found.append(Sites::anywhere(std::move(middles)).pick(high));
            parts = std::move(next);
        }
        return limit;
    }

    struct Part {
        Box box;
        std::shared_ptr<const Neighbourhood> near;
    };

    Sites found;
    std::vector<double> surpluses;
    double work = 0;
    bool exhausted = false;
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

// Climbs on all sites of a pool, and returns their surpluses, or none if the pool has too many
// entries. `centers` are the rows of a good choice.
std::vector<double> climb_on(CostTable& table, const std::vector<size_t>& centers,
                             PriceAscent& ascent, double target, double enough, Run& run) {
    // With this many centers a client's list is short enough to beat whole columns.
    constexpr size_t many_centers = 12, listed_centers = 4, most_entries = size_t{1} << 24;
    constexpr size_t steps = 300;
    std::vector<double> surpluses(table.sites());
    const auto climb = [&](const Surpluses& sites) {
        ascent.quicken();
        ascent.climb(sites, 0, centers.size(), target, enough, steps, run);
        sites.measure(ascent.prices(), surpluses.data(), run);
        return surpluses;
    };
    if (centers.size() < many_centers && table.keep(run, most_entries).kept()) {
        std::vector<const double*> columns;
        for (size_t site = 0; site < table.sites(); ++site)
            columns.push_back(table.kept_column(site));
        return climb(DenseSurpluses(columns, table.ceilings()));
    }
    const auto lists = SparseCosts::of(table, numbers_below(table.sites()),
                                       table.cheapest(centers, listed_centers, run), run);
    return lists ? climb(SparseSurpluses(*lists)) : std::vector<double>{};
}

// The positions of the `count` largest values.
std::vector<size_t> largest(std::vector<double> values, size_t count) {
    for (double& value : values) value = -value;
    return smallest(values.data(), values.size(), count);
}

}  // namespace

Bound bound_by_boxes(const SumProblem& problem, Choice& choice, Goal goal, double budget,
                     Run& run) {
    constexpr size_t most_rounds = 100, rounds_per_search = 4;
    const Cloud& cloud = problem.cloud;
    const size_t k = problem.k, pool_size = 200 + 16 * k;
    const auto centers = static_cast<double>(k);
    Random random(run.seed(), 4);
    // The sites with most surplus crowd together, and prices run away wherever the pool has none.
    // So some from all over the data always stay.
    const Sites anchors =
        atom_sites(cloud, random.subset(cloud.atoms(), pool_size), choice.centers.places);
    Sites pool = anchors;
    PriceAscent ascent(assign(cloud, choice.centers.places, problem.shape(), run).costs,
                       cloud.client_masses());
    double bound = 0;
    // A search that is cut short proves nothing.
    const double least_search = budget / 8;
    for (size_t round = 0; round < most_rounds && budget > 0 && !goal.met(choice.cost, bound);
         ++round) {
        std::vector<size_t> chosen = numbers_below(k);
        for (size_t& row : chosen) row += pool.size();
        // Twice, as the bound lets a place be opened more than once.
        for (size_t copy = 0; copy < 2; ++copy) pool.append(choice.centers);
        CostTable table(cloud, pool.places, problem.shape());
        const double enough = (choice.cost + goal.needed_bound(choice.cost)) / 2;
        const std::vector<double> surpluses =
            climb_on(table, chosen, ascent, choice.cost, enough, run);
        if (surpluses.empty()) break;
        budget -= ascent.work() + static_cast<double>(2 * table.sites() * table.column_work());
        if (round % rounds_per_search == 0) {
            SwapSearch swaps(table, largest(ascent.usage(), k), run);
            swaps.descend(run, 2 * table.sites());
            choice.improve(
                alternate(cloud, pool.pick(swaps.open()).places, problem.squarings, 1e-7, 30, run));
        }
        std::vector<size_t> ranked = largest(surpluses, 2 * pool_size);
        const double level = surpluses[ranked[k - 1]];
        const double gap = choice.cost - bound_from(ascent.prices(), centers * level);
        const double tolerance =
            0.2 * std::max(gap, choice.cost - goal.needed_bound(choice.cost)) / centers;
        SurplusSearch search;
        const double limit = search.run(problem, ascent.prices(), level, tolerance,
                                        std::max(budget / 2, least_search), run);
        budget -= search.work;
        bound = std::max(bound, bound_from(ascent.prices(), centers * limit));
        // The first prices are rough, and need far more boxes than later ones.
        if (search.exhausted && round >= (goal.insist ? 8 : 1)) return {bound, true};
        const std::vector<size_t> first = numbers_below(anchors.size());
        ranked.insert(ranked.end(), first.begin(), first.end());
        pool = pool.pick(distinct(std::move(ranked)));
        pool.append(spread_out(search, cloud.geometry(), pool, run));
    }
    return {bound, budget <= 0};
}

double spectral_bound(const Cloud& cloud, size_t k, Run& run) {
    const size_t d = cloud.dimensions();
    if (cloud.wraps() || k > d || d > 128 || cloud.atoms() * d * d > 2e9) return 0;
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
