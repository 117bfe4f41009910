#include "usc/subspace/proclus/search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "usc/data/circles.hpp"
#include "usc/subspace/proclus/dimensions.hpp"
#include "usc/support/parallel.hpp"

namespace usc::proclus {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
// The paper's A and B.
constexpr size_t pool_per_cluster = 30;
constexpr size_t candidates_per_cluster = 10;
// A medoid is bad if its cluster is smaller than this share of an equal one.
constexpr double min_deviation = 0.1;
// The climb ends after this many swaps in a row that did not help.
constexpr size_t patience = 20;
constexpr size_t most_swaps = 200;
constexpr size_t most_refinements = 10;
// Members within this many times the mean distance are a cluster's inner ones.
constexpr double inner_distance = 1.25;
// A radius is at least this multiple of the distance within which a tenth of all points lie.
constexpr double least_radius = 4;

/// The distance from one center to the nearest other, in some dimensions.
double gap_to_others(const Model& model, size_t own, const Dimensions& dimensions, Run& run) {
    const Matrix& centers = model.centers;
    const double* periods = or_null(model.periods);
    if (centers.rows * dimensions.size() > 4096) run.checkpoint();
    double least = infinity;
    for (size_t other = 0; other < centers.rows; ++other) {
        if (other == own) continue;
        double sum = 0;
        for (const size_t j : dimensions)
            sum += std::abs(
                shorter_way(centers(own, j) - centers(other, j), periods ? periods[j] : 0));
        least = std::min(least, sum);
    }
    return least / static_cast<double>(dimensions.size());
}

/// An unknown spread counts as zero.
double mean_spread(const double* spreads, const Dimensions& dimensions) {
    double sum = 0;
    for (const size_t j : dimensions) sum += std::isnan(spreads[j]) ? 0 : spreads[j];
    return sum / static_cast<double>(dimensions.size());
}

/// Points of a random pool, each the furthest from those before it.
std::vector<size_t> spread_out_candidates(const Sample& sample, size_t k, Random& random) {
    std::vector<size_t> rows = random.subset(sample.size(), pool_per_cluster * k), chosen;
    random.shuffle(rows);
    const Sample pool = sample.subset(rows);
    std::vector<double> gap(pool.size(), infinity), center(pool.width());
    while (chosen.size() < std::min(pool.size(), candidates_per_cluster * k)) {
        const auto furthest =
            static_cast<size_t>(std::max_element(gap.begin(), gap.end()) - gap.begin());
        chosen.push_back(rows[furthest]);
        pool.copy_point(furthest, center.data());
        const auto distances = pool.distances_from(center.data(), pool.all_columns());
        // A point without values has the distance NaN, and is the last to be wanted.
        for (size_t p = 0; p < pool.size(); ++p)
            gap[p] = std::min(gap[p], std::isnan(distances[p]) ? 0 : distances[p]);
        gap[furthest] = -1;
    }
    return chosen;
}

/// Calls `body(c)` for each of k clusters that share the sample between them.
template <class Body>
void for_each_cluster(const Sample& sample, size_t k, Run& run, Body body) {
    const size_t block = 16 * block_size(sample.size() * sample.width() / k);
    parallel_blocks(run, k, block, [&](size_t begin, size_t end, size_t) {
        for (size_t c = begin; c < end; ++c) body(c);
    });
}

/// Moves the centers to the means of their groups, and returns the groups' spreads around them.
Matrix recenter(const Sample& sample, const std::vector<Group>& groups, Matrix& centers, Run& run) {
    Matrix spreads(groups.size(), sample.width());
    for_each_cluster(sample, groups.size(), run, [&](size_t c) {
        sample.move_to_mean(groups[c], centers.row(c));
        sample.measure_spread(groups[c], centers.row(c), spreads.row(c));
    });
    return spreads;
}

/// A choice of medoids, and the clustering that follows from it.
struct Trial {
    /// The points that are no further from a medoid than the next medoid is.
    struct Locality {
        size_t medoid = 0;
        double radius = -1;
    };

    /// All candidates; the first k are the medoids.
    std::vector<size_t> order;
    std::vector<Locality> localities;
    Matrix locality_spreads;
    Model model;
    std::vector<size_t> sizes;
    double cost = infinity;

    Trial(const Sample& sample, size_t k, std::vector<size_t> candidates)
        : order(std::move(candidates)),
          localities(k),
          locality_spreads(k, sample.width()),
          model{Matrix(k, sample.width()), std::vector<Dimensions>(k), {}, sample.periods()},
          sizes(k) {}

    void evaluate(const Sample& sample, size_t total_dimensions, Run& run) {
        for (size_t c = 0; c < model.size(); ++c) sample.copy_point(order[c], model.centers.row(c));
        measure_localities(sample, run);
        model.dimensions = choose_dimensions(locality_spreads, sample.columns(), total_dimensions);
        const auto groups = sample.assign(model);
        const Matrix spreads = recenter(sample, groups, model.centers, run);
        cost = 0;
        for (size_t c = 0; c < model.size(); ++c) {
            sizes[c] = groups[c].size();
            cost +=
                static_cast<double>(sizes[c]) * mean_spread(spreads.row(c), model.dimensions[c]);
        }
    }

    void measure_localities(const Sample& sample, Run& run) {
        for (size_t c = 0; c < model.size(); ++c) {
            const double* medoid = model.centers.row(c);
            const double radius = gap_to_others(model, c, sample.all_columns(), run);
            if (localities[c].medoid == order[c] && localities[c].radius == radius) continue;
            localities[c] = {order[c], radius};
            const auto distances = sample.distances_from(medoid, sample.all_columns());
            Group near(sample.size());
            size_t count = 0;
            for (std::uint32_t i = 0; i < sample.size(); ++i) {
                near[count] = i;
                count += distances[i] <= radius;
            }
            near.resize(count);
            sample.measure_spread(near, medoid, locality_spreads.row(c));
        }
    }

    void replace_bad_medoids(size_t points, Random& random) {
        const size_t k = model.size();
        const double least = min_deviation * static_cast<double>(points) / static_cast<double>(k);
        const auto smallest =
            static_cast<size_t>(std::min_element(sizes.begin(), sizes.end()) - sizes.begin());
        for (size_t c = 0; c < k; ++c) {
            if (c == smallest || static_cast<double>(sizes[c]) < least)
                std::swap(order[c], order[k + random.below(order.size() - k)]);
        }
    }
};

/// Each group without its far members: noise would drag a center away from its dense core.
std::vector<Group> inner_members(const Sample& sample, const std::vector<Group>& groups,
                                 const Model& model, Run& run) {
    std::vector<Group> inner(groups.size());
    for_each_cluster(sample, groups.size(), run, [&](size_t c) {
        const auto distances = sample.distances_from(model.centers.row(c), model.dimensions[c]);
        double sum = 0;
        for (const size_t i : groups[c]) sum += distances[i];
        const double limit = inner_distance * sum / static_cast<double>(groups[c].size());
        Group near;
        for (const auto i : groups[c]) {
            if (distances[i] <= limit) near.push_back(i);
        }
        inner[c] = std::move(near);
    });
    return inner;
}

/// Centers of touching clusters lie much closer together than the paper's medoids do, and their gap
/// alone would make outliers of ordinary members. So radii have a floor, which is taken from the
/// best-fitting points because most of the others may be noise.
std::vector<double> spheres_of_influence(const Sample& sample, const std::vector<Group>& groups,
                                         const Model& model, Run& run) {
    std::vector<double> radii, fits;
    for (size_t c = 0; c < model.size(); ++c) {
        radii.push_back(gap_to_others(model, c, model.dimensions[c], run));
        const auto distances = sample.distances_from(model.centers.row(c), model.dimensions[c]);
        for (const size_t i : groups[c]) {
            if (!std::isnan(distances[i])) fits.push_back(distances[i]);
        }
    }
    if (fits.empty()) return radii;
    double* const tenth = &fits[fits.size() / 10];
    std::nth_element(fits.data(), tenth, fits.data() + fits.size());
    for (double& radius : radii) radius = std::max(radius, least_radius * *tenth);
    return radii;
}

}  // namespace

Model climb(const Sample& sample, size_t k, size_t total_dimensions, Random& random, Run& run) {
    auto candidates = spread_out_candidates(sample, k, random);
    random.shuffle(candidates);
    Trial best(sample, k, std::move(candidates));
    best.evaluate(sample, total_dimensions, run);
    run.plan(most_swaps);
    for (size_t swaps = 0, failures = 0;
         best.order.size() > k && swaps < most_swaps && failures < patience; ++swaps, ++failures) {
        Trial trial = best;
        trial.replace_bad_medoids(sample.size(), random);
        trial.evaluate(sample, total_dimensions, run);
        if (trial.cost < best.cost) {
            best = std::move(trial);
            failures = 0;
        }
        run.advance();
    }
    return best.model;
}

void refine(const Sample& sample, size_t total_dimensions, Model& model, Run& run) {
    std::vector<Group> groups;
    for (size_t round = 0; round < most_refinements; ++round) {
        auto next = sample.assign(model);
        if (next == groups) break;
        groups = std::move(next);
        const Matrix spreads =
            recenter(sample, inner_members(sample, groups, model, run), model.centers, run);
        model.dimensions = choose_dimensions(spreads, sample.columns(), total_dimensions);
    }
    model.radii = spheres_of_influence(sample, groups, model, run);
}

}  // namespace usc::proclus
