#include "usc/simd/likelihood.hpp"

#include "usc/simd/vectors.hpp"

namespace usc::simd {
namespace {

constexpr float log_of_two = 0.693147181f;

inline Floats all(float value) { return broadcast<Floats>(value); }

// For positive, normal x. The absolute error is below 2e-5.
inline Floats log(Floats x) {
    const Ints exponent = (Ints(x) - 0x3f3504f3) >> 23;
    const Floats f = Floats(Ints(x) - exponent * (1 << 23)) - 1.0f;
    const Floats series =
        0.99987974f + f * (-0.49934365f + f * (0.33841355f + f * (-0.27204045f + f * 0.16801656f)));
    return f * series + __builtin_convertvector(exponent, Floats) * log_of_two;
}

// For x <= 0. It stops at e^-40, which keeps products of shares clear of slow subnormal numbers.
inline Floats exp(Floats x) {
    const Floats power = max(x, all(-40)) * (1 / log_of_two);
    const Ints whole = __builtin_convertvector(power - 0.5f, Ints);
    const Floats f = (power - __builtin_convertvector(whole, Floats)) * log_of_two;
    const Floats series =
        1.0f + f * (1.0f + f * (0.5f + f * (1.0f / 6 + f * (1.0f / 24 + f * (1.0f / 120)))));
    return Floats(Ints(series) + whole * (1 << 23));
}

// Student's density, without the constant that cancels in every ratio.
struct Student {
    Floats precision;  // 1 / v
    Floats damping;    // 1 / (1 + r^2 / (v * degrees of freedom))
    Floats density;

    Student(Floats distance, Floats variance) {
        const Floats widened = variance + distance * distance * (1 / degrees_of_freedom);
        // One division serves both quotients.
        const Floats inverse = 1.0f / (variance * widened);
        precision = inverse * widened;
        damping = max(inverse * variance * variance, all(1e-3f));
        static_assert(degrees_of_freedom == 15, "the exponent below is (15 + 1) / 2");
        const Floats squared = damping * damping, fourth = squared * squared;
        density = sqrt(precision) * (fourth * fourth);
    }
};

template <size_t modes>
inline Floats weighted(const CellColumn& column, size_t cell, Floats density) {
    if constexpr (modes == 1) return density;
    return density * load<Floats>(column.weight + cell);
}

template <size_t modes>
inline Student mode_under(const CellColumn& column, size_t cell, float center, float variance) {
    Student student(load<Floats>(column.mean + cell) - center,
                    load<Floats>(column.variance + cell) + variance);
    student.density = weighted<modes>(column, cell, student.density);
    return student;
}

inline Floats gain_of(const CellColumn& column, size_t row, Floats density) {
    return log(max(density * load<Floats>(column.inverse_background + row), all(1e-12f)));
}

template <size_t modes>
void inverse_density(const CellColumn& column, const Bump* bumps, size_t bump_count,
                     float included_variance, float* out) {
    for (size_t row = 0; row < column.rows; row += float_lanes) {
        // A value far from everything is likelier as background than in any cluster.
        Floats total = all(1e-14f);
        for (size_t cell = row; cell < modes * column.rows; cell += column.rows) {
            if (modes > 1 && !less_equal_bits(all(1e-30f), load<Floats>(column.weight + cell)))
                continue;
            const Floats mean = load<Floats>(column.mean + cell);
            const Floats variance =
                max(load<Floats>(column.variance + cell) - included_variance, all(0));
            Floats density{};
            for (const Bump* bump = bumps; bump < bumps + bump_count; ++bump) {
                density +=
                    bump->weight * Student(mean - bump->center, variance + bump->variance).density;
            }
            total += weighted<modes>(column, cell, density);
        }
        store(out + row, 1.0f / total);
    }
}

template <size_t modes>
void add_gains(const CellColumn& column, float center, float variance, float* scores) {
    for (size_t row = 0; row < column.rows; row += float_lanes) {
        Floats density{};
        for (size_t mode = 0; mode < modes; ++mode) {
            density +=
                mode_under<modes>(column, mode * column.rows + row, center, variance).density;
        }
        store(scores + row, load<Floats>(scores + row) + gain_of(column, row, density));
    }
}

template <size_t modes>
ColumnSums column_sums(const CellColumn& column, float center, float variance,
                       const float* degrees) {
    ColumnSums sums;
    for (size_t part = 0; part < cell_lanes; part += float_lanes) {
        Floats measured{}, gain{}, precision{}, pull{}, excess{}, information{};
        for (size_t row = part; row < column.rows; row += cell_lanes) {
            const Floats degree = load<Floats>(column.variance + row) < missing_variance
                                      ? load<Floats>(degrees + row)
                                      : all(0);
            Floats density{};
            for (size_t mode = 0; mode < modes; ++mode) {
                density +=
                    mode_under<modes>(column, mode * column.rows + row, center, variance).density;
            }
            measured += degree;
            gain += degree * gain_of(column, row, density);
            for (size_t mode = 0; mode < modes; ++mode) {
                const size_t cell = mode * column.rows + row;
                const Student student = mode_under<modes>(column, cell, center, variance);
                const Floats distance = load<Floats>(column.mean + cell) - center;
                const Floats share = modes == 1 ? degree : degree * (student.density / density);
                const Floats plain = share * student.precision;
                const Floats robust = plain * student.damping * (1 + 1 / degrees_of_freedom);
                const Floats squared =
                    min(distance * distance * student.precision, all(1e3f * degrees_of_freedom));
                precision += robust;
                pull += student.damping > 1e-3f ? robust * distance : all(0);
                excess += robust * squared - plain;
                information += plain * student.precision;
            }
        }
        for (size_t lane = 0; lane < float_lanes; ++lane) {
            sums.measured += measured[lane];
            sums.gain += gain[lane];
            sums.precision += precision[lane];
            sums.pull += pull[lane];
            sums.excess += excess[lane];
            sums.information += information[lane];
        }
    }
    return sums;
}

void add_copula(const ScoredColumn* columns, size_t count, size_t rows, const float* whitener,
                float log_determinant, const float* weights, float* scores) {
    Floats z[max_coupled];
    for (size_t row = 0; row < rows; row += float_lanes) {
        Floats change{};
        for (size_t a = 0; a < count; ++a) {
            const Floats distance = load<Floats>(columns[a].mean + row) - columns[a].center;
            // Damped as Student's tails are.
            z[a] =
                distance / sqrt(load<Floats>(columns[a].variance + row) + columns[a].own_variance +
                                distance * distance * (1 / degrees_of_freedom));
            Floats even{}, odd{};
            for (size_t b = 0; b < a; b += 2) {
                even += whitener[a * count + b] * z[b];
                odd += whitener[a * count + b + 1] * z[b + 1];
            }
            const Floats white = a % 2 ? even + odd : even + odd + whitener[a * count + a] * z[a];
            change += z[a] * z[a] - white * white;
        }
        store(scores + row, load<Floats>(scores + row) +
                                load<Floats>(weights + row) * (0.5f * change + log_determinant));
    }
}

void normalize(float* scores, size_t count, size_t rows, float* log_totals) {
    for (size_t row = 0; row < rows; row += float_lanes) {
        float *first = scores + row, *last = first + count * rows;
        Floats highest = load<Floats>(first), total{};
        for (float* at = first; at < last; at += rows) highest = max(highest, load<Floats>(at));
        for (float* at = first; at < last; at += rows) {
            store(at, exp(load<Floats>(at) - highest));
            total += load<Floats>(at);
        }
        const Floats inverse = 1.0f / total;
        for (float* at = first; at < last; at += rows) store(at, load<Floats>(at) * inverse);
        store(log_totals + row, highest + log(total));
    }
}

void count_common(const std::uint64_t* set, size_t words, const std::uint64_t* bitsets,
                  size_t count, std::uint64_t* common) {
    for (size_t j = 0; j < count; j += word_lanes) {
        Words total{};
        for (size_t w = 0; w < words; ++w)
            total += popcount(load<Words>(bitsets + w * count + j) & set[w]);
        store(common + j, total);
    }
}

template <auto single, auto several, class... Arguments>
auto by_modes(const CellColumn& column, Arguments... arguments) {
    return (column.modes == 1 ? single : several)(column, arguments...);
}

}  // namespace

template <>
const LikelihoodKernels& compiled_kernels<LikelihoodKernels, this_backend>() {
    static constexpr LikelihoodKernels table{
        by_modes<inverse_density<1>, inverse_density<max_modes>, const Bump*, size_t, float,
                 float*>,
        by_modes<add_gains<1>, add_gains<max_modes>, float, float, float*>,
        by_modes<column_sums<1>, column_sums<max_modes>, float, float, const float*>,
        add_copula,
        normalize,
        count_common};
    return table;
}

}  // namespace usc::simd
