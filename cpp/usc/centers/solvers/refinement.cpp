#include "usc/centers/solvers/refinement.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "usc/centers/cost/distance_sums.hpp"
#include "usc/centers/solvers/quasi_newton.hpp"
#include "usc/centers/weighted_k_means.hpp"
#include "usc/support/parallel.hpp"

namespace usc::centers {
namespace {

using Weighted = std::vector<std::pair<double, double>>;

std::vector<std::vector<size_t>> members_of(const Labels& labels, size_t k) {
    std::vector<std::vector<size_t>> members(k);
    for (size_t i = 0; i < labels.size(); ++i) members[static_cast<size_t>(labels[i])].push_back(i);
    return members;
}

double weighted_median(Weighted& values) {
    const auto weight_of = [](auto first, auto last) {
        return std::accumulate(first, last, 0.0,
                               [](double sum, const auto& entry) { return sum + entry.second; });
    };
    auto first = values.begin(), last = values.end();
    double wanted = weight_of(first, last) / 2;
    while (last - first > 1) {
        const auto middle = first + (last - first) / 2;
        std::nth_element(first, middle, last);
        const double below = weight_of(first, middle);
        if (below >= wanted) {
            last = middle;
        } else {
            wanted -= below;
            first = middle;
        }
    }
    return first->first;
}

// Under Manhattan distance the columns are independent, and each has an exact answer. On a circle
// that is the best for values taken the way round that they are from the center now.
void column_medians(const Cloud& cloud, Matrix& centers, const Labels& labels, Run& run) {
    const auto members = members_of(labels, centers.rows);
    const size_t block = block_size(cloud.atoms() * cloud.dimensions() / centers.rows * 8);
    parallel_blocks(run, centers.rows, block, [&](size_t begin, size_t end, size_t) {
        Weighted values;
        for (size_t c = begin; c < end; ++c) {
            for (size_t j = 0; j < centers.columns; ++j) {
                values.clear();
                for (const size_t i : members[c]) {
                    for (size_t atom = cloud.begin(i); atom < cloud.end(i); ++atom) {
                        const double value = cloud.beside(atom, j, centers(c, j)),
                                     weight = cloud.weights()[atom];
                        if (weight > 0 && !std::isnan(value)) values.emplace_back(value, weight);
                    }
                }
                if (!values.empty()) centers(c, j) = weighted_median(values);
                if (values.size() > 1000) run.checkpoint();
            }
        }
    });
}

// The mean of the atoms from `first` to `last` in each column that some of them have.
void partial_mean(const Cloud& cloud, size_t first, size_t last, double* mean) {
    for (size_t j = 0; j < cloud.dimensions(); ++j) {
        double mass = 0;
        for (size_t atom = first; atom < last; ++atom) {
            const double value = mass > 0 ? cloud.beside(atom, j, mean[j]) : cloud.at(atom, j),
                         weight = cloud.weights()[atom];
            // On the sphere, an atom with a hole has no coordinates to average.
            const bool usable =
                cloud.metric() == Metric::haversine ? cloud.complete(atom) : !std::isnan(value);
            if (!usable || weight == 0) continue;
            mean[j] = mass > 0 ? mean[j] + weight / (mass + weight) * (value - mean[j]) : value;
            mass += weight;
        }
    }
}

// Writes the mean of the atoms from `first` to `last`. It has holes where they all do.
void mean_of(const Cloud& cloud, size_t first, size_t last, double* mean) {
    const double* weights = cloud.weights().data();
    const double mass = std::accumulate(weights + first, weights + last, 0.0);
    const auto heaviest =
        static_cast<size_t>(std::max_element(weights + first, weights + last) - weights);
    cloud.get(heaviest, mean);
    if (cloud.holes()) partial_mean(cloud, first, last, mean);
    for (size_t atom = first; !cloud.holes() && mass > 0 && atom < last; ++atom) {
        const double share = weights[atom] / mass;
        for (size_t j = 0; j < cloud.dimensions(); ++j)
            mean[j] +=
                share * shorter_way(cloud.at(atom, j) - cloud.at(heaviest, j), cloud.period(j));
    }
    if (std::none_of(mean, mean + cloud.dimensions(), [](double x) { return std::isnan(x); }))
        project(cloud.metric(), mean);
}

}  // namespace

void settle(const Cloud& cloud, Matrix& centers, const Labels& labels, unsigned squarings,
            size_t steps, Run& run, size_t pinned) {
    if (pinned > 0) {
        const std::vector<double> kept(centers.row(0), centers.row(pinned));
        settle(cloud, centers, labels, squarings, steps, run);
        std::copy(kept.begin(), kept.end(), centers.row(0));
        return;
    }
    if (cloud.metric() == Metric::manhattan && !squarings && !cloud.limited())
        return column_medians(cloud, centers, labels, run);
    const bool safe = cloud.metric() == Metric::euclidean && !cloud.limited();
    std::vector<double> shares(centers.rows, 1.0);
    DistanceSums sums = accumulate(cloud, centers, labels, squarings, run);
    for (size_t step = 1; step <= steps; ++step) {
        Matrix moved = centers;
        for (size_t c = 0; c < centers.rows; ++c)
            move_center(cloud.metric(), sums, c, squarings, shares[c], moved.row(c));
        if (safe && (step == steps || squarings)) {
            centers = std::move(moved);
            return;
        }
        const DistanceSums there = accumulate(cloud, moved, labels, squarings, run);
        for (size_t c = 0; c < centers.rows; ++c) {
            if (!(there.cost[c] < sums.cost[c])) {
                shares[c] /= 4;
                continue;
            }
            std::copy_n(moved.row(c), centers.columns, centers.row(c));
            sums.copy_center(c, there);
        }
    }
}

Choice alternate(const Cloud& cloud, Matrix centers, unsigned squarings, double tolerance,
                 size_t most_rounds, Run& run, size_t pinned) {
    // Steps are worth repeating where assigning costs much more than they do.
    const size_t steps = cloud.metric() == Metric::chebyshev || cloud.limited() ? 4
                         : centers.rows > 30                                    ? 2
                                                                                : 1;
    Choice best;
    std::optional<double> giants;
    double ordinary = HUGE_VAL;  // The cost of the clients that are no giants.
    for (size_t round = 0;; ++round) {
        const Assignment assignment = assign(cloud, centers, {squarings}, run);
        bool gaining = assignment.total < best.cost * (1 - tolerance);
        if (round == 0) giants = giant_level(assignment.costs, cloud.clients(), assignment.total);
        if (giants) {
            const double before = std::exchange(ordinary, 0.0);
            for (const double cost : assignment.costs) ordinary += std::min(cost, *giants);
            gaining |= ordinary < before * (1 - tolerance);
        }
        best.advance({Sites::anywhere(centers), assignment.total});
        if (!gaining || round == most_rounds) return best;
        settle(cloud, centers, assignment.labels, squarings, steps, run, pinned);
    }
}

Choice one_median(const Cloud& cloud, Run& run, Matrix center) {
    const Labels labels(cloud.objects(), 0);
    const auto cost_of = [&](const Matrix& place, Matrix& gradient) {
        DistanceSums sums = accumulate(cloud, place, labels, 0, run);
        gradient = std::move(sums.gradient);
        return sums.cost[0];
    };
    const double mass = std::accumulate(cloud.weights().begin(), cloud.weights().end(), 0.0);
    if (center.rows == 0) {
        // From the mean, a huge outlier would leave the center far out, where the cost cannot tell.
        center = atom_sites(cloud, {0}).places;
        column_medians(cloud, center, labels, run);
        project(cloud.metric(), center.row(0));
    }
    Matrix gradient;
    settle(cloud, center, labels, 0, 3, run);
    Choice best{Sites::anywhere(center), cost_of(center, gradient)};
    if (cloud.metric() == Metric::manhattan || best.cost == 0) return best;
    // Atoms with a single column put creases in the cost, along which the last digits come slowly.
    const double tolerance = cloud.holes() ? 1e-6 : 1e-13;
    const double cost =
        minimize(cloud.metric(), center, cost_of, 0.1 * best.cost / mass, 300, tolerance, run);
    best.improve({Sites::anywhere(center), cost});
    // Descent only creeps up on a median that is one of the atoms.
    const Column distances = reach(cloud, center, nullptr, run).distances;
    const Sites atom = atom_sites(cloud, smallest(distances.data(), cloud.atoms(), 1), center);
    best.improve({atom, cost_of(atom.places, gradient) * (1 - 1e-15)});
    return best;
}

double one_median_bound(const Cloud& cloud, const Matrix& center, Run& run) {
    if (cloud.metric() == Metric::haversine || cloud.wraps()) return 0;
    const DistanceSums sums = accumulate(cloud, center, Labels(cloud.objects(), 0), 0, run);
    const double cost = sums.cost[0] * (1 - 1e-10);
    if (cloud.metric() == Metric::manhattan) {
        const Choice exact = one_median(cloud, run);
        return exact.cost * (1 - 1e-10);
    }
    const double mass = std::accumulate(cloud.weights().begin(), cloud.weights().end(), 0.0);
    if (!(cost > 0)) return 0;
    if (cloud.holes()) {
        // In each column, the median is within 2 * cost / (the mass that has it) of the center.
        double loss = 0;
        for (size_t j = 0; j < cloud.dimensions(); ++j) {
            double measured = 0;
            for (size_t atom = 0; atom < cloud.atoms(); ++atom)
                measured += where_measured(cloud.at(atom, j), cloud.weights()[atom]);
            if (measured > 0) loss += 2 * std::abs(sums.gradient(0, j)) / measured;
        }
        return std::max(0.0, cost * (1 - loss));
    }
    // By the triangle inequality the median is within 2 * cost / mass of the center.
    double slope = 0;
    for (const double part : sums.gradient.values)
        slope =
            cloud.metric() == Metric::euclidean ? std::hypot(slope, part) : slope + std::abs(part);
    return std::max(0.0, cost * (1 - 2 * std::max(0.0, slope - sums.resting[0]) / mass));
}

void polish_medians(const Cloud& cloud, Choice& choice, Run& run) {
    Labels labels, before;
    for (size_t round = 0; round < 5; ++round) {
        before = std::move(labels);
        labels = assign(cloud, choice.centers.places, {}, run).labels;
        if (labels == before) return;
        const auto members = members_of(labels, choice.centers.size());
        const auto costs = accumulate(cloud, choice.centers.places, labels, 0, run).cost;
        const size_t block = block_size(cloud.site_work() * 8 / members.size());
        parallel_blocks(run, members.size(), block, [&](size_t begin, size_t end, size_t) {
            for (size_t c = begin; c < end; ++c) {
                if (!(costs[c] > 0)) continue;
                const Choice median =
                    one_median(cloud.subset(members[c], std::vector(members[c].size(), 1.0)), run,
                               choice.centers.pick({c}).places);
                if (median.cost <= costs[c]) choice.centers.replace(c, median.centers, 0);
            }
        });
        choice.cost = assign(cloud, choice.centers.places, {}, run).total;
    }
}

Matrix object_means(const Cloud& cloud, Run& run) {
    Matrix means = large_matrix(cloud.objects(), cloud.dimensions());
    const size_t block = 4 * block_size(divide_up(cloud.site_work(), cloud.objects()));
    parallel_blocks(run, cloud.objects(), block, [&](size_t begin, size_t end, size_t) {
        for (size_t i = begin; i < end; ++i)
            mean_of(cloud, cloud.begin(i), cloud.end(i), means.row(i));
    });
    return means;
}

Sites mean_centers(const Cloud& cloud, size_t k, Random& random, Run& run) {
    if (cloud.holes() && cloud.metric() == Metric::haversine) {
        const auto complete = cloud.complete_atoms();
        return complete ? mean_centers(*complete, k, random, run)
                        : spread_seeds(cloud, k, {1}, random, run);
    }
    const Matrix places = cloud.grouped() ? object_means(cloud, run) : cloud.places(run);
    Matrix means =
        weighted_k_means(places.view(), cloud.client_masses().data(), k, random.bits(), run)
            .centers;
    for (size_t c = 0; c < k; ++c) project(cloud.metric(), means.row(c));
    return Sites::anywhere(std::move(means));
}

Cloud object_medians(const Cloud& cloud, Run& run) {
    Matrix medians = object_means(cloud, run);
    Labels own(cloud.objects());
    std::iota(own.begin(), own.end(), 0);
    // A parallel or a meridian is no place to take steps from.
    if (!cloud.holes() || cloud.metric() != Metric::haversine)
        settle(cloud, medians, own, 0, 6, run);
    return {cloud.geometry(), medians.view(), cloud.client_masses().data()};
}

}  // namespace usc::centers
