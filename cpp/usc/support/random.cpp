#include "usc/support/random.hpp"

#include <algorithm>
#include <cmath>

namespace usc {
namespace {

// Marsaglia and Tsang, "The Ziggurat Method for Generating Random Variables": the density is cut
// into layers of equal area, and 99% of draws fall where a layer lies wholly under the curve.
struct Ziggurat {
    static constexpr std::size_t layers = 256;
    static constexpr double tail_start = 3.6541528853610088;
    static constexpr double layer_area = 0.00492867323399;

    double edge[layers + 1];
    double height[layers + 1];

    static double curve(double x) { return std::exp(-0.5 * x * x); }

    Ziggurat() {
        edge[0] = layer_area / curve(tail_start);
        edge[1] = tail_start;
        for (std::size_t i = 2; i < layers; ++i) {
            edge[i] = std::sqrt(-2 * std::log(layer_area / edge[i - 1] + curve(edge[i - 1])));
        }
        edge[layers] = 0;
        for (std::size_t i = 0; i <= layers; ++i) height[i] = curve(edge[i]);
    }
};

const Ziggurat ziggurat;

double normal_tail(Random& random) {
    for (;;) {
        const double excess = -std::log1p(-random.uniform()) / Ziggurat::tail_start;
        if (-2 * std::log1p(-random.uniform()) > excess * excess)
            return Ziggurat::tail_start + excess;
    }
}

inline double normal(Random& random) {
    for (;;) {
        const std::uint64_t word = random.bits();
        const std::size_t layer = word % Ziggurat::layers;
        const double x = static_cast<double>(static_cast<std::int64_t>(word) >> 11) * 0x1p-52 *
                         ziggurat.edge[layer];
        if (std::abs(x) < ziggurat.edge[layer + 1]) return x;
        if (layer == 0) return std::copysign(normal_tail(random), x);
        const double low = ziggurat.height[layer], high = ziggurat.height[layer + 1];
        if (low + (high - low) * random.uniform() < Ziggurat::curve(x)) return x;
    }
}

}  // namespace

void Random::normals(double* out, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) out[i] = normal(*this);
}

std::vector<std::size_t> Random::subset(std::size_t bound, std::size_t count) {
    count = std::min(count, bound);
    std::vector<std::size_t> chosen;
    chosen.reserve(count);
    // Floyd's method: one draw for each chosen number.
    std::vector<bool> taken(bound);
    for (std::size_t top = bound - count; top < bound; ++top) {
        const std::size_t pick = below(top + 1);
        chosen.push_back(taken[pick] ? top : pick);
        taken[chosen.back()] = true;
    }
    std::sort(chosen.begin(), chosen.end());
    return chosen;
}

}  // namespace usc
