#include "usc/simd/sites.hpp"

#include "usc/simd/circles.hpp"
#include "usc/simd/vectors.hpp"

namespace usc::simd {
namespace {

constexpr size_t vectors_per_tile = site_tile / double_lanes;

// The sum of one tile's worth of lanes, in an order that is the same for every vector width.
double total(const Doubles (&sums)[vectors_per_tile]) {
    double lanes[site_tile];
    __builtin_memcpy(lanes, sums, sizeof lanes);
    for (size_t half = site_tile / 2; half > 0; half /= 2) {
        for (size_t lane = 0; lane < half; ++lane) lanes[lane] += lanes[lane + half];
    }
    return lanes[0];
}

// The Taylor series of asin(x) / x in x^2, which is exact to rounding up to x = 1/2.
struct ArcsineSeries {
    static constexpr int terms = 24;
    double coefficients[terms] = {};
    constexpr ArcsineSeries() {
        double product = 1;
        for (int n = 0; n < terms; ++n) {
            coefficients[n] = product / (2 * n + 1);
            product *= (2 * n + 1) / (2.0 * n + 2);
        }
    }
};

Doubles arcsine(Doubles x) {
    static constexpr ArcsineSeries series;
    const auto reflected = x > 0.5;
    const Doubles small = reflected ? sqrt(max(0.5 - 0.5 * x, Doubles{})) : x;
    const Doubles square = small * small, fourth = square * square;
    Doubles even{}, odd{};
    for (int n = ArcsineSeries::terms - 2; n >= 0; n -= 2) {
        even = even * fourth + series.coefficients[n];
        odd = odd * fourth + series.coefficients[n + 1];
    }
    const Doubles angle = small * (even + odd * square);
    return reflected ? 1.5707963267948966 - 2 * angle : angle;
}

struct Euclidean {
    static Doubles add(Doubles sum, Doubles gap) { return sum + gap * gap; }
    static Doubles finish(Doubles sum) { return sqrt(sum); }
};
struct Manhattan {
    static Doubles add(Doubles sum, Doubles gap) { return sum + abs(gap); }
    static Doubles finish(Doubles sum) { return sum; }
};
struct Chebyshev : Manhattan {
    static Doubles add(Doubles sum, Doubles gap) { return max(abs(gap), sum); }
};
struct GreatCircle : Euclidean {
    static Doubles finish(Doubles sum) { return 2 * arcsine(0.5 * sqrt(sum)); }
};

// `max` gives its second argument for NaN.
struct PartialEuclidean : Euclidean {
    static Doubles add(Doubles sum, Doubles gap) { return sum + max(gap * gap, Doubles{}); }
};
struct PartialManhattan : Manhattan {
    static Doubles add(Doubles sum, Doubles gap) { return sum + max(abs(gap), Doubles{}); }
};

template <class Norm, bool wraps = true>
inline void torus_distances(const double* tiles, size_t count, size_t dimensions,
                            const double* site, const double* periods, double* out) {
    for (size_t first = 0; first < count; first += site_tile) {
        Doubles sums[vectors_per_tile] = {};
        for (size_t j = 0; j < dimensions; ++j, tiles += site_tile) {
            for (size_t v = 0; v < vectors_per_tile; ++v) {
                const Doubles gaps = load<Doubles>(tiles + v * double_lanes) - site[j];
                sums[v] = Norm::add(sums[v], shorter_way_if<wraps>(gaps, periods, j));
            }
        }
        for (size_t v = 0; v < vectors_per_tile; ++v)
            store(out + first + v * double_lanes, Norm::finish(sums[v]));
    }
}

template <class Norm>
void distances(const double* tiles, size_t count, size_t dimensions, const double* site,
               double* out) {
    torus_distances<Norm, false>(tiles, count, dimensions, site, nullptr, out);
}

void scaled_euclidean(const double* tiles, size_t count, size_t dimensions, const double* site,
                      double* out) {
    distances<Chebyshev>(tiles, count, dimensions, site, out);
    for (size_t i = 0; i < count; i += double_lanes) {
        const double* x = tiles + i / site_tile * site_tile * dimensions + i % site_tile;
        const Doubles unit = max(load<Doubles>(out + i), broadcast<Doubles>(__DBL_MIN__));
        const Doubles per_unit = 1 / unit;
        Doubles sum{};
        for (size_t j = 0; j < dimensions; ++j)
            sum =
                PartialEuclidean::add(sum, (load<Doubles>(x + j * site_tile) - site[j]) * per_unit);
        store(out + i, unit * sqrt(sum));
    }
}

void partial_great_circle(const double* tiles, size_t count, size_t, const double* site,
                          double* out) {
    const auto square = [](Doubles x) { return x * x; };
    const Doubles zero{}, height = broadcast<Doubles>(site[2]);
    const Doubles from_axis = sqrt(broadcast<Doubles>(site[0] * site[0] + site[1] * site[1]));
    for (size_t i = 0; i < count; i += double_lanes) {
        const double* first = tiles + i / site_tile * site_tile * 3 + i % site_tile;
        const auto x = load<Doubles>(first), y = load<Doubles>(first + site_tile),
                   z = load<Doubles>(first + 2 * site_tile);
        // Squared chords. Behind the axis, the nearest point of a meridian is a pole.
        const Doubles to_point = square(x - site[0]) + square(y - site[1]) + square(z - height);
        const Doubles to_parallel = square(x - from_axis) + square(z - height);
        const Doubles along = x * site[0] + y * site[1], across = y * site[0] - x * site[1];
        const Doubles cosine = sqrt(square(max(along, zero)) + square(height));
        const Doubles to_meridian = square(across) + square(min(along, zero)) + square(1 - cosine);
        const Doubles chord = y != y ? to_parallel : z != z ? to_meridian : to_point;
        store(out + i, GreatCircle::finish(max(chord, zero)));
    }
}

void shape(double* values, const double* weights, size_t count, double slack, double scale,
           unsigned squarings) {
    const auto cap = broadcast<Doubles>(scale == 1 ? __builtin_inf() : 1e8);
    for (size_t i = 0; i < count; i += double_lanes) {
        Doubles cost = min(max(load<Doubles>(values + i) - slack, Doubles{}) * scale, cap);
        for (unsigned s = 0; s < squarings; ++s) cost *= cost;
        // What is never there costs nothing, even at an infinite distance.
        const auto weight = load<Doubles>(weights + i);
        store(values + i, weight > 0 ? cost * weight : Doubles{});
    }
}

void keep_cheapest(const double* costs, size_t count, std::int64_t label, double* best,
                   std::int64_t* labels) {
    const Words new_label = Words{} + static_cast<std::uint64_t>(label);
    for (size_t i = 0; i < count; i += double_lanes) {
        const auto cost = load<Doubles>(costs + i), old = load<Doubles>(best + i);
        store(labels + i, cost < old ? new_label : load<Words>(labels + i));
        store(best + i, min(cost, old));
    }
}

double surplus(const double* prices, const double* costs, size_t count) {
    Doubles sums[vectors_per_tile] = {};
    for (size_t first = 0; first < count; first += site_tile) {
        for (size_t v = 0; v < vectors_per_tile; ++v) {
            const size_t i = first + v * double_lanes;
            sums[v] += max(load<Doubles>(prices + i) - load<Doubles>(costs + i), Doubles{});
        }
    }
    return total(sums);
}

double weight_within(const double* distances, const double* weights, size_t count, double radius) {
    Doubles sums[vectors_per_tile] = {};
    for (size_t first = 0; first < count; first += site_tile) {
        for (size_t v = 0; v < vectors_per_tile; ++v) {
            const size_t i = first + v * double_lanes;
            sums[v] +=
                load<Doubles>(distances + i) <= radius ? load<Doubles>(weights + i) : Doubles{};
        }
    }
    return total(sums);
}

void weights_beyond(const double* distances, const double* weights, size_t count, double radius,
                    double* out) {
    for (size_t i = 0; i < count; i += double_lanes)
        store(out + i,
              load<Doubles>(distances + i) >= radius ? load<Doubles>(weights + i) : Doubles{});
}

void count_served(const double* prices, const double* costs, size_t count, double* tally) {
    for (size_t i = 0; i < count; i += double_lanes) {
        const auto old = load<Doubles>(tally + i);
        store(tally + i, load<Doubles>(costs + i) < load<Doubles>(prices + i) ? old - 1 : old);
    }
}

std::uint64_t less_bits(const double* a, const double* b, size_t count) {
    Words bits{}, lane_bit;
    for (size_t lane = 0; lane < word_lanes; ++lane) lane_bit[lane] = std::uint64_t{1} << lane;
    for (size_t i = 0; i < count; i += double_lanes, lane_bit <<= double_lanes)
        bits = load<Doubles>(a + i) < load<Doubles>(b + i) ? bits | lane_bit : bits;
    std::uint64_t all = 0;
    for (size_t lane = 0; lane < word_lanes; ++lane) all |= bits[lane];
    return all;
}

double swap_savings(const double* costs, const double* best, const double* second,
                    const std::uint32_t* owners, size_t count, double* closing) {
    // Only the few clients that prefer the site to their second best need a scattered update.
    for (size_t first = 0; first < count; first += 64) {
        auto bits = less_bits(costs + first, second + first, min<size_t>(64, count - first));
        for (; bits; bits &= bits - 1) {
            const size_t i = first + static_cast<size_t>(__builtin_ctzll(bits));
            closing[owners[i]] -= second[i] - max(costs[i], best[i]);
        }
    }
    return surplus(best, costs, count);
}

double least_magnitude(const double* values, size_t count, bool* holes) {
    // A sum of magnitudes is NaN only if one of them is.
    Doubles lanes = broadcast<Doubles>(__builtin_inf()), sums{};
    const auto take = [&](Doubles magnitudes) {
        lanes = min(magnitudes > 0 ? magnitudes : broadcast<Doubles>(__builtin_inf()), lanes);
        sums += magnitudes;
    };
    size_t i = 0;
    for (; i + double_lanes <= count; i += double_lanes) take(abs(load<Doubles>(values + i)));
    for (; i < count; ++i) take(abs(broadcast<Doubles>(values[i])));
    double least = lanes[0];
    for (size_t lane = 0; lane < double_lanes; ++lane) {
        least = min(lanes[lane], least);
        if (sums[lane] != sums[lane]) *holes = true;
    }
    return least;
}

}  // namespace

template <>
const SiteKernels& compiled_kernels<SiteKernels, this_backend>() {
    static constexpr SiteKernels table{distances<Euclidean>,
                                       distances<Manhattan>,
                                       distances<Chebyshev>,
                                       distances<GreatCircle>,
                                       distances<PartialEuclidean>,
                                       distances<PartialManhattan>,
                                       partial_great_circle,
                                       scaled_euclidean,
                                       torus_distances<PartialEuclidean>,
                                       torus_distances<PartialManhattan>,
                                       torus_distances<Chebyshev>,
                                       shape,
                                       keep_cheapest,
                                       surplus,
                                       weight_within,
                                       weights_beyond,
                                       count_served,
                                       less_bits,
                                       swap_savings,
                                       least_magnitude};
    return table;
}

}  // namespace usc::simd
