#include "usc/simd/mixture.hpp"

#include "usc/simd/factorization.hpp"

namespace usc::simd {
namespace {

// Up to this many columns, a row's small matrices are unrolled.
constexpr size_t most_unrolled = 6;

inline bool all_zero(Doubles x) {
    return less_equal_bits(Floats(x != 0.0), Floats{}) == (std::uint32_t{1} << float_lanes) - 1;
}

// Shared errors: |W (x - mean)|^2, for two vectors of rows and `height` rows of W at a time.

template <size_t height>
inline void add_whitened(const double* w, size_t d, size_t top, const Doubles* residuals,
                         Doubles* totals) {
    Doubles z[height][2] = {};
    for (size_t j = 0; j < top + height; ++j) {
        for (size_t i = 0; i < height; ++i) {
            const Doubles entry = all(w[(top + i) * d + j]);
            z[i][0] += entry * residuals[2 * j];
            z[i][1] += entry * residuals[2 * j + 1];
        }
    }
    for (size_t i = 0; i < height; ++i) {
        totals[0] += z[i][0] * z[i][0];
        totals[1] += z[i][1] * z[i][1];
    }
}

template <size_t fixed>
void whitened_distances(const Panels& panels, const Gaussian& component, double* scratch,
                        double* squares) {
    const size_t d = fixed ? fixed : panels.columns, rows = panels.count * panel_rows;
    Doubles unrolled[2 * fixed + 1];
    Doubles* residuals = fixed ? unrolled : reinterpret_cast<Doubles*>(scratch);
    for (size_t row = 0; row < rows; row += 2 * double_lanes) {
        const size_t next = min(row + double_lanes, rows - double_lanes);
        const double *x = fields_of(panels, row), *y = fields_of(panels, next);
        for (size_t j = 0; j < d; ++j) {
            residuals[2 * j] = at(x + j * panel_rows) - component.mean[j];
            residuals[2 * j + 1] = at(y + j * panel_rows) - component.mean[j];
        }
        Doubles totals[2] = {};
        size_t top = 0;
        if (component.diagonal) {
            for (; top < d; ++top) {
                for (size_t half = 0; half < 2; ++half) {
                    const Doubles z = residuals[2 * top + half] * component.matrix[top];
                    totals[half] += z * z;
                }
            }
        }
        for (; !fixed && top + 4 <= d; top += 4)
            add_whitened<4>(component.matrix, d, top, residuals, totals);
#pragma GCC unroll 6
        for (; top < d; ++top) add_whitened<1>(component.matrix, d, top, residuals, totals);
        store(squares + row, totals[0]);
        store(squares + next, totals[1]);
    }
}

template <size_t fixed>
[[gnu::flatten]] void factored_distances(const Panels panels, const Gaussian& component,
                                         double* scratch, double* squares,
                                         double* log_determinants) {
    const size_t rows = panels.count * panel_rows;
    for (size_t panel = 0; panel < rows; panel += 2 * panel_rows) {
        for (size_t row = panel; row < panel + panel_rows; row += double_lanes) {
            Pair unrolled[Factors<fixed>::unrolled_size];
            Factors<fixed> factors(panels, component,
                                   fixed ? static_cast<void*>(unrolled) : scratch);
            const Place place(panels, row);
            factors.template factorize<false>(place);
            factors.measure(place, squares, log_determinants);
        }
    }
    for (size_t row = 0; fixed && row < rows; row += double_lanes)
        store(log_determinants + row, log(at(log_determinants + row)));
}

[[gnu::flatten]] void tied_distances(const Panels& panels, const Gaussian& first, size_t count,
                                     double* scratch, double* squares, double* log_determinants) {
    const size_t rows = panels.count * panel_rows;
    for (size_t panel = 0; panel < rows; panel += 2 * panel_rows) {
        for (size_t row = panel; row < panel + panel_rows; row += double_lanes) {
            Factors<0> factors(panels, first, scratch);
            const Place place(panels, row);
            factors.factorize<false>(place);
            factors.measure(place, squares, log_determinants);
            for (size_t c = 1; c < count; ++c) {
                const Pair square =
                    factors.distance_from(place, first.mean + c * panels.columns, c == 1);
                store(squares + c * rows + place.row, square.first);
                store(squares + c * rows + place.next, square.second);
            }
        }
    }
}

void independent_distances(const Panels& panels, const Gaussian& component, double* squares,
                           double* log_determinants) {
    const size_t d = panels.columns;
    for (size_t row = 0; row < panels.count * panel_rows; row += double_lanes) {
        const double* fields = fields_of(panels, row);
        Doubles square{};
        Product determinant;
        for (size_t j = 0; j < d; ++j) {
            const Doubles residual = at(fields + j * panel_rows) - component.mean[j];
            const Doubles variance = at(fields + (d + j) * panel_rows) + component.matrix[j];
            square += residual * residual / variance;
            determinant.mantissa *= variance;
            if (j % 4 == 3) determinant.reduce();
        }
        store(squares + row, square);
        store(log_determinants + row, determinant.log());
    }
}

template <size_t value>
struct Fixed {
    static constexpr size_t columns = value;
};

// Calls `work(Fixed<d>())`, or `work(Fixed<0>())` if d is too large to unroll.
template <size_t fixed = most_unrolled, class Work>
inline void with_columns(size_t d, Work work) {
    if constexpr (fixed > 0) {
        if (d != fixed) return with_columns<fixed - 1>(d, work);
    }
    work(Fixed<fixed>());
}

void distances(const Panels& panels, const Gaussian& component, double* scratch, double* squares,
               double* log_determinants) {
    if (panels.errors == Errors::independent && component.diagonal)
        return independent_distances(panels, component, squares, log_determinants);
    with_columns(panels.columns, [&](auto fixed) {
        constexpr size_t d = decltype(fixed)::columns;
        if (panels.errors == Errors::shared)
            return whitened_distances<d>(panels, component, scratch, squares);
        factored_distances<d>(panels, component, scratch, squares, log_determinants);
    });
}

void log_densities(double* squares, const double* log_determinants, const double* measured,
                   size_t rows, double constant, double freedom, double* robust) {
    for (size_t row = 0; row < rows; row += double_lanes) {
        Doubles deviance = at(squares + row);
        if (freedom > 0) {
            const Doubles power = at(measured + row) + freedom;
            store(robust + row, power / (deviance + freedom));
            deviance = power * log(1.0 + deviance * (1 / freedom));
        }
        if (log_determinants) deviance += at(log_determinants + row);
        store(squares + row, constant - 0.5 * deviance);
    }
}

void normalize(double* scores, size_t count, size_t rows, double* log_totals, double* entropies) {
    constexpr double negligible = -36;
    // Row by row, each pass would step through memory by a whole array.
    for (size_t row = 0; row < rows; row += panel_rows) {
        constexpr size_t parts = panel_rows / double_lanes;
        double *first = scores + row, *last = first + count * rows;
        Doubles highest[parts], total[parts] = {}, moment[parts] = {};
        for (size_t p = 0; p < parts; ++p) highest[p] = at(first + p * double_lanes);
        for (double* score = first; score < last; score += rows) {
            for (size_t p = 0; p < parts; ++p)
                highest[p] = max(highest[p], at(score + p * double_lanes));
        }
        for (double* score = first; score < last; score += rows) {
            for (size_t p = 0; p < parts; ++p) {
                const Doubles gap = max(at(score + p * double_lanes) - highest[p], all(negligible));
                const Doubles share = gap > negligible ? exp(gap) : Doubles{};
                store(score + p * double_lanes, share);
                total[p] += share;
                moment[p] += share * gap;
            }
        }
        for (size_t p = 0; p < parts; ++p) {
            const Doubles log_total = log(total[p]);
            total[p] = 1.0 / total[p];
            store(log_totals + row + p * double_lanes, highest[p] + log_total);
            store(entropies + row + p * double_lanes, log_total - moment[p] * total[p]);
        }
        for (double* score = first; score < last; score += rows) {
            for (size_t p = 0; p < parts; ++p)
                store(score + p * double_lanes, at(score + p * double_lanes) * total[p]);
        }
    }
}

// Here columns lie across the lanes, so rows without responsibility cost nothing.

template <size_t width>
inline void add_tile(const double* plain, const double* weighted, size_t count, size_t stride,
                     size_t d, size_t top, size_t left, double* second) {
    Doubles sums[4][width] = {};
    for (size_t row = 0; row < count * stride; row += stride) {
        for (size_t i = 0; i < 4; ++i) {
            const Doubles entry = all(weighted[row + top + i]);
            for (size_t w = 0; w < width; ++w)
                sums[i][w] += entry * at(plain + row + left + w * double_lanes);
        }
    }
    double tile[4][width * double_lanes];
    __builtin_memcpy(tile, sums, sizeof tile);
    for (size_t i = top; i < min(top + 4, d); ++i) {
        for (size_t j = left; j < min(left + width * double_lanes, i + 1); ++j)
            second[i * d + j] += tile[i - top][j - left];
    }
}

void add_scatter(const double* values, size_t d, const std::uint32_t* rows, const double* weights,
                 size_t count, const double* mean, bool diagonal, double* scratch, double* first,
                 double* second) {
    constexpr size_t step = double_lanes > 4 ? double_lanes : 4;
    const size_t stride = (d + step - 1) / step * step;
    double *plain = scratch, *weighted = scratch + scatter_rows * stride;
    for (size_t done = 0; done < count; done += scatter_rows) {
        const size_t some = min(scatter_rows, count - done);
        for (size_t j = 0; j < stride; j += double_lanes) {
            const Doubles center = at(mean + j);
            Doubles sum{}, squares{};
            for (size_t i = 0; i < some; ++i) {
                const Doubles residual = at(values + rows[done + i] * d + j) - center;
                const Doubles product = residual * weights[done + i];
                sum += product;
                if (diagonal) {
                    squares += product * residual;
                } else {
                    store(plain + i * stride + j, residual);
                    store(weighted + i * stride + j, product);
                }
            }
            for (size_t lane = 0; lane < double_lanes && j + lane < d; ++lane) {
                first[j + lane] += sum[lane];
                if (diagonal) second[j + lane] += squares[lane];
            }
        }
        for (size_t top = 0; !diagonal && top < d; top += 4) {
            size_t left = 0;
            for (; left + double_lanes < top + 4; left += 2 * double_lanes)
                add_tile<2>(plain, weighted, some, stride, d, top, left, second);
            if (left < top + 4) add_tile<1>(plain, weighted, some, stride, d, top, left, second);
        }
    }
}

// `ScoreSums` for one vector of a panel's lanes.
struct LaneSums {
    Doubles* memory;
    size_t d;

    // Four for each column, and then two for each cell below the diagonal.
    static size_t size(size_t d, bool diagonal) { return 4 * d + (diagonal ? 0 : d * (d - 1)); }
    Doubles* column(size_t j) const { return memory + 4 * j; }
    Doubles* cell(size_t j, size_t i) const { return memory + 4 * d + j * (j - 1) + 2 * i; }

    void add_column(size_t j, Pair pull, Pair outer, Pair precision, Pair squared_precision) const {
        column(j)[0] += pull.first + pull.second;
        column(j)[1] += outer.first + outer.second;
        column(j)[2] += precision.first + precision.second;
        column(j)[3] += squared_precision.first + squared_precision.second;
    }
    void add_cell(size_t j, size_t i, Pair outer, Pair precision) const {
        cell(j, i)[0] += outer.first + outer.second;
        cell(j, i)[1] += precision.first + precision.second;
    }
};

// Calls `add(place, r, ru)` for the pairs of these lanes that have any weight.
template <class Add>
inline void for_weighted_rows(const Panels& panels, size_t lane, const double* weights,
                              const double* robust, Add add) {
    for (size_t row = lane; row < panels.count * panel_rows; row += 2 * panel_rows) {
        const Place place(panels, row);
        const Pair r = place.weights(weights);
        if (!all_zero(r.first + r.second)) add(place, r, place.weights(robust));
    }
}

template <size_t fixed>
[[gnu::flatten]] void add_factored_scores(const Panels panels, const Gaussian component,
                                          size_t lane, const double* weights, const double* robust,
                                          void* scratch, Doubles* memory) {
    const LaneSums sums{memory, fixed ? fixed : panels.columns};
    Factors<fixed>(panels, component, scratch).clear_inverse();
    for_weighted_rows(panels, lane, weights, robust, [&](const Place& place, Pair r, Pair ru) {
        Pair unrolled[Factors<fixed>::unrolled_size];
        Factors<fixed> factors(panels, component, fixed ? unrolled : scratch);
        factors.template factorize<true>(place);
        factors.add_to(sums, r, ru);
    });
}

void add_independent_scores(const Panels panels, const Gaussian component, size_t lane,
                            const double* weights, const double* robust, const LaneSums sums) {
    for_weighted_rows(panels, lane, weights, robust, [&](const Place& place, Pair r, Pair ru) {
        for (size_t j = 0; j < sums.d; ++j) {
            const Pair variance = place.field(sums.d + j) + both(component.matrix[j]);
            const Pair p{1.0 / variance.first, 1.0 / variance.second};
            const Pair a = p * (place.field(j) - both(component.mean[j]));
            sums.add_column(j, ru * a, ru * a * a, r * p, r * p * p);
        }
    });
}

void add_scores(const Panels& panels, const Gaussian& component, const double* weights,
                const double* robust, double* scratch, const ScoreSums& totals) {
    constexpr size_t parts = panel_rows / double_lanes;
    const size_t d = panels.columns, size = LaneSums::size(d, component.diagonal);
    Doubles* const memory = reinterpret_cast<Doubles*>(scratch);
    __builtin_memset(memory, 0, parts * size * sizeof(Doubles));
    for (size_t part = 0; part < parts; ++part) {
        const size_t lane = part * double_lanes;
        if (panels.errors == Errors::independent && component.diagonal) {
            add_independent_scores(panels, component, lane, weights, robust,
                                   {memory + part * size, d});
            continue;
        }
        with_columns(d, [&](auto fixed) {
            add_factored_scores<decltype(fixed)::columns>(panels, component, lane, weights, robust,
                                                          memory + parts * size,
                                                          memory + part * size);
        });
    }
    const auto total = [&](const Doubles* first) {
        const auto x = [&](size_t lane) {
            return first[lane / double_lanes * size][lane % double_lanes];
        };
        return ((x(0) + x(4)) + (x(2) + x(6))) + ((x(1) + x(5)) + (x(3) + x(7)));
    };
    const LaneSums sums{memory, d};
    for (size_t j = 0; j < d; ++j) {
        const size_t row = component.diagonal ? 0 : j * d;
        totals.pull[j] += total(sums.column(j));
        totals.outer[row + j] += total(sums.column(j) + 1);
        totals.precision[row + j] += total(sums.column(j) + 2);
        totals.squared_precision[j] += total(sums.column(j) + 3);
        for (size_t i = 0; !component.diagonal && i < j; ++i) {
            totals.outer[row + i] += total(sums.cell(j, i));
            totals.precision[row + i] += total(sums.cell(j, i) + 1);
        }
    }
}

}  // namespace

template <>
const MixtureKernels& compiled_kernels<MixtureKernels, this_backend>() {
    static constexpr MixtureKernels table{distances, tied_distances, log_densities,
                                          normalize, add_scatter,    add_scores};
    return table;
}

}  // namespace usc::simd
