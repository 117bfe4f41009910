#include "usc/centers/k_means/sampling.hpp"

#include <algorithm>
#include <cmath>
#include "usc/centers/k_means/sums.hpp"
#include "usc/centers/problem/cluster_weights.hpp"
#include "usc/support/parallel.hpp"

namespace usc::lloyd {
namespace {

template <class Chance>
Subset draw_subset(const Points& points, Chance chance_of, Random& random, Run& run) {
    WeightedSample drawn = draw_by_chance(
        points.size(), chance_of, [&](size_t i) { return points.weight(i); }, random, run);
    return Subset(points, drawn.members.data(), std::move(drawn.weights), run);
}

// Turns labels into `ClusterWeights::groups`, and returns the weights of those.
std::vector<double> regroup(const Points& points, CenterSums sums, std::int64_t* labels, Run& run) {
    const centers::ClusterWeights clusters(std::move(sums.weights), std::move(sums.column_weights));
    if (clusters.groups().size() == clusters.totals().size()) return clusters.groups();
    parallel_blocks(run, points.size(), draw_block, [&](size_t begin, size_t end, size_t) {
        for (size_t i = begin; i < end; ++i) {
            const auto has = [&](size_t j) { return !std::isnan(points.rows(i, j)); };
            labels[i] =
                static_cast<std::int64_t>(clusters.group_of(static_cast<size_t>(labels[i]), has));
        }
    });
    return clusters.groups();
}

}  // namespace

Subset sample_by_weight(const Points& points, size_t size, Random& random, Run& run) {
    const auto weight_of = [&](size_t i) { return points.weight(i); };
    const auto wanted = static_cast<double>(size);
    const double rate =
        points.weights
            ? SamplingRate(points.weights, points.size(), points.weight_scale, run).for_size(wanted)
            : wanted / static_cast<double>(points.size());
    return draw_subset(points, [=](size_t i) { return rate * weight_of(i); }, random, run);
}

CoresetSampler::CoresetSampler(const Points& points, const Matrix& rough_centers,
                               std::int64_t* labels, Run& run)
    : points_(points),
      labels_(labels),
      costs_(new double[points.size()]),
      group_weights_(
          regroup(points, sum_up(points, rough_centers, run, {labels, costs_.get()}), labels, run)),
      clusters_(rough_centers.rows),
      by_cost_(costs_.get(), points.size(), 1, run) {}

Subset CoresetSampler::draw(size_t size, Random& random, Run& run) const {
    const CoresetChances chances(by_cost_, group_weights_, clusters_, size);
    const auto chance_of = [&](size_t i) {
        return chances.of(costs_[i], points_.weight(i), static_cast<size_t>(labels_[i]));
    };
    return draw_subset(points_, chance_of, random, run);
}

}  // namespace usc::lloyd
