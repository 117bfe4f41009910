#include "usc/simd/density.hpp"

#include <type_traits>

#include "usc/simd/circles.hpp"
#include "usc/simd/vectors.hpp"

namespace usc::simd {
namespace {

constexpr size_t leaf_vectors = leaf_size / double_lanes;
// In wide data most leaves are out of range long before the last column.
constexpr size_t columns_between_exits = 32;

Doubles leaf_part(const double* leaf, size_t row, size_t vector) {
    return load<Doubles>(leaf + row * leaf_size + vector * double_lanes);
}

/// A bit for each place in a leaf at which `holds(vector)` is true.
template <class Condition>
LeafMask mask_where(Condition holds) {
    Words bit, bits{};
    for (size_t lane = 0; lane < double_lanes; ++lane) bit[lane] = std::uint64_t{1} << lane;
    for (size_t v = 0; v < leaf_vectors; ++v)
        bits |= holds(v) ? bit << (v * double_lanes) : Words{};
    std::uint64_t mask = 0;
    for (size_t lane = 0; lane < double_lanes; ++lane) mask |= bits[lane];
    return static_cast<LeafMask>(mask);
}

/// At least the hypotenuse and at most 9% more, without a square root.
template <class T>
T hypotenuse_bound(T a, T b) {
    return max(a, b) + 0.4143 * min(a, b);
}

/// Sums the squares of `gap(column, means)`, and returns where the objects may be neighbours. The
/// sums are complete unless that is nowhere.
template <class Gap>
inline LeafMask within_reach(const double* leaf, size_t columns, double reach, Radius radius,
                             Doubles (&squares)[leaf_vectors], Gap gap) {
    for (size_t j = 0;;) {
        for (const size_t end = min(columns, j + columns_between_exits); j < end; ++j) {
#pragma GCC unroll 16
            for (size_t v = 0; v < leaf_vectors; ++v) {
                const Doubles step = gap(j, leaf_part(leaf, first_mean_row + j, v)) * radius.scale;
                squares[v] += step * step;
            }
        }
        const LeafMask within = mask_where([&](size_t v) {
            const Doubles limit = radius.scaled + hypotenuse_bound(leaf_part(leaf, reach_row, v),
                                                                   broadcast<Doubles>(reach));
            return squares[v] <= limit * limit;
        });
        if (j == columns || !within) return within;
    }
}

LeafMask near_box(const double* leaf, size_t columns, const double* low, const double* high,
                  double reach, Radius radius) {
    Doubles squares[leaf_vectors] = {};
    const auto straight = [&](size_t j, Doubles means) {
        return means - min(max(means, broadcast<Doubles>(low[j])), broadcast<Doubles>(high[j]));
    };
    if (!radius.periods) return within_reach(leaf, columns, reach, radius, squares, straight);
    return within_reach(leaf, columns, reach, radius, squares, [&](size_t j, Doubles means) {
        if (radius.periods[j] == 0) return straight(j, means);
        const Doubles round = radius.periods[j] - max(high[j] - means, means - low[j]);
        return min(abs(straight(j, means)), max(round, Doubles{}));
    });
}

bool lone_near_box(const double* mean, size_t columns, const double* low, const double* high,
                   double own_reach, double reach, Radius radius) {
    const auto add = [&](auto& sum, size_t j) {
        using T = std::remove_reference_t<decltype(sum)>;
        const T value = load<T>(mean + j);
        const T gap = (value - min(max(value, load<T>(low + j)), load<T>(high + j))) * radius.scale;
        sum += gap * gap;
    };
    Doubles squares{};
    double square = 0;
    size_t j = 0;
    for (; j + double_lanes <= columns; j += double_lanes) add(squares, j);
    for (; j < columns; ++j) add(square, j);
    for (size_t lane = 0; lane < double_lanes; ++lane) square += squares[lane];
    // The order of this sum differs from `screen`'s, so it must err on the side of a closer look.
    const double limit = (radius.scaled + hypotenuse_bound(own_reach, reach)) * (1 + 1e-9);
    return square <= limit * limit;
}

bool any_sketch_near(const std::uint16_t* leaf, size_t columns, const std::uint16_t* object,
                     std::uint16_t limit) {
    constexpr size_t lanes = sizeof(Shorts) / sizeof limit, vectors = leaf_size / lanes;
    const Shorts most = Shorts{} + most_sketch_squares;
    Shorts sums[vectors] = {};
#pragma GCC unroll 2
    for (size_t j = 0; j < columns; ++j) {
        for (size_t v = 0; v < vectors; ++v) {
            const Shorts step =
                load<Shorts>(leaf + j * leaf_size + v * lanes) - object[j * leaf_size];
            const Shorts gap = min<Shorts>(step, -step);
            sums[v] = min<Shorts>(sums[v] + multiply_high(gap, gap), most);
        }
    }
    for (size_t v = 1; v < vectors; ++v) sums[0] = min(sums[0], sums[v]);
    const auto near = Words(sums[0] <= limit);
    std::uint64_t any = 0;
    for (size_t lane = 0; lane < word_lanes; ++lane) any |= near[lane];
    return any != 0;
}

template <bool wraps>
Screening screen_by(const double* leaf, size_t columns, const double* object, Radius radius) {
    Doubles squares[leaf_vectors] = {};
    const LeafMask possible =
        within_reach(leaf, columns, object[reach_row * leaf_size], radius, squares,
                     [&](size_t j, Doubles means) {
                         return shorter_way_if<wraps>(
                             means - object[(first_mean_row + j) * leaf_size], radius.periods, j);
                     });
    if (!possible) return {0, 0};
    const LeafMask certain = mask_where([&](size_t v) {
        const Doubles limit =
            radius.scaled - (leaf_part(leaf, margin_row, v) + object[margin_row * leaf_size]);
        return squares[v] <= limit * abs(limit);
    });
    return {possible, certain & possible};
}

Screening screen(const double* leaf, size_t columns, const double* object, Radius radius) {
    return radius.periods ? screen_by<true>(leaf, columns, object, radius)
                          : screen_by<false>(leaf, columns, object, radius);
}

/// Adds the weights of `count` atoms at once, so that their sums of squares overlap in time.
template <size_t count, bool wraps>
inline void weigh_atoms(const double* points, size_t columns, const AtomRun& atoms, size_t first,
                        Radius radius, Doubles& near) {
    Doubles squares[count] = {};
    for (size_t j = 0; j < columns; ++j) {
        const auto coordinates = load<Doubles>(points + j * atoms_per_step);
        for (size_t a = 0; a < count; ++a) {
            const Doubles gap = coordinates - atoms.values[(first + a) * columns + j];
            const Doubles step = shorter_way_if<wraps>(gap, radius.periods, j) * radius.scale;
            squares[a] += step * step;
        }
    }
    for (size_t a = 0; a < count; ++a) {
        const double weight = atoms.weights ? atoms.weights[first + a] : atoms.equal_weight;
        near = squares[a] <= radius.scaled * radius.scaled ? near + weight : near;
    }
}

template <bool wraps>
inline void weigh_near_by(const double* points, size_t columns, AtomRun atoms, Radius radius,
                          double* weights) {
    for (size_t lane = 0; lane < atoms_per_step; lane += double_lanes) {
        Doubles near{};
        size_t a = 0;
        for (; a + 4 <= atoms.count; a += 4)
            weigh_atoms<4, wraps>(points + lane, columns, atoms, a, radius, near);
        for (; a < atoms.count; ++a)
            weigh_atoms<1, wraps>(points + lane, columns, atoms, a, radius, near);
        store(weights + lane, near);
    }
}

void weigh_near(const double* points, size_t columns, AtomRun atoms, Radius radius,
                double* weights) {
    if (radius.periods) return weigh_near_by<true>(points, columns, atoms, radius, weights);
    weigh_near_by<false>(points, columns, atoms, radius, weights);
}

constexpr size_t draw_vectors = draws_per_step / float_lanes;

/// Adds `sign` times an object's deviations from its location in column `j`.
inline void add_deviations(const DrawnObject& object, size_t columns, bool uniform, size_t j,
                           float sign, Floats (&sums)[draw_vectors]) {
    const auto draws = [&](size_t row, size_t v) {
        return load<Floats>(object.draws + row * draws_per_step + v * float_lanes);
    };
    Floats z[draw_vectors] = {};
    if (object.factor && !uniform) {
        for (size_t k = 0; k < columns; ++k) {
            for (size_t v = 0; v < draw_vectors; ++v)
                z[v] += object.factor[j * columns + k] * draws(columns + k, v);
        }
    } else {
        for (size_t v = 0; v < draw_vectors; ++v) z[v] = draws(j, v);
    }
    const auto below = broadcast<Floats>(sign * object.below[j]);
    const auto above = broadcast<Floats>(sign * object.above[j]);
    for (size_t v = 0; v < draw_vectors; ++v) sums[v] += z[v] * (z[v] < 0 ? below : above);
}

size_t count_near(const float* offset, size_t columns, const bool* uniform,
                  const DrawnObject& first, const DrawnObject& second, float radius,
                  const float* periods) {
    Floats squares[draw_vectors] = {};
    for (size_t j = 0; j < columns; ++j) {
        Floats steps[draw_vectors];
        for (Floats& step : steps) step = broadcast<Floats>(offset[j]);
        add_deviations(first, columns, uniform[j], j, 1, steps);
        add_deviations(second, columns, uniform[j], j, -1, steps);
        if (periods && periods[j] > 0) {
            for (Floats& step : steps) step = shorter_way(step, periods[j]);
        }
        for (size_t v = 0; v < draw_vectors; ++v) squares[v] += steps[v] * steps[v];
    }
    std::uint32_t near = 0;
    for (size_t v = 0; v < draw_vectors; ++v)
        near |= less_equal_bits(squares[v], broadcast<Floats>(radius * radius))
                << (v * float_lanes);
    return static_cast<size_t>(__builtin_popcount(near));
}

}  // namespace

template <>
const DensityKernels& compiled_kernels<DensityKernels, this_backend>() {
    static constexpr DensityKernels table{near_box, lone_near_box, any_sketch_near,
                                          screen,   weigh_near,    count_near};
    return table;
}

}  // namespace usc::simd
