#include <numeric>
#include <queue>

#include "usc/centers/bounds/max_bound.hpp"
#include "usc/centers/instance.hpp"
#include "usc/centers/k_center/ball_cover.hpp"
#include "usc/centers/k_center/guaranteed.hpp"
#include "usc/centers/solvers/table_search.hpp"

namespace usc::centers {
namespace {

// The most work that one look at every pair of atom and candidate may take.
constexpr double most_pass_work = 4e9;
// With k-median within this factor, the whole is within 12.
constexpr double wanted_median_factor = 4.5;

double three_radii(double radius) { return std::nextafter(3 * radius * (1 + 1e-12), HUGE_VAL); }

struct RobustCover {
    double radius;
    std::vector<size_t> sites;
    Column left;  // The probabilities of the atoms beyond three radii.

    bool passes() const { return std::accumulate(left.begin(), left.end(), 0.0) <= 1; }
};

// Takes the heaviest ball k times, each time removing all within three radii. That leaves no more
// than any k sites leave beyond one radius (Charikar, Khuller, Mount and Narasimhan).
RobustCover robust_cover(const CostTable& distances, const Column& weights, size_t k, double radius,
                         Run& run) {
    RobustCover cover{radius, {}, weights};
    const std::vector<double> deficits = ball_deficits(distances, weights, radius, run);
    // Balls only get lighter, so a weight needs updating only when it is on top.
    std::priority_queue<std::pair<double, size_t>> heaviest;
    for (size_t site = 0; site < deficits.size(); ++site) heaviest.emplace(-deficits[site], site);
    Column scratch;
    while (cover.sites.size() < k) {
        run.checkpoint();
        const size_t site = heaviest.top().second;
        heaviest.pop();
        const double* column = distances.column(site, scratch);
        const double weight =
            site_kernels().weight_within(column, cover.left.data(), weights.size(), radius);
        if (!heaviest.empty() && weight < heaviest.top().first) {
            heaviest.emplace(weight, site);
            continue;
        }
        cover.sites.push_back(site);

        site_kernels().weights_beyond(column, cover.left.data(), weights.size(),
                                      three_radii(radius), cover.left.data());
    }
    return cover;
}

// All that the greedy cover's proof asks of the triangle inequality: once a chosen ball has taken
// an atom, the other atoms of every ball around that one are gone too.
bool proof_holds(const CostTable& distances, const Column& weights, const RobustCover& cover,
                 Run& run) {
    const size_t never = cover.sites.size();
    std::vector<size_t> taken(distances.clients(), never), gone = taken;
    Column scratch;
    for (size_t step = 0; step < cover.sites.size(); ++step) {
        run.checkpoint();
        const double* column = distances.column(cover.sites[step], scratch);
        for (size_t atom = 0; atom < gone.size(); ++atom) {
            if (gone[atom] != never || column[atom] >= three_radii(cover.radius)) continue;
            gone[atom] = step;
            if (column[atom] <= cover.radius) taken[atom] = step;
        }
    }
    std::vector<char> holds(distances.sites());
    distances.for_each(run, [&](size_t site, const double* column) {
        size_t first_taken = never, last_gone = 0;
        for (size_t atom = 0; atom < gone.size(); ++atom) {
            if (column[atom] > cover.radius || weights[atom] == 0) continue;
            first_taken = std::min(first_taken, taken[atom]);
            last_gone = std::max(last_gone, gone[atom]);
        }
        holds[site] = last_gone <= first_taken;
    });
    return std::all_of(holds.begin(), holds.end(), [](char held) { return held; });
}

// Tables may hold anything, and holes break the triangle inequality.
bool surely_metric(const Cloud& cloud) { return cloud.metric() != Metric::given && !cloud.holes(); }

// A cover that leaves probability 1 at most, and whether it is proved that none can at a radius
// `ratio` times smaller.
std::pair<RobustCover, bool> near_cover(const MaxProblem& problem, double ratio, Run& run) {
    const Column& weights = problem.cloud.weights();
    CostTable distances = distance_table(problem.cloud, problem.candidates->places);
    RobustCover failed = robust_cover(distances.keep(run), weights, problem.k, 0, run);
    if (failed.passes()) return {failed, true};
    auto [low, high] = distance_range(distances, weights, run);
    RobustCover best = robust_cover(distances, weights, problem.k, high, run);
    while (high > ratio * low) {
        const double radius = std::sqrt(low) * std::sqrt(high);
        if (radius <= low || radius >= high) break;
        RobustCover cover = robust_cover(distances, weights, problem.k, radius, run);
        (cover.passes() ? high : low) = radius;
        (cover.passes() ? best : failed) = std::move(cover);
    }
    return {best, surely_metric(problem.cloud) || proof_holds(distances, weights, failed, run)};
}

// Adds k-median centers for the atoms that a cover leaves, and returns the factor proved for those.
double add_far_medians(const MaxProblem& problem, RobustCover& cover, Run& run) {
    const Cloud far = atoms_beyond(problem.cloud, cover.left, cover.left, 0);
    if (far.atoms() == 0) return 0;
    CostTable table(far, problem.candidates->places, {});
    SwapSearch search(table.keep(run), cover.sites, run);
    search.descend(run);
    Bound bound = bound_and_improve(search, far.weights(), {1.05}, 2e9, run);
    if (const Goal needed{wanted_median_factor, 0, true}; !needed.met(search.cost(), bound.value))
        bound.raise(bound_and_improve(search, far.weights(), needed, 1e11, run).value);
    cover.sites.insert(cover.sites.end(), search.open().begin(), search.open().end());
    if (search.cost() == 0) return 0;
    // In a metric, single swaps alone give 5 (Arya et al.).
    return std::min(bound.value > 0 ? search.cost() / bound.value : HUGE_VAL,
                    surely_metric(far) ? 5.0 : HUGE_VAL);
}

}  // namespace

Fit k_center_constant_factor(const Objects& objects, const Request& request, Run& run) {
    const Instance instance(objects, request, Objective::center, run);
    const Cloud& cloud = instance.cloud();
    const Sites& sites = *instance.candidates();
    const MaxProblem problem{cloud, &sites, instance.k()},
        doubled{cloud, &sites, std::min(2 * problem.k, sites.size())};
    double guarantee = HUGE_VAL;
    Obstacle obstacle = Obstacle::weak_bound;
    Sites seed;
    if (cloud.metric() == Metric::given ||
        static_cast<double>(cloud.site_work() * sites.size()) <= most_pass_work) {
        const double ratio = 1 + *request.epsilon / (3 * independence_factor);
        auto [cover, proved] = near_cover(problem, ratio, run);
        const double median_factor = add_far_medians(problem, cover, run);
        if (proved) guarantee = independence_factor * (3 * ratio + median_factor);
        if (!proved) obstacle = Obstacle::not_metric;
        seed = without_repeats(sites.pick(cover.sites));
    }
    // Local search from there can only lower the cost.
    Choice choice = search_max(doubled, {1}, seed, run);
    choice.centers = without_repeats(choice.centers);
    const double wanted = 12 + *request.epsilon;
    std::optional<Bound> bound;
    if (guarantee > wanted) {
        bound = {bound_max(problem, search_max(problem, {1}, {}, run), run)};
        // The search's costs stop a little short.
        const double cost = choice.cost * (1 + 1e-5);
        if (bound->value > 0 || cost == 0)
            guarantee = std::min(guarantee, cost > bound->value ? cost / bound->value : 1.0);
    }
    Fit fit = instance.finish(choice, bound, 0);
    if (std::isfinite(guarantee)) fit.guarantee = guarantee;
    fit.epsilon_proved = guarantee <= wanted;
    if (fit.obstacle != Obstacle::range)
        fit.obstacle = guarantee <= wanted ? Obstacle::none : obstacle;
    return fit;
}

}  // namespace usc::centers
