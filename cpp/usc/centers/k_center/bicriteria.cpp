#include <cfloat>
#include <numeric>

#include "usc/centers/bounds/max_bound.hpp"
#include "usc/centers/cost/expected_max.hpp"
#include "usc/centers/instance.hpp"
#include "usc/centers/k_center/ball_cover.hpp"
#include "usc/centers/k_center/guaranteed.hpp"

namespace usc::centers {
namespace {

constexpr double budget = 2e11, most_pick_work = 2e9;

// The greedy weighted set cover. At every radius, from the largest down, it adds centers until they
// leave no more hazard uncovered than the best k do. Then every tail, and so the cost, is within
// the ratio of neighbouring radii of the best. It stops sooner if the cost reaches `enough` or,
// once there are 2k centers, the `promised` one.
class GreedyCover {
  public:
    GreedyCover(const MaxProblem& problem, Choice& choice, double enough, double promised, Run& run)
        : cloud_(problem.cloud),
          sites_(*problem.candidates),
          k_(problem.k),
          choice_(choice),
          enough_(enough),
          promised_(promised),
          run_(run),
          random_(run.seed(), 6),
          expected_(cloud_),
          hazards_(cloud_.weights()),
          distances_(reach(cloud_, choice.centers.places, nullptr, run).distances) {
        for (double& hazard : hazards_) hazard = hazard_of(hazard);
        choice.cost = expected_(distances_);
    }

    // Whether it covered every radius, and did not stop at `enough` or at the end of the budget.
    bool complete(double ratio) {
        if (!may_go_on()) return false;
        const CostTable all = distance_table(cloud_, sites_.places);
        // Without the least distance, radii shrink until the arithmetic ends.
        const double least =
            affordable(cloud_) ? distance_range(all, hazards_, run_).first : DBL_MIN;
        double radius = *std::max_element(distances_.begin(), distances_.end());
        while (radius > 0) {
            radius = radius > least ? radius / ratio : 0.0;
            if (!cover(radius)) return false;
        }
        return true;
    }

  private:
    bool may_go_on() const {
        return choice_.cost > (choice_.centers.size() < 2 * k_ ? enough_ : promised_) &&
               spent_ < budget;
    }
    bool affordable(const Cloud& atoms) const {
        return cloud_.metric() == Metric::given ||
               static_cast<double>(atoms.site_work() * sites_.size()) <= most_pick_work;
    }

    bool cover(double radius) {
        while (may_go_on()) {
            run_.checkpoint();
            spent_ += static_cast<double>(10 * cloud_.site_work() + 3000);
            const Cloud bare = atoms_beyond(cloud_, hazards_, distances_, radius);
            const double left = std::accumulate(bare.weights().begin(), bare.weights().end(), 0.0);
            if (left <= unavoidable_) return true;
            if (!affordable(bare) && add_best(bare, shortlist(bare), radius) > 0) continue;
            if (static_cast<double>(bare.site_work() * sites_.size()) > budget - spent_)
                return false;
            // By submodularity no k sites cover more than the k best do, each on its own.
            const double coverable = add_best(bare, sites_, radius, left);
            if (coverable == 0 || left <= unavoidable_) return true;
        }
        return false;
    }

    // Adds the site that covers most, and returns what the best k cover. Given the hazard `left`,
    // the sites are all there are, so it also learns what is unavoidable, and adds none if that is
    // all.
    double add_best(const Cloud& bare, const Sites& sites, double radius, double left = 0) {
        const auto deficits =
            ball_deficits(distance_table(bare, sites.places), bare.weights(), radius, run_);
        spent_ += static_cast<double>((bare.site_work() + 300) * sites.size());
        const auto best = smallest(deficits.data(), deficits.size(), k_);
        double coverable = 0;
        for (const size_t site : best) coverable -= deficits[site];
        unavoidable_ =
            std::max(unavoidable_, left - coverable - (coverable > 0 ? 1e-12 * left : 0.0));
        if (coverable == 0) return 0;
        const Sites added = sites.pick({best[0]});
        const Column to_added = reach(cloud_, added.places, nullptr, run_).distances;
        for (size_t atom = 0; atom < cloud_.atoms(); ++atom)
            distances_[atom] = std::min(distances_[atom], to_added[atom]);
        choice_.centers.append(added);
        choice_.cost = expected_(distances_);
        return coverable;
    }

    // The sites nearest to some uncovered atoms.
    Sites shortlist(const Cloud& bare) {
        if (!finder_) finder_.emplace(cloud_.geometry(), sites_);
        constexpr size_t count = 24;
        spent_ += static_cast<double>(count * sites_.size() * (cloud_.dimensions() + 10));
        return finder_->around(
            atom_sites(bare, draw_weighted(bare.weights().data(), bare.atoms(), count, random_),
                       choice_.centers.places)
                .places,
            1, run_);
    }

    const Cloud& cloud_;
    const Sites& sites_;
    size_t k_;
    Choice& choice_;
    double enough_, promised_;
    Run& run_;
    Random random_;
    ExpectedMax expected_;
    Column hazards_, distances_;
    std::optional<SiteFinder> finder_;
    // The best k leave at least this hazard at the current radius, and so at all later ones.
    double unavoidable_ = 0;
    double spent_ = 0;
};

// Drops every center that the cost can do without and stay within `allowed`, the latest first.
void drop_spare_centers(const MaxProblem& problem, Choice& choice, double allowed, Run& run) {
    const Cloud& cloud = problem.cloud;
    const Matrix& places = choice.centers.places;
    Reach reached = reach(cloud, places, nullptr, run);
    ExpectedMax expected(cloud);
    std::vector<size_t> kept = numbers_below(places.rows);
    for (size_t c = places.rows; c-- > 0 && kept.size() > problem.k;) {
        Reach trial = reached;
        for (size_t atom = 0; atom < cloud.atoms(); ++atom) {
            if (atom % 4096 == 0) run.checkpoint();
            if (static_cast<size_t>(trial.labels[atom]) != c) continue;
            trial.distances[atom] = HUGE_VAL;
            for (const size_t other : kept) {
                const double distance =
                    other == c ? HUGE_VAL : cloud.distance(atom, places.row(other));
                if (distance < trial.distances[atom])
                    trial.distances[atom] = distance,
                    trial.labels[atom] = static_cast<std::int64_t>(other);
            }
        }
        const double cost = expected(trial.distances);
        if (cost > allowed) continue;
        kept.erase(std::find(kept.begin(), kept.end(), c));
        reached = std::move(trial), choice.cost = cost;
    }
    choice.centers = choice.centers.pick(kept);
}

// Centers that are placed together do the work of many that were added one by one. This bisects for
// the fewest that a quick search needs.
void use_fewer_centers(const MaxProblem& problem, Choice& choice, double allowed, Run& run) {
    drop_spare_centers(problem, choice, allowed, run);
    // The last tenth is not worth a search.
    for (size_t too_few = problem.k; choice.centers.size() > too_few + 1 + too_few / 10;) {
        const auto middle =
            static_cast<size_t>(std::sqrt(static_cast<double>(too_few * choice.centers.size())));
        const size_t count = std::max(too_few + 1, middle);
        Run step = step_of(run);
        Choice trial = search_max({problem.cloud, problem.candidates, count}, {1}, {}, step);
        trial.cost = ExpectedMax(problem.cloud)(
            reach(problem.cloud, trial.centers.places, nullptr, run).distances);
        if (trial.cost > allowed) {
            too_few = count;
            continue;
        }
        choice = std::move(trial);
        drop_spare_centers(problem, choice, allowed, run);
    }
}

}  // namespace

Fit k_center_bicriteria(const Objects& objects, const Request& request, Run& run) {
    const Instance instance(objects, request, Objective::center, run);
    const MaxProblem problem{instance.cloud(), instance.candidates(), instance.k()};
    const double epsilon = *request.epsilon;
    // Run to its end, the cover takes nearly every point. From a good start, a few more centers
    // usually bring the cost within the ratio of a lower bound, which proves as much.
    Choice choice = search_max(problem, {}, {}, run);
    const double bound = bound_max(problem, choice, run),
                 enough = (1 + epsilon) * bound * (1 - 1e-9);
    const double factor =
        problem.cloud.atoms() > problem.cloud.objects() ? independence_factor : 1.0;
    const double promised = (factor + epsilon) * bound * (1 - 1e-9);
    const bool complete =
        GreedyCover(problem, choice, enough, promised, run).complete(1 + epsilon / factor);
    // Any centers that cost no more than the cover's have its guarantee.
    const bool tight = choice.cost <= enough, proved = complete || choice.cost <= promised;
    if (choice.centers.size() > problem.k)
        use_fewer_centers(problem, choice, std::max(choice.cost, tight ? enough : promised), run);
    Fit fit = instance.finish(choice, Bound{bound}, 0);
    if (tight) {
        fit.guarantee = 1 + epsilon;
    } else if (proved) {
        fit.guarantee = factor + epsilon;
    } else if (bound > 0) {
        fit.guarantee = choice.cost / bound;
    }
    fit.epsilon_proved = fit.guarantee && *fit.guarantee <= factor + epsilon;
    // Only its budget keeps the cover from completing.
    if (fit.obstacle != Obstacle::range)
        fit.obstacle = *fit.epsilon_proved ? Obstacle::none : Obstacle::budget;
    return fit;
}

}  // namespace usc::centers
