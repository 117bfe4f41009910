#include <numeric>
#include <queue>

#include "usc/centers/ball_cover.hpp"
#include "usc/centers/instance.hpp"
#include "usc/centers/max_bound.hpp"
#include "usc/centers/selection.hpp"

namespace usc::centers {
namespace {

// The most work that one look at every pair of atom and candidate may take.
constexpr double most_pass_work = 4e9;
// With k-median within this factor, the whole is within 12.
constexpr double wanted_median_factor = 4.5;

struct RobustCover {
    std::vector<size_t> sites;
    Column left;  // The probabilities of the atoms beyond three radii.

    bool passes() const { return std::accumulate(left.begin(), left.end(), 0.0) <= 1; }
};

// Takes the heaviest ball k times, each time removing all within three radii. That leaves no more
// than any k sites leave beyond one radius (Charikar, Khuller, Mount and Narasimhan).
RobustCover robust_cover(const CostTable& distances, const Column& weights, size_t k, double radius,
                         Run& run) {
    RobustCover cover{{}, weights};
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
        const double beyond = std::nextafter(3 * radius * (1 + 1e-12), HUGE_VAL);
        site_kernels().weights_beyond(column, cover.left.data(), weights.size(), beyond,
                                      cover.left.data());
    }
    return cover;
}

// A cover that leaves probability 1 at most, at a radius within `ratio` of one at which none can.
RobustCover near_cover(const MaxProblem& problem, double ratio, Run& run) {
    const Column& weights = problem.cloud.weights();
    CostTable distances = distance_table(problem.cloud, problem.candidates->places);
    RobustCover best = robust_cover(distances.keep(run), weights, problem.k, 0, run);
    if (best.passes()) return best;
    auto [low, high] = distance_range(distances, weights, run);
    best = robust_cover(distances, weights, problem.k, high, run);
    while (high > ratio * low) {
        const double radius = std::sqrt(low) * std::sqrt(high);
        RobustCover cover = robust_cover(distances, weights, problem.k, radius, run);
        (cover.passes() ? high : low) = radius;
        if (cover.passes()) best = std::move(cover);
    }
    return best;
}

// Adds k-median centers for the atoms that a cover leaves, and returns the factor proved for those.
double add_far_medians(const MaxProblem& problem, RobustCover& cover, Run& run) {
    const Cloud far = atoms_beyond(problem.cloud, cover.left, cover.left, 0);
    if (far.atoms() == 0) return 0;
    CostTable table(far, problem.candidates->places, {});
    SwapSearch search(table.keep(run), cover.sites, run);
    search.descend(run);
    double bound = bound_and_improve(search, far.weights(), {1.05}, 2e9, run);
    if (const Goal needed{wanted_median_factor, 0, true}; !needed.met(search.cost(), bound))
        bound = std::max(bound, bound_and_improve(search, far.weights(), needed, 1e11, run));
    cover.sites.insert(cover.sites.end(), search.open().begin(), search.open().end());
    // Single swaps alone give 5 (Arya et al.).
    return search.cost() == 0 ? 0.0 : search.cost() < 5 * bound ? search.cost() / bound : 5.0;
}

void drop_repeats(Sites& centers) {
    std::vector<size_t> rows;
    for (size_t c = 0; c < centers.size(); ++c) {
        const size_t* numbers = centers.numbers.data();
        if (std::find(numbers, numbers + c, numbers[c]) == numbers + c) rows.push_back(c);
    }
    centers = centers.pick(rows);
}

}  // namespace

Fit k_center_constant_factor(const Objects& objects, const Request& request, Run& run) {
    const MissingValues missing(objects, run);
    const Instance instance(objects, missing, request, Objective::center, run);
    const Cloud& cloud = instance.cloud();
    const Sites& sites = *instance.candidates();
    const MaxProblem problem{cloud, &sites, instance.k()},
        doubled{cloud, &sites, std::min(2 * problem.k, sites.size())};
    std::optional<double> guarantee, bound;
    Sites seed;
    if (cloud.metric() == Metric::given ||
        static_cast<double>(cloud.site_work() * sites.size()) <= most_pass_work) {
        const double ratio = 1 + *request.epsilon / (3 * independence_factor);
        RobustCover cover = near_cover(problem, ratio, run);
        guarantee = independence_factor * (3 * ratio + add_far_medians(problem, cover, run));
        seed = sites.pick(cover.sites);
        drop_repeats(seed);
    }
    // Local search from there can only lower the cost.
    Choice choice = search_max(doubled, 1, seed, run);
    drop_repeats(choice.centers);
    if (!guarantee) {
        bound = bound_max(problem, search_max(problem, 1, {}, run), run);
        if (*bound > 0 || choice.cost == 0)
            guarantee = choice.cost > *bound ? choice.cost * (1 + 1e-5) / *bound : 1.0;
    }
    Fit fit = instance.finish(choice, bound, 0);
    fit.guarantee = guarantee;
    fit.epsilon_proved = guarantee && *guarantee <= 12 + *request.epsilon;
    return fit;
}

}  // namespace usc::centers
