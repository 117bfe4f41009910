#pragma once

// Drawing points by weight and by cost: what the seedings and the samples of all methods share.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <vector>

#include "usc/support/matrix.hpp"
#include "usc/support/parallel.hpp"
#include "usc/support/random.hpp"

namespace usc {

/// An index drawn in proportion to its share, or 0 if all shares are zero.
size_t draw_index(const double* shares, size_t count, Random& random);

/// `count` independent draws of a position, in proportion to `weights` (uniform if all are 0).
std::vector<size_t> draw_weighted(const double* weights, size_t size, size_t count, Random& random);

/// Arthur and Vassilvitskii, "k-means++: The Advantages of Careful Seeding", under any cost.
///
/// `place(c, i)` puts seed c on point i, which is empty once no point costs anything.
/// `measure(c, begin, end)` writes the costs per unit weight of some whole panels of points at seed
/// c, in about `work` steps each, and returns the array of all points' costs.
template <class Measure, class Place>
void seed_by_cost(const double* weights, size_t count, size_t k, size_t panel, size_t work,
                  Random& random, Run& run, Measure measure, Place place) {
    std::vector<double> costs(round_up(count, panel));
    std::fill_n(costs.begin(), count, HUGE_VAL);
    // A draw picks a panel and then a point in it, so that it need not add up every cost in turn.
    std::vector<double> panel_costs(costs.size() / panel);
    const size_t block = round_up(block_size(work), panel);
    place(0, draw_index(weights, count, random));
    for (size_t c = 1; c < k; ++c) {
        parallel_blocks(run, costs.size(), block, [&](size_t begin, size_t end, size_t) {
            const double* latest = measure(c - 1, begin, end);
            for (size_t i = begin; i < std::min(end, count); ++i)
                costs[i] = std::min(costs[i], weights[i] * latest[i]);
            for (size_t i = begin; i < end; i += panel)
                panel_costs[i / panel] = std::accumulate(&costs[i], &costs[i] + panel, 0.0);
        });
        const size_t first = panel * draw_index(panel_costs.data(), panel_costs.size(), random);
        const size_t drawn = first + draw_index(&costs[first], panel, random);
        place(c, costs[drawn] > 0 ? std::optional(drawn) : std::nullopt);
    }
}

/// Finds the rate at which min(1, rate * value) adds up to a given size. A giant value counts only
/// once, so that a few outliers cannot crowd out the next largest.
class SamplingRate {
  public:
    /// For the values times `scale`.
    SamplingRate(const double* values, size_t count, double scale, Run& run);
    double for_size(double size) const;

  private:
    std::vector<size_t> histogram_;  // How many of the positive values have each binary exponent.
};

/// The chances of a sample in which outliers and small clusters are sure to appear: half is drawn
/// by cost under a rough solution, and half evenly from its clusters. After Bachem, Lucic and
/// Krause, "Practical Coreset Constructions for Machine Learning".
class CoresetChances {
  public:
    /// `group_weights` are `ClusterWeights::groups`, from which about `by_weight` points are drawn.
    CoresetChances(double cost_rate, const std::vector<double>& group_weights, size_t clusters,
                   double by_weight);
    CoresetChances(const SamplingRate& costs, const std::vector<double>& group_weights,
                   size_t clusters, size_t size)
        : CoresetChances(costs.for_size(static_cast<double>(size) / 2), group_weights, clusters,
                         static_cast<double>(size) / 2) {}

    /// It can exceed 1.
    double of(double cost, double weight, size_t group) const {
        return cost_rate_ * cost + weight_rates_[group] * weight;
    }

  private:
    double cost_rate_;
    std::vector<double> weight_rates_;
};

struct WeightedSample {
    std::vector<size_t> members;
    std::vector<double> weights;
};

/// How many points share a task and a random stream.
constexpr size_t draw_block = 16384;

/// Goes on to the first point whose chance is 1 or more, or more than is left of `length`. Returns
/// that point and what is left.
template <class Chance>
[[gnu::noinline]] std::pair<size_t, double> walk_chances(const Chance chance_of, size_t i,
                                                         size_t end, double length) {
    for (; i < end; ++i) {
        const double chance = chance_of(i);
        if (chance > length || chance >= 1) break;
        length -= chance;
    }
    return {i, length};
}

/// Takes the points whose chance is 1 or more. The other chances are laid end to end, and one point
/// is drawn from each unit of their length, which varies less than drawing each by itself. The new
/// weights keep sums unbiased.
template <class Chance, class Weight>
WeightedSample draw_by_chance(size_t count, Chance chance_of, Weight weight_of, Random& random,
                              Run& run) {
    std::vector<WeightedSample> blocks(divide_up(count, draw_block));
    const std::uint64_t seed = random.bits();
    parallel_blocks(run, count, draw_block, [&](size_t begin, size_t end, size_t) {
        Random stream(seed, begin);
        WeightedSample drawn;
        double ahead = 0, mark = stream.uniform();  // Lengths from the start of the current unit.
        for (size_t i = begin; i < end; ++i) {
            const auto [stop, left] = walk_chances(chance_of, i, end, mark - ahead);
            if ((i = stop) == end) break;
            const double chance = chance_of(i);
            double copies = 1;
            ahead = mark - left;
            if (chance < 1) {
                ahead += chance;
                for (copies = 0; mark < ahead; mark = stream.uniform()) copies += 1, ahead -= 1;
                if (copies == 0) continue;
            }
            drawn.members.push_back(i);
            drawn.weights.push_back(copies * weight_of(i) / std::min(chance, 1.0));
        }
        blocks[begin / draw_block] = std::move(drawn);
    });
    WeightedSample all;
    for (const WeightedSample& drawn : blocks) {
        all.members.insert(all.members.end(), drawn.members.begin(), drawn.members.end());
        all.weights.insert(all.weights.end(), drawn.weights.begin(), drawn.weights.end());
    }
    return all;
}

}  // namespace usc
