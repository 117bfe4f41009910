#include "usc/centers/refinement.hpp"

#include <algorithm>
#include <numeric>

#include "usc/centers/distance_sums.hpp"
#include "usc/centers/quasi_newton.hpp"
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

// Under Manhattan distance the columns are independent, and each has an exact answer.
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
                        if (cloud.weights()[atom] > 0)
                            values.emplace_back(cloud.at(atom, j), cloud.weights()[atom]);
                    }
                }
                if (!values.empty()) centers(c, j) = weighted_median(values);
                if (values.size() > 1000) run.checkpoint();
            }
        }
    });
}

// Writes the mean of the atoms from `first` to `last`, and returns their mass.
double mean_of(const Cloud& cloud, size_t first, size_t last, double* mean) {
    const double* weights = cloud.weights().data();
    const double mass = std::accumulate(weights + first, weights + last, 0.0);
    const auto heaviest =
        static_cast<size_t>(std::max_element(weights + first, weights + last) - weights);
    cloud.get(heaviest, mean);
    for (size_t atom = first; mass > 0 && atom < last; ++atom) {
        const double share = weights[atom] / mass;
        for (size_t j = 0; j < cloud.dimensions(); ++j)
            mean[j] += share * (cloud.at(atom, j) - cloud.at(heaviest, j));
    }
    project(cloud.metric(), mean);
    return mass;
}

}  // namespace

void settle(const Cloud& cloud, Matrix& centers, const Labels& labels, unsigned squarings,
            size_t steps, Run& run) {
    if (cloud.metric() == Metric::manhattan && !squarings)
        return column_medians(cloud, centers, labels, run);
    const bool safe = cloud.metric() == Metric::euclidean;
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
            std::copy_n(there.gradient.row(c), centers.columns, sums.gradient.row(c));
            sums.cost[c] = there.cost[c];
            sums.curvature[c] = there.curvature[c];
            sums.resting[c] = there.resting[c];
        }
    }
}

Choice alternate(const Cloud& cloud, Matrix centers, unsigned squarings, double tolerance,
                 size_t most_rounds, Run& run) {
    // Steps are worth repeating where assigning costs much more than they do.
    const size_t steps = cloud.metric() == Metric::chebyshev ? 3 : centers.rows > 30 ? 2 : 1;
    Choice best;
    for (size_t round = 0;; ++round) {
        const Assignment assignment = assign(cloud, centers, {squarings}, run);
        const bool gaining = assignment.total < best.cost * (1 - tolerance);
        best.improve({Sites::anywhere(centers), assignment.total});
        if (!gaining || round == most_rounds) return best;
        settle(cloud, centers, assignment.labels, squarings, steps, run);
    }
}

Choice one_median(const Cloud& cloud, Run& run) {
    const Labels labels(cloud.objects(), 0);
    const auto cost_of = [&](const Matrix& center, Matrix& gradient) {
        DistanceSums sums = accumulate(cloud, center, labels, 0, run);
        gradient = std::move(sums.gradient);
        return sums.cost[0];
    };
    Matrix center(1, cloud.dimensions()), gradient;
    const double mass = mean_of(cloud, 0, cloud.atoms(), center.row(0));
    settle(cloud, center, labels, 0, 3, run);
    Choice best{Sites::anywhere(center), cost_of(center, gradient)};
    if (cloud.metric() == Metric::manhattan || best.cost == 0) return best;
    const double cost =
        minimize(cloud.metric(), center, cost_of, 0.1 * best.cost / mass, 300, 1e-13, run);
    best.improve({Sites::anywhere(center), cost});
    // Descent only creeps up on a median that is one of the atoms.
    const Column distances = reach(cloud, center, nullptr, run).distances;
    const Sites atom = atom_sites(cloud, smallest(distances.data(), cloud.atoms(), 1));
    best.improve({atom, cost_of(atom.places, gradient) * (1 - 1e-15)});
    return best;
}

double one_median_bound(const Cloud& cloud, const Matrix& center, Run& run) {
    if (cloud.metric() == Metric::haversine) return 0;
    const DistanceSums sums = accumulate(cloud, center, Labels(cloud.objects(), 0), 0, run);
    const double cost = sums.cost[0] * (1 - 1e-10);
    if (cloud.metric() == Metric::manhattan) {
        const Choice exact = one_median(cloud, run);
        return exact.cost * (1 - 1e-10);
    }
    const double mass = std::accumulate(cloud.weights().begin(), cloud.weights().end(), 0.0);
    if (!(cost > 0)) return 0;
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
                    one_median(cloud.subset(members[c], std::vector(members[c].size(), 1.0)), run);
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

Cloud object_medians(const Cloud& cloud, Run& run) {
    Matrix medians = object_means(cloud, run);
    Labels own(cloud.objects());
    std::iota(own.begin(), own.end(), 0);
    settle(cloud, medians, own, 0, 6, run);
    return {cloud.metric(), medians.view(), cloud.client_masses().data()};
}

}  // namespace usc::centers
