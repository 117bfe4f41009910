#include "usc/centers/lloyd/sampling.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "usc/centers/cluster_weights.hpp"
#include "usc/centers/lloyd/sums.hpp"
#include "usc/support/parallel.hpp"

namespace usc::lloyd {
namespace {

constexpr size_t block = 16384;
constexpr int exponents = 2048, exponent_bias = 1023;

// How many of the positive values have each binary exponent.
template <class Value>
std::vector<size_t> count_exponents(size_t count, Value value_of, Run& run) {
    std::vector<std::vector<size_t>> counts(run.threads(), std::vector<size_t>(exponents));
    parallel_blocks(run, count, block, [&](size_t begin, size_t end, size_t worker) {
        size_t* histogram = counts[worker].data();
        for (size_t i = begin; i < end; ++i) {
            const double value = value_of(i);
            std::uint64_t bits;
            std::memcpy(&bits, &value, sizeof bits);
            histogram[(bits >> 52) % exponents] += value > 0;
        }
    });
    for (size_t worker = 1; worker < counts.size(); ++worker) {
        for (size_t e = 0; e < exponents; ++e) counts[0][e] += counts[worker][e];
    }
    return counts[0];
}

// The rate at which min(1, rate * value) adds up to about `size`. A giant value counts only once,
// so that a few outliers cannot crowd out the next largest.
double sampling_rate(const std::vector<size_t>& histogram, double size) {
    const auto typical = [](size_t e) {
        return std::ldexp(1.4, static_cast<int>(e) - exponent_bias);
    };
    std::vector<double> sum_up_to(exponents);
    for (size_t e = 0; e < exponents; ++e) {
        sum_up_to[e] = e > 0 ? sum_up_to[e - 1] : 0;
        if (histogram[e] > 0) sum_up_to[e] += static_cast<double>(histogram[e]) * typical(e);
    }
    constexpr double largest = std::numeric_limits<double>::max();
    for (size_t e = exponents; e-- > 0;) {
        if (histogram[e] == 0) continue;
        const double rate = std::min(size / sum_up_to[e], largest);
        if (size < static_cast<double>(histogram[e]) || rate * typical(e) < 1) return rate;
        size = std::max(1.0, size - static_cast<double>(histogram[e]));
    }
    return largest;
}

struct Stop {
    size_t index;
    double left;
};

// Goes on to the first point whose chance is 1 or more, or more than is left of `length`.
template <class Chance>
[[gnu::noinline]] Stop walk(const Chance chance_of, size_t i, size_t end, double length) {
    for (; i < end; ++i) {
        const double chance = chance_of(i);
        if (chance > length || chance >= 1) break;
        length -= chance;
    }
    return {i, length};
}

// Takes the points whose chance is 1 or more. The other chances are laid end to end, and one point
// is drawn from each unit of their length, which varies less than drawing each by itself.
template <class Chance>
Subset draw_by_chance(const Points& points, Chance chance_of, Random& random, Run& run) {
    struct Drawn {
        std::vector<size_t> members;
        std::vector<double> weights;
    };
    std::vector<Drawn> blocks(divide_up(points.size(), block));
    const std::uint64_t seed = random.bits();
    parallel_blocks(run, points.size(), block, [&](size_t begin, size_t end, size_t) {
        Random stream(seed, begin);
        Drawn drawn;
        double ahead = 0, mark = stream.uniform();  // Lengths from the start of the current unit.
        for (size_t i = begin; i < end; ++i) {
            const Stop stop = walk(chance_of, i, end, mark - ahead);
            if ((i = stop.index) == end) break;
            const double chance = chance_of(i);
            double copies = 1;
            ahead = mark - stop.left;
            if (chance < 1) {
                ahead += chance;
                for (copies = 0; mark < ahead; mark = stream.uniform()) copies += 1, ahead -= 1;
                if (copies == 0) continue;
            }
            drawn.members.push_back(i);
            drawn.weights.push_back(copies * points.weight(i) / std::min(chance, 1.0));
        }
        blocks[begin / block] = std::move(drawn);
    });
    Drawn all;
    for (const Drawn& drawn : blocks) {
        all.members.insert(all.members.end(), drawn.members.begin(), drawn.members.end());
        all.weights.insert(all.weights.end(), drawn.weights.begin(), drawn.weights.end());
    }
    return Subset(points, all.members.data(), std::move(all.weights), run);
}

// Turns labels into `ClusterWeights::groups`, and returns the weights of those.
std::vector<double> regroup(const Points& points, CenterSums sums, std::int64_t* labels, Run& run) {
    const centers::ClusterWeights clusters(std::move(sums.weights), std::move(sums.column_weights));
    if (clusters.groups().size() == clusters.totals().size()) return clusters.groups();
    parallel_blocks(run, points.size(), block, [&](size_t begin, size_t end, size_t) {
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
    const double rate = points.weights
                            ? sampling_rate(count_exponents(points.size(), weight_of, run), wanted)
                            : wanted / static_cast<double>(points.size());
    return draw_by_chance(points, [=](size_t i) { return rate * weight_of(i); }, random, run);
}

CoresetSampler::CoresetSampler(const Points& points, const Matrix& rough_centers,
                               std::int64_t* labels, Run& run)
    : points_(points),
      labels_(labels),
      costs_(new double[points.size()]),
      group_weights_(
          regroup(points, sum_up(points, rough_centers, run, {labels, costs_.get()}), labels, run)),
      clusters_(rough_centers.rows),
      cost_histogram_(count_exponents(points.size(), [&](size_t i) { return costs_[i]; }, run)) {}

Subset CoresetSampler::draw(size_t size, Random& random, Run& run) const {
    const double half = static_cast<double>(size) / 2;
    const double cost_rate = sampling_rate(cost_histogram_, half);
    std::vector<double> weight_rates;
    for (const double weight : group_weights_) {
        const double rate = half / static_cast<double>(clusters_) / weight;
        weight_rates.push_back(std::min(rate, std::numeric_limits<double>::max()));
    }
    const auto chance_of = [&](size_t i) {
        return cost_rate * costs_[i] +
               weight_rates[static_cast<size_t>(labels_[i])] * points_.weight(i);
    };
    return draw_by_chance(points_, chance_of, random, run);
}

}  // namespace usc::lloyd
