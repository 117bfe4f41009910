#include "usc/centers/problem/draws.hpp"

#include <cstring>
#include <limits>

namespace usc {
namespace {

constexpr int exponents = 2048, exponent_bias = 1023;
constexpr double largest = std::numeric_limits<double>::max();

}  // namespace

size_t draw_index(const double* shares, size_t count, Random& random) {
    double left = random.uniform() * std::accumulate(shares, shares + count, 0.0);
    size_t drawn = 0;
    for (size_t i = 0; i < count && left >= 0; ++i) {
        if (shares[i] > 0) drawn = i;
        left -= shares[i];
    }
    return drawn;
}

std::vector<size_t> draw_weighted(const double* weights, size_t size, size_t count,
                                  Random& random) {
    std::vector<double> cumulative(size);
    std::partial_sum(weights, weights + size, cumulative.begin());
    std::vector<size_t> drawn(count);
    for (size_t& position : drawn) {
        const auto found = std::upper_bound(cumulative.begin(), cumulative.end() - 1,
                                            random.uniform() * cumulative.back());
        position = cumulative.back() > 0 ? static_cast<size_t>(found - cumulative.begin())
                                         : random.below(size);
    }
    return drawn;
}

SamplingRate::SamplingRate(const double* values, size_t count, double scale, Run& run) {
    std::vector<std::vector<size_t>> counts(run.threads(), std::vector<size_t>(exponents));
    parallel_blocks(run, count, draw_block, [&](size_t begin, size_t end, size_t worker) {
        size_t* histogram = counts[worker].data();
        for (size_t i = begin; i < end; ++i) {
            const double value = values[i] * scale;
            std::uint64_t bits;
            std::memcpy(&bits, &value, sizeof bits);
            histogram[(bits >> 52) % exponents] += value > 0;
        }
    });
    for (size_t worker = 1; worker < counts.size(); ++worker) {
        for (size_t e = 0; e < exponents; ++e) counts[0][e] += counts[worker][e];
    }
    histogram_ = std::move(counts[0]);
}

double SamplingRate::for_size(double size) const {
    const auto typical = [](size_t e) {
        return std::ldexp(1.4, static_cast<int>(e) - exponent_bias);
    };
    std::vector<double> sum_up_to(exponents);
    for (size_t e = 0; e < exponents; ++e) {
        sum_up_to[e] = e > 0 ? sum_up_to[e - 1] : 0;
        if (histogram_[e] > 0) sum_up_to[e] += static_cast<double>(histogram_[e]) * typical(e);
    }

    for (size_t e = exponents; e-- > 0;) {
        if (histogram_[e] == 0) continue;
        const double rate = std::min(size / sum_up_to[e], largest);
        if (size < static_cast<double>(histogram_[e]) || rate * typical(e) < 1) return rate;
        size = std::max(1.0, size - static_cast<double>(histogram_[e]));
    }
    return largest;
}

CoresetChances::CoresetChances(double cost_rate, const std::vector<double>& group_weights,
                               size_t clusters, double by_weight)
    : cost_rate_(std::min(cost_rate, largest)) {
    for (const double weight : group_weights)
        weight_rates_.push_back(
            std::min(by_weight / static_cast<double>(clusters) / weight, largest));
}

}  // namespace usc
