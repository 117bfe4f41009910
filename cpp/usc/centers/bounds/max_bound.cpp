#include "usc/centers/bounds/max_bound.hpp"

#include <algorithm>

#include "usc/centers/bounds/radius_bound.hpp"
#include "usc/centers/cost/expected_max.hpp"

// The bound by radii needs a table of modest size. Every way here of shrinking a problem to that
// size can only lower its optimum.

namespace usc::centers {
namespace {

constexpr size_t most_entries = 1 << 24, most_clients = 5000, most_atoms = 1 << 15,
                 reduced_atoms = 2000;

Balls points_of(Matrix places) {
    const size_t count = places.rows;
    return {std::move(places), std::vector<double>(count), {}};
}

// The farthest objects and a random sample of the rest.
Cloud some_objects(const Cloud& cloud, const Matrix& centers, size_t atoms, Run& run) {
    const size_t count = divide_up(atoms * cloud.objects(), cloud.atoms());
    std::vector<size_t> chosen =
        farthest_objects(cloud, reach(cloud, centers, nullptr, run).distances, divide_up(count, 2));
    for (const size_t i :
         Random(run.seed(), 5).subset(cloud.objects(), count < cloud.objects() ? count / 2 : count))
        chosen.push_back(i);
    std::sort(chosen.begin(), chosen.end());
    chosen.erase(std::unique(chosen.begin(), chosen.end()), chosen.end());
    return cloud.subset(chosen, std::vector(chosen.size(), 1.0));
}

// Balls stand in for sites that are too many, or everywhere. Each is widened by `slack`.
double bound_over_balls(const MaxProblem& problem, const Matrix& centers, double ceiling,
                        double slack, Run& run) {
    const Cloud& cloud = problem.cloud;
    std::vector<double> interest;
    const auto bound_for = [&](Balls sites) {
        for (double& radius : sites.radii) radius += slack;
        return bound_by_radii(cloud, sites, problem.k, problem.fixed.size(), centers, ceiling, run,
                              &interest);
    };
    const size_t count = std::clamp<size_t>((1 << 22) / padded(cloud.atoms()), 1024, 4096);
    if (problem.candidates) {
        const Matrix& places = problem.candidates->places;
        const bool few = places.rows * cloud.atoms() <= most_entries;
        return bound_for(few ? points_of(places)
                             : cover_points(cloud.metric(), places.view(), nullptr, count, run));
    }
    Tiling tiling(cloud.metric(), cloud.bounds(), count / 8);
    double bound = bound_for(tiling.balls());
    for (const size_t boxes : {count / 4, count / 2, count}) {
        if (bound > 0.99 * ceiling) break;
        tiling.refine(interest, boxes);
        bound = std::max(bound, bound_for(tiling.balls()));
    }
    return bound;
}

// Merges nearby atoms, as independent points, and widens the sites by as much as that moves them.
double bound_by_snapping(const MaxProblem& problem, const Matrix& centers, double ceiling,
                         Run& run) {
    const Cloud& cloud = problem.cloud;
    if (cloud.holes()) {
        const auto complete = cloud.complete_atoms();
        return complete ? bound_by_snapping({*complete, problem.candidates, problem.k}, centers,
                                            ceiling, run)
                        : 0.0;
    }
    const Balls groups =
        cover_points(cloud.metric(), cloud.places(run).view(), nullptr, reduced_atoms, run);
    std::vector<double> probabilities(groups.radii.size());
    for (size_t atom = 0; atom < cloud.atoms(); ++atom)
        probabilities[groups.owners[atom]] += hazard_of(cloud.weights()[atom]);
    for (double& hazard : probabilities) hazard = probability_of(hazard);
    const Cloud snapped(cloud.geometry(), groups.middles.view(), probabilities.data());
    const double moved = *std::max_element(groups.radii.begin(), groups.radii.end());
    return bound_over_balls({snapped, problem.candidates, problem.k}, centers, ceiling, moved, run);
}

// Moving each center to its nearest atom at most doubles any distance.
double bound_through_atoms(const Cloud& cloud, size_t k, const Matrix& centers, double ceiling,
                           Run& run) {
    if (cloud.holes()) {
        const auto complete = cloud.complete_atoms();
        return complete ? bound_through_atoms(*complete, k, centers, ceiling, run) : 0.0;
    }
    const Cloud part = some_objects(cloud, centers, reduced_atoms, run);
    return bound_by_radii(part, points_of(part.places(run)), k, 0, centers, 2 * ceiling, run) / 2;
}

}  // namespace

double bound_max(const MaxProblem& problem, const Choice& choice, Run& run) {
    const Cloud& cloud = problem.cloud;
    const Matrix& centers = choice.centers.places;
    if (choice.cost == 0) return 0;
    if (const auto exact = enumerate_max(problem, run)) return exact->cost * (1 - 1e-12);
    if (cloud.limited() && cloud.metric() != Metric::given)
        return bound_max({cloud.unlimited(), problem.candidates, problem.k, problem.fixed}, choice,
                         run);
    // The search's costs stop a little short.
    const double ceiling = choice.cost * (1 + 1e-5);
    const bool small = cloud.clients() <= most_clients && cloud.atoms() <= most_atoms;
    if (cloud.metric() == Metric::given) {
        const Balls sites = points_of(problem.candidates->places);
        if (small)
            return bound_by_radii(cloud, sites, problem.k, problem.fixed.size(), centers, ceiling,
                                  run);
        return bound_by_radii(some_objects(cloud, centers, most_clients, run), sites, problem.k,
                              problem.fixed.size(), centers, ceiling, run);
    }
    double bound = 0;
    const bool few_sites =
        problem.candidates &&
        problem.candidates->size() * std::min(cloud.atoms(), most_atoms) <= most_entries;
    if (small && (few_sites || cloud.dimensions() <= 4)) {
        bound = bound_over_balls(problem, centers, ceiling, 0, run);
        if (few_sites) return bound;
    } else if (cloud.dimensions() <= 4) {
        bound = bound_by_snapping(problem, centers, ceiling, run);
    }
    if (bound >= (few_sites ? 0.97 : 0.55) * choice.cost) return bound;
    if (!few_sites)
        return std::max(bound, bound_through_atoms(cloud, problem.k, centers, ceiling, run));
    return std::max(bound, bound_by_radii(some_objects(cloud, centers, reduced_atoms, run),
                                          points_of(problem.candidates->places), problem.k,
                                          problem.fixed.size(), centers, ceiling, run));
}

}  // namespace usc::centers
