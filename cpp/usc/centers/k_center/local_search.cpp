#include "usc/centers/k_center/local_search.hpp"

#include <algorithm>
#include <cfloat>
#include <numeric>

#include "usc/centers/k_center/swaps.hpp"
#include "usc/centers/solvers/covering.hpp"
#include "usc/centers/solvers/refinement.hpp"
#include "usc/centers/solvers/swap_search.hpp"

#include "usc/support/parallel.hpp"

namespace usc::centers {
namespace {

constexpr size_t most_rounds = 30;

// The maximum depends on a few atoms, so most moves leave it flat. Sums of steeply rising costs
// stand in for it and propose solutions, which descents on the exact cost then finish.
class MaxSearch {
  public:
    MaxSearch(const MaxProblem& problem, double budget, Random& random, Run& run)
        : cloud_(problem.cloud),
          candidates_(problem.candidates),
          k_(problem.k),
          fixed_(problem.fixed),
          pinned_(fixed_.size()),
          budget_(budget),
          random_(random),
          run_(run),
          objective_(cloud_, pinned_, run) {
        if (candidates_ && cloud_.metric() != Metric::given)
            finder_.emplace(cloud_.geometry(), *candidates_);
    }

    Choice solve(const Sites& seed) {
        run_.plan(4);
        add_starts(seed);
        if (best().cost == 0) return best();
        choose_pool();
        run_.advance();
        const Column& weights = cloud_.weights();
        const bool certain =
            std::all_of(weights.begin(), weights.end(), [](double p) { return p == 0 || p == 1; });
        if (certain && candidates_) {
            explore_shapes({{1}, {3}}, 0.02);
            cover({1}, 0.6);
        } else {
            explore_shapes({{0}, {1}, {2}, {3}}, candidates_ ? 0.2 : 0.08);
            run_.advance();
            cover({0.15, 0.4, 0.07, 0.25, 0.55, 0.1, 0.2, 0.32}, 0.2);
            explore_shapes({{0, 0.6}, {1, 0.5}, {1, 0.7}, {0, 0.85}}, candidates_ ? 0.3 : 0.08);
        }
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

    // Adds the choices that `search(task, random)` returns.
    template <class Search>
    void in_parallel(size_t tasks, Search search) {
        const std::uint64_t seed = random_.bits();
        std::vector<Choice> results(tasks);
        parallel_for(run_, tasks, [&](size_t task, size_t) {
            Random random(seed, task);
            results[task] = search(task, random);
        });
        for (Choice& result : results) add(std::move(result));
    }

    void add_near(const Sites& places) {
        add(objective_.evaluate(with_fixed(
            cloud_.geometry(), finder_ ? finder_->snap(places.places, run_) : places, fixed_)));
    }

    void add_starts(const Sites& seed) {
        if (cloud_.metric() == Metric::given) {
            add_near(candidates_->pick(random_.subset(candidates_->size(), k_)));
        } else {
            add_near(farthest_first(cloud_, k_, random_, run_));
            add_near(mean_centers(cloud_, k_, random_, run_));
        }
        if (seed.size() > 0) add(objective_.evaluate(best().centers.starting_with(seed)));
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
            pool_ = atom_sites(cloud_, random_.subset(cloud_.atoms(), size), best().centers.places);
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

    // The distance at which the expected maximum is usually decided. Notes if few atoms decide it.
    double typical_distance() {
        ExpectedMax expected(cloud_, 1e-3);
        const double cost = expected(objective_.reach_of(best()).distances);
        double chance = 0;
        for (const auto& term : expected.terms()) chance += term.chance;
        short_tail_ = expected.terms().size() <= 120;
        return chance > 0 ? cost / chance : 1.0;
    }

    // The shapes' slacks are in units of the typical distance.
    void explore_shapes(std::vector<Shape> shapes, double share) {
        const double typical = std::max(typical_distance(), DBL_MIN);
        const std::vector<size_t> start = rows_of(best().centers);
        in_parallel(shapes.size(), [&](size_t task, Random& random) {
            const Shape shape{shapes[task].squarings, shapes[task].slack * typical, 0.99 / typical};
            return explore(shape, start, share * budget_ / static_cast<double>(shapes.size()),
                           random);
        });
    }

    Choice explore(Shape shape, std::vector<size_t> leader, double budget, Random& random) const {
        MaxObjective objective(cloud_, pinned_, run_);
        CostTable table(cloud_, pool_.places, shape);
        table.keep(run_);
        Choice best;
        for (size_t round = 0; round == 0 || (budget > 0 && round < (k_ > 1 ? most_rounds : 1));
             ++round) {
            SwapSearch trial(table, leader, run_, pinned_);
            if (round > 0) trial.shake(random);
            trial.descend(run_, 4 * table.sites());
            std::vector<size_t> open = trial.open();
            // Free centers will be refined in any case, and with a long tail the stand-ins are
            // close.
            double exact_budget = candidates_ && short_tail_ ? budget / 2 : 0;
            budget -= exact_budget + static_cast<double>(3 * table.sites() * table.column_work() +
                                                         objective.work());
            if (best.improve(swap_exactly(cloud_, pool_, open, objective, exact_budget, run_)))
                leader = std::move(open);
            budget += exact_budget;
        }
        return best;
    }

    // The classical problem on the atoms that are at least this likely, if they hold most of the
    // mass. Which unlikely outliers to give up on is the hardest choice, so several are tried.
    void cover(std::vector<double> thresholds, double share) {
        const Column& weights = cloud_.weights();
        const auto mass_from = [&](double least) {
            return std::accumulate(weights.begin(), weights.end(), 0.0, [&](double sum, double p) {
                return p >= least ? sum + p : sum;
            });
        };
        std::vector<double> masses, useful;
        const size_t most = steps_within(share * budget_, 100 * pool_.size() * cloud_.clients(), 2,
                                         thresholds.size());
        for (const double least : thresholds) {
            const double mass = mass_from(least);
            if (mass < mass_from(0) / 2 || std::count(masses.begin(), masses.end(), mass) ||
                useful.size() == most)
                continue;
            masses.push_back(mass);
            useful.push_back(least);
        }
        const std::vector<size_t> start = rows_of(best().centers);
        in_parallel(useful.size(), [&](size_t task, Random& random) {
            CostTable table = farthest_likely(cloud_, pool_.places, useful[task]);
            double budget = share * budget_ / static_cast<double>(useful.size());
            std::vector<size_t> open =
                shrink_radius(table.keep(run_), start, pinned_, budget, 1, random, run_);
            MaxObjective objective(cloud_, pinned_, run_);
            return swap_exactly(cloud_, pool_, open, objective, budget /= 4, run_);
        });
    }

    // Short descents from many starts, then from the best with one center moved, then a long one.
    void refine_anywhere() {
        const size_t brief = 80, most = k_ > 1 ? 10 + 4 * k_ : 1;
        const std::vector<Choice> starts = found_;
        std::vector<double> spent(2);
        size_t pairs = 0, used = 0;
        for (; pairs < most && spent[0] + spent[1] < 0.5 * budget_ && best().cost > 0; ++pairs) {
            const bool fresh = spent[0] + spent[1] < 0.25 * budget_ && used + 1 < starts.size();
            const Choice pair[] = {fresh   ? starts[used++]
                                   : pairs ? moved(1)
                                           : best(),
                                   fresh ? starts[used++] : moved(2)};
            in_parallel(2, [&](size_t task, Random&) {
                MaxObjective objective(cloud_, pinned_, run_);
                Choice refined = objective.refine(pair[task], brief, 1e-4);
                spent[task] += objective.refining_work();
                return refined;
            });
        }
        Choice choice = best();
        objective_.relabel(choice, 40);
        const auto work_each =
            static_cast<size_t>(spent[0] + spent[1]) / (2 * brief * std::max<size_t>(pairs, 1));
        add(objective_.refine(std::move(choice), steps_within(0.1 * budget_, work_each, 60, 1500),
                              1e-9));
    }

    // One of the best choices, with some centers moved to atoms that are far out.
    Choice moved(size_t count) {
        const Choice& from = found_[random_.below(std::min<size_t>(found_.size(), count * count))];
        Column costs = objective_.reach_of(from).distances;
        const double farthest = std::max(*std::max_element(costs.begin(), costs.end()), DBL_MIN);
        site_kernels().shape(costs.data(), cloud_.weights().data(), costs.size(), 0, 1 / farthest,
                             2);
        const Sites far =
            atom_sites(cloud_, draw_weighted(costs.data(), cloud_.atoms(), count, random_),
                       from.centers.places);
        Sites centers = from.centers;
        for (size_t c = 0; c < count; ++c)
            centers.replace(pinned_ + random_.below(k_ - pinned_), far, c);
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
    const Sites& fixed_;
    size_t pinned_;
    double budget_;
    Random& random_;
    Run& run_;
    MaxObjective objective_;
    std::optional<SiteFinder> finder_;
    Sites pool_;
    bool short_tail_ = false;
    std::vector<Choice> found_;  // Cheapest first.
};

}  // namespace

Choice search_locally(const MaxProblem& problem, const Sites& seed, double budget, Random& random,
                      Run& run) {
    return MaxSearch(problem, budget, random, run).solve(seed);
}

}  // namespace usc::centers
