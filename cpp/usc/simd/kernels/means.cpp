#include "usc/simd/means.hpp"

#include <utility>

#include "usc/simd/vectors.hpp"

namespace usc::simd {
namespace {

constexpr size_t tile_points = MeansKernels::tile_points;
constexpr size_t group_vectors = 4;
constexpr size_t group_points = group_vectors * float_lanes;
constexpr size_t panel_points = MeansKernels::panel_points;
constexpr size_t panel_vectors = panel_points / double_lanes;
constexpr float infinity = __builtin_inff();

// As wide on every back end, so that sums across dimensions have one order. Clang lowers
// the alignment only in a typedef.
typedef double FourDoubles __attribute__((vector_size(32), aligned(8), may_alias));
using FourFloats = float __attribute__((vector_size(16)));

inline const FourDoubles& four_at(const double* values) {
    return *reinterpret_cast<const FourDoubles*>(values);
}

template <class Vector>
inline Vector zero_if_nan(Vector x) {
    return x == x ? x : Vector{};
}

// Every second value of `a` and then of `b`, starting at `first`.
template <int first, class Vector, size_t... lane>
inline Vector alternate(Vector a, Vector b, std::index_sequence<lane...>) {
#ifdef __clang__
    return __builtin_shufflevector(a, b, (2 * lane + first)...);
#else
    return __builtin_shuffle(a, b, decltype(a < b){(2 * lane + first)...});
#endif
}

template <class Vector>
inline Vector evens(Vector a, Vector b) {
    return alternate<0>(a, b, std::make_index_sequence<sizeof a / sizeof a[0]>{});
}

template <class Vector>
inline Vector odds(Vector a, Vector b) {
    return alternate<1>(a, b, std::make_index_sequence<sizeof a / sizeof a[0]>{});
}

inline Doubles least_in_every_lane(Doubles x) {
    for (size_t left = double_lanes; left > 1; left /= 2) x = min(evens(x, x), odds(x, x));
    return x;
}

// Writes the points' rough coordinates a dimension after another. What follows the last point, up
// to `padded`, is finite and of no account.
template <size_t fixed_dimensions>
void transpose(const PointRows& points, const RoughCenters& centers, size_t padded, float* tile) {
    const size_t d = fixed_dimensions ? fixed_dimensions : points.dimensions;
    const size_t last = points.count - 1;
    const double scale = points.scale, rough_scale = centers.scale;
    const double *values = points.values, *origin = centers.origin;
    if (d < 4) {
        for (size_t i = 0; i < padded; i += 4) {
            const double* rows[4];
            for (size_t r = 0; r < 4; ++r) rows[r] = values + min(i + r, last) * d;
            for (size_t j = 0; j < d; ++j) {
                const FourDoubles column{rows[0][j], rows[1][j], rows[2][j], rows[3][j]};
                store(tile + j * tile_points + i,
                      __builtin_convertvector((column * scale - origin[j]) * rough_scale,
                                              FourFloats));
            }
        }
        return;
    }
    // Four dimensions at a time; the last four may overlap those before.
    alignas(64) float fours[4 * tile_points];
    for (size_t i = 4 * points.count; i < 4 * padded; ++i) fours[i] = 0;
    for (size_t next = 0; next < d; next += 4) {
        const size_t j = min(next, d - 4);
        const FourDoubles shift = four_at(origin + j);
#pragma GCC unroll 4
        for (size_t i = 0; i <= last; ++i) {
            const FourDoubles rough = (four_at(values + i * d + j) * scale - shift) * rough_scale;
            store(fours + 4 * i, __builtin_convertvector(rough, FourFloats));
        }
        for (size_t i = 0; i < padded; i += float_lanes) {
            Floats mixed[4];
            for (size_t v = 0; v < 4; ++v) mixed[v] = load<Floats>(fours + 4 * i + v * float_lanes);
            const Floats even[2] = {evens(mixed[0], mixed[1]), evens(mixed[2], mixed[3])};
            const Floats odd[2] = {odds(mixed[0], mixed[1]), odds(mixed[2], mixed[3])};
            float* out = tile + j * tile_points + i;
            store(out, evens(even[0], even[1]));
            store(out + tile_points, evens(odd[0], odd[1]));
            store(out + 2 * tile_points, odds(even[0], even[1]));
            store(out + 3 * tile_points, odds(odd[0], odd[1]));
        }
    }
}

// Left to itself, GCC loads a value again for each use, and the loads then limit the loop.
inline Floats load_once(const float* from) {
    return *reinterpret_cast<const volatile Floats*>(from);
}

// The nearest center c has the least score s = |c|^2 / 2 - x.c. Rounding changes a score by at most
// (d + 4) 2^-24 (|c|^2 / 2 + |x||c|), and that last factor is at most 2 s + 5 |x|^2, so centers far
// from the point do not blunt the test. The winner stands if it leads by more than two such errors.
// With holes |c|^2 depends on the point, so the score is the squared distance itself. Its error is
// at most 2^-24 ((d + 6) s + 2 |x|^2), which the same test covers.
template <size_t fixed_dimensions, bool holes>
bool screen_group(const float* tile, size_t dimensions, const RoughCenters& centers,
                  std::int32_t* labels) {
    const size_t d = fixed_dimensions ? fixed_dimensions : dimensions;
    Floats best[group_vectors], second[group_vectors];
    Ints winner[group_vectors] = {};
    for (size_t v = 0; v < group_vectors; ++v) best[v] = second[v] = broadcast<Floats>(infinity);

    for (size_t c = 0; c < centers.count; c += 2) {
        Floats scores[2][group_vectors];
        for (size_t p = 0; p < 2; ++p) {
            for (Floats& score : scores[p]) score = broadcast<Floats>(centers.half_norms[c + p]);
        }
        for (size_t j = 0; j < d; ++j) {
            for (size_t v = 0; v < group_vectors; ++v) {
                const Floats x = load_once(tile + j * tile_points + v * float_lanes);
                for (size_t p = 0; p < 2; ++p) {
                    const Floats center = broadcast<Floats>(centers.negated[(c + p) * d + j]);
                    if constexpr (holes) {
                        const Floats gap = x == x ? x + center : Floats{};
                        scores[p][v] = rough_multiply_add(gap, gap, scores[p][v]);
                    } else {
                        scores[p][v] = rough_multiply_add(x, center, scores[p][v]);
                    }
                }
            }
        }
#pragma GCC unroll 2
        for (size_t p = 0; p < 2; ++p) {
            const Ints label = broadcast<Ints>(static_cast<std::int32_t>(c + p));
#pragma GCC unroll 4
            for (size_t v = 0; v < group_vectors; ++v) {
                const auto wins = scores[p][v] < best[v];
                second[v] = min(second[v], wins ? best[v] : scores[p][v]);
                winner[v] = wins ? label : winner[v];
                best[v] = wins ? scores[p][v] : best[v];
            }
        }
    }

    Floats norms[group_vectors] = {};
    for (size_t j = 0; j < d; ++j) {
        for (size_t v = 0; v < group_vectors; ++v) {
            Floats x = load<Floats>(tile + j * tile_points + v * float_lanes);
            if constexpr (holes) x = zero_if_nan(x);
            norms[v] = rough_multiply_add(x, x, norms[v]);
        }
    }
    constexpr float underflow = 1e-30f, overflow = MeansKernels::rough_limit / 100;
    const float error = d < 100000 ? 2.5f * 0x1p-24f * static_cast<float>(d + 4) : infinity;
    std::uint32_t all_sure = (1u << float_lanes) - 1;
#pragma GCC unroll 4
    for (size_t v = 0; v < group_vectors; ++v) {
        const Floats size = 2 * best[v] + 5 * norms[v];
        const Floats lead = size < overflow ? second[v] - best[v] : Floats{};
        const Floats needed = error * size + underflow;
        store(labels + v * float_lanes,
              needed <= lead ? winner[v] : broadcast<Ints>(MeansKernels::undecided));
        all_sure &= less_equal_bits(needed, lead);
    }
    return all_sure != (1u << float_lanes) - 1;
}

template <size_t fixed_dimensions>
bool screen_in(const PointRows& points, const RoughCenters& centers, float* tile,
               std::int32_t* labels) {
    const size_t padded = (points.count + group_points - 1) / group_points * group_points;
    transpose<fixed_dimensions>(points, centers, padded, tile);
    bool any_undecided = false;
    for (size_t i = 0; i < padded; i += group_points) {
        any_undecided |= points.holes ? screen_group<fixed_dimensions, true>(
                                            tile + i, points.dimensions, centers, labels + i)
                                      : screen_group<fixed_dimensions, false>(
                                            tile + i, points.dimensions, centers, labels + i);
    }
    return any_undecided;
}

bool screen(const PointRows& points, const RoughCenters& centers, float* scratch,
            std::int32_t* labels) {
    if (points.dimensions == 2) return screen_in<2>(points, centers, scratch, labels);
    if (points.dimensions == 3) return screen_in<3>(points, centers, scratch, labels);
    return screen_in<0>(points, centers, scratch, labels);
}

// Takes the columns from j on, as many as a vector holds, and returns the squares of their offsets.
template <bool holes, class Vector>
inline Vector add_columns(const double* point, double scale, const double* center, double weight,
                          size_t j, double* offsets, double* column_weights) {
    Vector offset = load<Vector>(point + j) * scale - load<Vector>(center + j);
    if constexpr (holes) {
        const Vector measured = offset == offset ? broadcast<Vector>(weight) : Vector{};
        store(column_weights + j, load<Vector>(column_weights + j) + measured);
        offset = zero_if_nan(offset);
    }
    store(offsets + j, load<Vector>(offsets + j) + weight * offset);
    return offset * offset;
}

template <size_t fixed_dimensions, bool holes>
void accumulate_in(const PointRows points, const double* centers, const std::int32_t* labels,
                   double* sums, double* costs) {
    using TwoDoubles = double __attribute__((vector_size(16)));
    // Four columns are one vector or two, whichever the back end has, and are added in one order.
    using Part = double __attribute__((vector_size(double_lanes >= 4 ? 32 : 16)));
    constexpr size_t lanes = sizeof(Part) / sizeof(double);
    const size_t d = fixed_dimensions ? fixed_dimensions : points.dimensions;
    for (size_t i = 0; i < points.count; ++i) {
        const double* point = points.values + i * d;
        const double* center = centers + static_cast<size_t>(labels[i]) * d;
        double* row = sums + static_cast<size_t>(labels[i]) * (d + 2 + (holes ? d : 0));
        double* column_weights = row + d + 2;
        const double weight = points.weights ? points.weights[i] * points.weight_scale : 1;
        double distance = 0;
        size_t j = 0;
        if (d >= 4) {
            Part squares[4 / lanes] = {};
            for (; j + 4 <= d; j += 4) {
                __builtin_prefetch(point + j + tile_points * d);
                for (size_t p = 0; p < 4 / lanes; ++p)
                    squares[p] += add_columns<holes, Part>(point, points.scale, center, weight,
                                                           j + p * lanes, row, column_weights);
            }
            const auto square = [&](size_t at) { return squares[at / lanes][at % lanes]; };
            distance = (square(0) + square(2)) + (square(1) + square(3));
        }
        if (j + 2 <= d) {
            const auto squares = add_columns<holes, TwoDoubles>(point, points.scale, center, weight,
                                                                j, row, column_weights);
            distance += squares[0] + squares[1];
            j += 2;
        }
        if (j < d) {
            // In a vector, since a branch on a hole cannot be predicted.
            TwoDoubles last{point[j] * points.scale - center[j], 0};
            if constexpr (holes) {
                const TwoDoubles measured =
                    last == last ? broadcast<TwoDoubles>(weight) : TwoDoubles{};
                column_weights[j] += measured[0];
                last = zero_if_nan(last);
            }
            distance += last[0] * last[0];
            row[j] += weight * last[0];
        }
        store(row + d, load<TwoDoubles>(row + d) + TwoDoubles{weight, weight * distance});
        if (costs) costs[i] = weight * distance;
    }
}

// In few dimensions the loops above cost more than their bodies, unless their length is known.
template <size_t most = 8>
void accumulate(const PointRows& points, const double* centers, const std::int32_t* labels,
                double* sums, double* costs) {
    if constexpr (most > 0) {
        if (points.dimensions != most)
            return accumulate<most - 1>(points, centers, labels, sums, costs);
    }
    if (points.holes) return accumulate_in<most, true>(points, centers, labels, sums, costs);
    accumulate_in<most, false>(points, centers, labels, sums, costs);
}

template <bool holes>
inline void measure_panel(const double* point, double scale, const double* panel, size_t dimensions,
                          Doubles (&sums)[panel_vectors]) {
    for (Doubles& sum : sums) sum = Doubles{};
    for (size_t j = 0; j < dimensions; ++j, panel += panel_points) {
        for (size_t v = 0; v < panel_vectors; ++v) {
            const Doubles offset = load<Doubles>(panel + v * double_lanes) - point[j] * scale;
            sums[v] += holes ? max(offset * offset, Doubles{}) : offset * offset;
        }
    }
}

void squared_distances(const double* point, const double* panels, size_t count, size_t dimensions,
                       double* distances) {
    for (size_t i = 0; i < count; i += panel_points) {
        Doubles sums[panel_vectors];
        measure_panel<true>(point, 1, panels + i * dimensions, dimensions, sums);
        for (size_t v = 0; v < panel_vectors; ++v) store(distances + i + v * double_lanes, sums[v]);
    }
}

template <bool holes>
void decide_in(const PointRows& points, const double* panels, size_t count, std::int32_t* labels) {
    const size_t d = points.dimensions;
    const Doubles none = broadcast<Doubles>(__builtin_inf());
    Doubles first_indices{};
    for (size_t lane = 0; lane < double_lanes; ++lane)
        first_indices[lane] = static_cast<double>(lane);
    for (size_t i = 0; i < points.count; ++i) {
        if (labels[i] != MeansKernels::undecided) continue;
        Doubles best = none, winner{}, indices = first_indices;
        for (size_t c = 0; c < count; c += panel_points) {
            Doubles sums[panel_vectors];
            measure_panel<holes>(points.values + i * d, points.scale, panels + c * d, d, sums);
#pragma GCC unroll 8
            for (size_t v = 0; v < panel_vectors; ++v, indices += double_lanes) {
                const auto wins = sums[v] < best;
                winner = wins ? indices : winner;
                best = wins ? sums[v] : best;
            }
        }
        const Doubles winners = best == least_in_every_lane(best) ? winner : none;
        labels[i] = static_cast<std::int32_t>(least_in_every_lane(winners)[0]);
    }
}

void decide(const PointRows& points, const double* panels, size_t count, std::int32_t* labels) {
    (points.holes ? decide_in<true> : decide_in<false>)(points, panels, count, labels);
}

double largest_magnitude(const double* values, size_t count, bool* holes) {
    // A sum of magnitudes is NaN only if one of them is.
    Doubles lanes[4] = {}, sums[4] = {};
    size_t i = 0;
    for (; i + 4 * double_lanes <= count; i += 4 * double_lanes) {
        for (size_t v = 0; v < 4; ++v) {
            const Doubles magnitude = abs(load<Doubles>(values + i + v * double_lanes));
            lanes[v] = max(magnitude, lanes[v]);
            sums[v] += magnitude;
        }
    }
    const Doubles merged = max(max(lanes[0], lanes[1]), max(lanes[2], lanes[3]));
    const Doubles summed = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    double largest = 0, sum = 0;
    for (size_t lane = 0; lane < double_lanes; ++lane)
        largest = max(merged[lane], largest), sum += summed[lane];
    for (; i < count; ++i)
        largest = max(__builtin_fabs(values[i]), largest), sum += __builtin_fabs(values[i]);
    if (sum != sum) *holes = true;
    return largest;
}

}  // namespace

template <>
const MeansKernels& compiled_kernels<MeansKernels, this_backend>() {
    static constexpr MeansKernels table{screen, decide, accumulate<>, squared_distances,
                                        largest_magnitude};
    return table;
}

}  // namespace usc::simd
