#include "usc/centers/max_search.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "usc/centers/covering.hpp"
#include "usc/centers/max_objective.hpp"
#include "usc/centers/swap_search.hpp"
#include "usc/centers/weighted_k_means.hpp"
#include "usc/support/parallel.hpp"

namespace usc::centers {
namespace {

constexpr double auto_budget = 3e9, single_budget = 3e8;

// A swap costs too much to price exactly against every site. So sums of steeply rising costs stand
// in for the maximum: they propose solutions and rank swaps, and the exact cost decides.
class MaxSearch {
  public:
    MaxSearch(const MaxProblem& problem, double budget, Random& random, Run& run)
        : cloud_(problem.cloud),
          candidates_(problem.candidates),
          k_(problem.k),
          budget_(budget),
          random_(random),
          run_(run),
          objective_(cloud_, run) {
        if (candidates_ && cloud_.metric() != Metric::given)
            finder_.emplace(cloud_.metric(), *candidates_);
    }

    Choice solve(const Sites& seed) {
        run_.plan(4);
        add_starts(seed);
        if (best().cost == 0) return best();
        choose_pool();
        run_.advance();
        explore_shapes({{0}, {1}, {2}, {3}, {4}}, 0.2);
        run_.advance();
        explore_shapes({{0, 0.5}, {0, 0.7}, {1, 0.5}, {1, 0.7}, {0, 0.85}},
                       candidates_ ? 0.35 : 0.15);
        if (nearly_certain()) cover();
        run_.advance();
        if (!candidates_) {
            refine_anywhere();
        } else if (pool_.size() < candidates_->size()) {
            refine_among_neighbours();
        }
        Choice choice = best();
        objective_.relabel(choice, 40);
        return choice;
    }

  private:
    const Choice& best() const { return found_.front(); }

    void add(Choice choice) {
        const auto place = std::find_if(found_.begin(), found_.end(), [&](const Choice& other) {
            return other.cost >= choice.cost;
        });
        if (place == found_.end() || place->cost != choice.cost)
            found_.insert(place, std::move(choice));
    }

    void add_near(Sites places) {
        add(objective_.evaluate(finder_ ? finder_->snap(places.places, run_) : std::move(places)));
    }

    void add_starts(const Sites& seed) {
        if (cloud_.metric() == Metric::given) {
            add(objective_.evaluate(candidates_->pick(random_.subset(candidates_->size(), k_))));
        } else {
            add_near(farthest_first(cloud_, k_, random_, run_));
            Matrix means = weighted_k_means(cloud_.places().view(), cloud_.weights().data(), k_,
                                            random_.bits(), run_)
                               .centers;
            for (size_t c = 0; c < k_; ++c) project(cloud_.metric(), means.row(c));
            add_near(Sites::anywhere(std::move(means)));
        }
        if (seed.size() == 0) return;
        Sites filled = best().centers;
        for (size_t c = 0; c < seed.size(); ++c) filled.replace(c, seed, c);
        add(objective_.evaluate(std::move(filled)));
    }

    void choose_pool() {
        const size_t work = cloud_.site_work() + 20 * cloud_.clients();
        const size_t size =
            std::max(4 * k_, steps_within(budget_ / (candidates_ ? 50 : 200), work, 100, 4000));
        if (finder_) {
            pool_ = size < candidates_->size()
                        ? finder_->sample(best().centers.places, size, random_, run_)
                        : *candidates_;
        } else if (candidates_) {
            pool_ = *candidates_;
        } else {
            pool_ = atom_sites(cloud_, random_.subset(cloud_.atoms(), size));
        }
    }

    // The pool's rows of these centers, which are added to it if need be.
    std::vector<size_t> rows_of(const Sites& centers) {
        if (candidates_ && pool_.numbers == candidates_->numbers) return centers.numbers;
        std::vector<size_t> rows = numbers_below(k_);
        for (size_t& row : rows) row += pool_.size();
        pool_.append(centers);
        return rows;
    }

    // The distance at which the expected maximum is usually decided.
    double typical_distance() {
        ExpectedMax expected(cloud_, 1e-3);
        const double cost = expected(objective_.reach_of(best()).distances);
        double chance = 0;
        for (const auto& term : expected.terms()) chance += term.chance;
        return chance > 0 ? cost / chance : 1.0;
    }

    // The shapes' slacks are in units of the typical distance.
    void explore_shapes(std::vector<Shape> shapes, double share) {
        const double typical = std::max(typical_distance(), 1e-150);
        const std::vector<size_t> start = rows_of(best().centers);
        const std::uint64_t seed = random_.bits();
        std::vector<Choice> results(shapes.size());
        parallel_for(run_, shapes.size(), [&](size_t task, size_t) {
            Random random(seed, task);
            const Shape shape{shapes[task].squarings, shapes[task].slack * typical, 0.99 / typical};
            results[task] =
                explore(shape, start, share * budget_ / static_cast<double>(shapes.size()), random);
        });
        for (Choice& result : results) add(std::move(result));
    }

    Choice explore(Shape shape, const std::vector<size_t>& start, double budget,
                   Random& random) const {
        MaxObjective objective(cloud_, run_);
        CostTable table(cloud_, pool_.places, shape);
        SwapSearch leader(table.keep(run_), start, run_);
        Choice best;
        const size_t descent_work = 5 * table.sites() * table.column_work();
        const size_t rounds = steps_within(budget * (candidates_ ? 0.6 : 1),
                                           descent_work + objective_.work(), 1, k_ > 1 ? 30 : 1);
        for (size_t round = 0; round < rounds; ++round) {
            SwapSearch trial = leader;
            if (round > 0) trial.shake(random);
            trial.descend(run_);
            if (best.improve(objective.evaluate(pool_.pick(trial.open()))))
                leader = std::move(trial);
        }
        if (candidates_) swap_exactly(leader, best, objective, 0.4 * budget);
        return best;
    }

    // Tries the swaps that the stand-in likes best against the exact cost.
    void swap_exactly(SwapSearch& search, Choice& best, MaxObjective& objective,
                      double budget) const {
        const CostTable& table = search.table();
        size_t trials = steps_within(budget, objective.work(), 10, 2000);
        std::vector<double> changes(table.sites() * k_);
        for (bool improved = true; improved && trials > 0 && best.cost > 0;) {
            table.for_each(run_, [&](size_t site, const double* column) {
                search.changes(column, &changes[site * k_]);
            });
            improved = false;
            for (const size_t move :
                 smallest(changes.data(), changes.size(), std::min(trials, 150 + k_))) {
                std::vector<size_t> open = search.open();
                if (std::exchange(open[move % k_], move / k_) == move / k_) continue;
                --trials;
                if (!best.improve(objective.evaluate(pool_.pick(open)))) continue;
                search.swap(move % k_, move / k_);
                improved = true;
            }
        }
    }

    bool nearly_certain() const {
        const Column& weights = cloud_.weights();
        return !cloud_.grouped() && std::all_of(weights.begin(), weights.end(),
                                                [](double p) { return p == 0 || p >= 0.5; });
    }

    void cover() {
        const std::vector<size_t> start = rows_of(best().centers);
        CostTable distances(
            cloud_.atoms(), pool_.size(), cloud_.site_work(), [&](size_t site, double* out) {
                cloud_.distances(pool_.places.row(site), 0, padded(cloud_.atoms()), out);
                for (size_t atom = 0; atom < padded(cloud_.atoms()); ++atom)
                    out[atom] = cloud_.weights()[atom] > 0 ? out[atom] : 0.0;
            });
        const double budget = budget_ * (candidates_ ? 0.7 : 0.1);
        add(objective_.evaluate(
            pool_.pick(shrink_radius(distances.keep(run_), start, budget, random_, run_))));
    }

    // Short descents from many starts, then from the best with one center moved, then a long one.
    void refine_anywhere() {
        const size_t brief = 80, most = std::max<size_t>(12, 4 * k_);
        const size_t work = cloud_.grouped() ? objective_.work() * 6 / (k_ + 3) : objective_.work();
        const size_t descents = steps_within(0.55 * budget_, brief * work, 2, most);
        std::vector<Choice> starts = found_;
        starts.resize(std::min(starts.size(), std::max<size_t>(2, descents / 2)));
        for (size_t done = 0; done < descents && best().cost > 0; done += starts.size()) {
            if (done > 0) starts = {moved_one(), moved_one()};
            parallel_for(run_, starts.size(), [&](size_t task, size_t) {
                starts[task] = MaxObjective(cloud_, run_).refine(starts[task], brief, 1e-4);
            });
            for (const Choice& choice : starts) add(choice);
        }
        Choice choice = best();
        objective_.relabel(choice, 40);
        add(objective_.refine(std::move(choice), steps_within(0.15 * budget_, work, 100, 1500),
                              1e-9));
    }

    Choice moved_one() {
        Sites centers = best().centers;
        Column costs = objective_.reach_of(best()).distances;
        site_kernels().shape(costs.data(), cloud_.weights().data(), costs.size(), 0, 1, 1);
        centers.replace(random_.below(k_),
                        atom_sites(cloud_, draw_weighted(costs.data(), cloud_.atoms(), 1, random_)),
                        0);
        return objective_.evaluate(std::move(centers));
    }

    // The pool was a sample. The candidates that matter are near where free centers would go.
    void refine_among_neighbours() {
        const Choice free = objective_.refine(
            best(), steps_within(0.1 * budget_, objective_.work(), 40, 200), 1e-4);
        pool_ = finder_->around(free.centers.places, 12, run_);
        add_near(free.centers);
        explore_shapes({{2}, {1, 0.6}}, 0.15);
    }

    const Cloud& cloud_;
    const Sites* candidates_;
    size_t k_;
    double budget_;
    Random& random_;
    Run& run_;
    MaxObjective objective_;
    std::optional<SiteFinder> finder_;
    Sites pool_;
    std::vector<Choice> found_;  // Cheapest first.
};

// The objects in `exact` as they are, and a sample of the rest that stands for all of those.
Cloud working_cloud(const Cloud& cloud, const std::vector<char>& exact, size_t size,
                    Random& random) {
    double rest = 0;
    for (size_t i = 0; i < cloud.objects(); ++i) rest += exact[i] ? 0.0 : cloud.mass(i);
    std::vector<size_t> chosen;
    std::vector<double> factors;
    for (size_t i = 0; i < cloud.objects(); ++i) {
        const double mass = cloud.mass(i);
        const double chance = exact[i]   ? 1.0
                              : mass > 0 ? std::min(1.0, mass / rest * static_cast<double>(size))
                                         : 0.0;
        if (!(random.uniform() < chance)) continue;
        chosen.push_back(i);
        factors.push_back(chance < 1 && mass < 1 ? -std::expm1(std::log1p(-mass) / chance) / mass
                                                 : 1.0);
    }
    return cloud.subset(chosen, factors);
}

// Solves on a working set, adds the objects that the answer leaves farthest out, and repeats.
Choice search_large(const MaxProblem& problem, size_t size, double budget, const Sites& seed,
                    Random& random, Run& run) {
    constexpr size_t rounds = 8;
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
            far = SiteFinder(cloud.metric(), *problem.candidates).snap(far.places, run);
        best = objective.evaluate(std::move(far));
        mark_farthest(objective.reach_of(best).distances);
    }
    for (size_t round = 0; round < rounds && best.cost > 0; ++round) {
        const Cloud working = working_cloud(cloud, exact, size / 2, random);
        if (round < rounds / 2 || problem.candidates) {
            latest = MaxSearch({working, problem.candidates, problem.k}, budget / 3, random, run)
                         .solve(round ? best.centers : seed);
        } else {
            MaxObjective on_working(working, run);
            latest = on_working.refine(on_working.evaluate(latest.centers), 300, 1e-5);
        }
        latest = objective.evaluate(std::move(latest.centers));
        mark_farthest(objective.reach_of(latest).distances);
        best.improve(latest);
    }
    if (seed.size() > 0) {
        Sites filled = best.centers;
        for (size_t c = 0; c < seed.size(); ++c) filled.replace(c, seed, c);
        best.improve(objective.evaluate(std::move(filled)));
    }
    return best;
}

}  // namespace

std::vector<size_t> farthest_objects(const Cloud& cloud, const Column& distances, size_t count) {
    std::vector<double> nearness(cloud.objects());
    for (size_t i = 0; i < cloud.objects(); ++i) {
        for (size_t atom = cloud.begin(i); atom < cloud.end(i); ++atom) {
            if (cloud.weights()[atom] > 0) nearness[i] = std::min(nearness[i], -distances[atom]);
        }
    }
    return smallest(nearness.data(), nearness.size(), count);
}

std::optional<Choice> enumerate_max(const MaxProblem& problem, Run& run) {
    const Cloud& cloud = problem.cloud;
    if (!problem.candidates || (cloud.grouped() && problem.k > 1)) return std::nullopt;
    const size_t sites = problem.candidates->size(), k = problem.k;
    auto work = static_cast<double>(k * cloud.site_work() + 300 * cloud.atoms() + 3000);
    for (size_t c = 0; c < std::min(k, sites - k); ++c)
        work *= static_cast<double>(sites - c) / static_cast<double>(c + 1);
    if (work > single_budget) return std::nullopt;
    ExpectedMax expected(cloud);
    Choice best;
    for (std::vector<size_t> open = numbers_below(k);;) {
        Sites centers = problem.candidates->pick(open);
        const double cost = expected(reach(cloud, centers.places, nullptr, run).distances);
        best.improve({std::move(centers), cost, Labels(cloud.grouped() ? cloud.objects() : 0)});
        size_t slot = k;
        while (slot > 0 && open[slot - 1] == sites - k + slot - 1) --slot;
        if (slot == 0) return best;
        std::iota(&open[slot - 1], open.data() + k, open[slot - 1] + 1);
    }
}

Choice search_max(const MaxProblem& problem, size_t starts, const Sites& seed, Run& run) {
    if (auto exact = enumerate_max(problem, run)) return std::move(*exact);
    const Cloud& cloud = problem.cloud;
    const size_t atoms_each = divide_up(cloud.atoms(), cloud.objects());
    const size_t size = std::max(8 * problem.k, std::clamp<size_t>(20000 / atoms_each, 200, 2000));
    const double budget = starts ? single_budget : auto_budget;
    Random random(run.seed(), 2);
    Choice best;
    for (size_t start = 0; start < std::max<size_t>(starts, 1); ++start) {
        best.improve(cloud.objects() > 2 * size
                         ? search_large(problem, size, budget, seed, random, run)
                         : MaxSearch(problem, budget, random, run).solve(seed));
    }
    return best;
}

}  // namespace usc::centers
