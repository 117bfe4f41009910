#include "usc/centers/bounds/chords.hpp"

#include "usc/centers/bounds/sum_bound.hpp"
#include "usc/centers/solvers/refinement.hpp"

namespace usc::centers {
namespace {

constexpr double full_turn = 6.283185307179586;

// Appends a place with two coordinates for each circle.
void lay_flat(const Cloud& cloud, const double* place, std::vector<double>& out) {
    for (size_t j = 0; j < cloud.dimensions(); ++j) {
        const double radius = cloud.period(j) / full_turn;
        out.push_back(radius > 0 ? radius * std::sin(place[j] / radius) : place[j]);
        if (radius > 0) out.push_back(radius * std::cos(place[j] / radius));
    }
}

}  // namespace

double bound_by_chords(const SumProblem& problem, const Choice& choice, Goal goal, Run& run) {
    const Cloud& cloud = problem.cloud;
    if (cloud.metric() == Metric::manhattan) return 0;
    Matrix centers(problem.k, 0);
    for (size_t c = 0; c < problem.k; ++c)
        lay_flat(cloud, choice.centers.places.row(c), centers.values);
    centers.columns = centers.values.size() / problem.k;

    std::vector<size_t> offsets{0};
    for (size_t i = 0; i < cloud.objects(); ++i) offsets.push_back(cloud.end(i));
    Cloud flat({cloud.metric(), cloud.holes(), cloud.wide()}, centers.columns, std::move(offsets),
               cloud.grouped());
    std::vector<double> place(cloud.dimensions()), laid;
    for (size_t atom = 0; atom < cloud.atoms(); ++atom) {
        cloud.get(atom, place.data());
        laid.clear();
        lay_flat(cloud, place.data(), laid);
        flat.set(atom, laid.data(), cloud.weights()[atom]);
    }
    // Here a squared distance is again that of the object's mean, plus the object's variance.
    double scatter = 0;
    if (problem.squarings && flat.metric() == Metric::euclidean && flat.grouped() &&
        !flat.holes()) {
        const Matrix means = object_means(flat, run);
        Labels own(flat.objects());
        std::iota(own.begin(), own.end(), 0);
        const Column distances = reach(flat, means, own.data(), run).distances;
        for (size_t atom = 0; atom < flat.atoms(); ++atom)
            scatter += flat.weights()[atom] * distances[atom] * distances[atom];
        flat = Cloud(flat.geometry(), means.view(), flat.client_masses().data());
    }
    const SumProblem relaxed{flat, nullptr, problem.k, problem.squarings};
    Choice start = refine_centers(relaxed, std::move(centers), run);
    return (scatter + bound_sums(relaxed, start, {1.002, 0, goal.insist}, run).value) * (1 - 1e-9);
}

}  // namespace usc::centers
