#include "usc/density/extents.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "usc/support/parallel.hpp"

namespace usc::density {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
// Bounds are widened by this, so that rounding never settles a pair that is on the boundary.
constexpr double safety = 1e-9;
// No draw from a continuous pdf is further out than this many standard deviations.
constexpr double furthest_draw = 7;

/// How a pdf lies around its mean, in scaled units. Places with a missing value count as absent.
struct Scatter {
    double mass = 0;
    double mean_square = 0;  ///< Of the distance from the mean.
    double deviation = 0;    ///< At least the standard deviation in every direction.
    double furthest = 0;
    double bias = 0;  ///< How far the stored mean is from the true one.
};

Scatter scatter_of_atoms(const Objects& objects, size_t object, double scale,
                         std::vector<double>& shift) {
    const Atoms& atoms = objects.atoms;
    const size_t d = objects.dimensions();
    const double* mean = objects.mean.row(object);
    shift.assign(d, 0.0);
    Scatter scatter;
    for (size_t atom = atoms.begin(object); atom < atoms.end(object); ++atom) {
        const double* values = atoms.values.row(atom);
        const double weight = atoms.weight(object, atom);
        const double square = squared_distance(values, mean, d, scale);
        if (weight == 0 || std::isnan(square)) continue;
        scatter.mass += weight;
        scatter.mean_square += weight * square;
        scatter.furthest = std::max(scatter.furthest, square);
        for (size_t j = 0; j < d; ++j) shift[j] += weight * ((values[j] - mean[j]) * scale);
    }
    if (scatter.mass == 0) return scatter;
    for (const double step : shift) scatter.bias += step * step;
    scatter.bias = std::sqrt(scatter.bias) / scatter.mass;
    scatter.mean_square /= scatter.mass;
    scatter.deviation = std::sqrt(scatter.mean_square);
    scatter.furthest = std::sqrt(scatter.furthest);
    return scatter;
}

Scatter scatter_of_density(const Objects& objects, size_t object, double scale) {
    Scatter scatter;
    for (size_t j = 0; j < objects.dimensions(); ++j) {
        const double deviation = objects.std(object, j) * scale;
        if (std::isnan(deviation)) return {};
        scatter.mean_square += deviation * deviation;
        scatter.deviation = std::max(scatter.deviation, deviation);
    }
    if (objects.densities.factors) scatter.deviation = std::sqrt(scatter.mean_square);
    scatter.mass = objects.mass(object);
    scatter.furthest = scatter.mean_square > 0 ? infinity : 0;
    return scatter;
}

/// By how many standard deviations the gap between two neighbours' means can exceed the radius.
double reach_in_deviations(const Objects& objects, double threshold) {
    // Cantelli's inequality, along the line between the means.
    const double cantelli = std::sqrt((1 - threshold) / threshold + safety);
    if (objects.discrete()) return cantelli;
    // Half of a symmetric difference points away from the other object.
    if (objects.densities.symmetric() && threshold >= 0.5) return 0;
    return std::min(cantelli, furthest_draw);
}

Extent extent_of(const Scatter& scatter, double deviations, double threshold) {
    // Two objects that are each within their margin with this probability, given that they are
    // present, are both there often enough. Markov's inequality gives such a margin.
    const double needed = std::sqrt(threshold) / scatter.mass;
    const double markov = needed < 1 ? std::sqrt(scatter.mean_square / (1 - needed)) : infinity;
    const double margin = needed <= 1 ? std::min(scatter.furthest, markov) : infinity;
    if (scatter.furthest == 0) return {0, margin};
    const double reach = std::fmin(scatter.furthest, deviations * scatter.deviation + scatter.bias);
    return {reach * (1 + safety) + safety, margin * (1 + safety) + safety};
}

}  // namespace

Neighbourhood::Neighbourhood(double eps, double probability) : threshold(probability) {
    radius.scale = std::ldexp(1.0, -std::clamp(std::ilogb(eps), -1022, 1022));
    radius.scaled = eps * radius.scale;
}

std::vector<Extent> measure_extents(const Objects& objects, const Neighbourhood& neighbourhood,
                                    const PairTest& test, Run& run) {
    const auto radius = neighbourhood.radius;
    const double threshold = neighbourhood.threshold;
    const double deviations = reach_in_deviations(objects, threshold);
    const Radius diameter{radius.scale, 2 * radius.scaled * (1 + safety)};
    const size_t atoms = objects.discrete() ? objects.atoms.values.rows / objects.size() : 1;
    std::vector<Extent> extents(objects.size());
    const auto measure_block = [&](size_t begin, size_t end, size_t) {
        std::vector<double> shift;
        PairTest::Scratch scratch;
        for (size_t i = begin; i < end; ++i) {
            const Scatter scatter = objects.discrete()
                                        ? scatter_of_atoms(objects, i, radius.scale, shift)
                                        : scatter_of_density(objects, i, radius.scale);
            // A neighbour needs the threshold's worth of this pdf in one ball, where two draws from
            // it would then meet. Wide objects would otherwise be candidates for every other.
            if (scatter.mass < threshold * (1 - safety) ||
                (scatter.mean_square > radius.scaled * radius.scaled &&
                 !test.passes(i, i, diameter, threshold * threshold * (1 - safety), scratch))) {
                extents[i].isolated = true;
            } else {
                extents[i] = extent_of(scatter, deviations, threshold);
            }
        }
    };
    parallel_blocks(run, objects.size(), block_size(4 * atoms * objects.dimensions()),
                    measure_block);
    return extents;
}

}  // namespace usc::density
