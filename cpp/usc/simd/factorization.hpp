#pragma once

// Factorises and inverts one small matrix in each vector lane. Include this from simd/kernels/
// only.

#include "usc/simd/elementary.hpp"
#include "usc/simd/mixture.hpp"

namespace usc::simd {
namespace {

inline Doubles all(double value) { return broadcast<Doubles>(value); }
inline Doubles at(const double* from) { return load<Doubles>(from); }
constexpr size_t triangle(size_t size) { return size * (size + 1) / 2; }

// One vector of rows. Field f is at `f * panel_rows`.
inline const double* fields_of(const Panels& panels, size_t row) {
    const size_t d = panels.columns;
    const size_t fields = panels.errors == Errors::shared        ? d
                          : panels.errors == Errors::independent ? 2 * d
                                                                 : d + triangle(d);
    return panels.fields + row / panel_rows * fields * panel_rows + row % panel_rows;
}

// The same lanes of two consecutive panels. A factorisation is one long chain of dependent steps,
// so two of them side by side take little longer than one.
struct Pair {
    Doubles first, second;

    Pair() = default;
    Pair(Doubles one, Doubles other) : first(one), second(other) {}
    // GCC makes the default copies in 16-byte pieces, which a wider load must then wait for.
    Pair(const Pair& other) : first(other.first), second(other.second) {}
    Pair& operator=(const Pair& other) { return first = other.first, second = other.second, *this; }
};

inline Pair operator+(Pair a, Pair b) { return {a.first + b.first, a.second + b.second}; }
inline Pair operator-(Pair a, Pair b) { return {a.first - b.first, a.second - b.second}; }
inline Pair operator*(Pair a, Pair b) { return {a.first * b.first, a.second * b.second}; }
inline Pair both(double value) { return {all(value), all(value)}; }

// Where a pair's rows are. After the last panel, the second is the first again.
struct Place {
    size_t row, next;
    const double *fields, *next_fields;

    Place(const Panels& panels, size_t first)
        : row(first),
          next(first + panel_rows < panels.count * panel_rows ? first + panel_rows : first),
          fields(fields_of(panels, row)),
          next_fields(fields_of(panels, next)) {}

    Pair field(size_t f) const {
        return {at(fields + f * panel_rows), at(next_fields + f * panel_rows)};
    }
    Pair weights(const double* of_rows) const {
        return {at(of_rows + row), next == row ? Doubles{} : at(of_rows + next)};
    }
};

// Errors of a row's own: the factorisation V + S = L D L'.
//
// The table's rows are those of L, then (x - mean)' L^-T / D, then those of L^-T / D. Each follows
// from the ones before by the same elimination, so one loop serves all.
template <size_t fixed>
class Factors {
  public:
    Factors(const Panels& panels, const Gaussian& component, void* memory)
        : columns_(panels.columns),
          errors_(panels.errors),
          component_(component),
          table_(static_cast<Pair*>(memory)) {}

    static constexpr size_t unrolled_size = (2 * fixed + 2) * (fixed | 1);

    template <bool with_inverse>
    [[gnu::always_inline]] void factorize(const Place& place) {
        const size_t d = columns();
        fill(place);
        for_range(0, d, [&](size_t j) {
            Pair pivot = cell(j, j);
            // Rounding must not make a pivot negative where the errors are nearly singular.
            const Pair least = pivot * both(0x1p-52);
            for_range(0, j, [&](size_t m) {
                scaled(m) = cell(j, m) * cell(m, m);
                pivot = pivot - scaled(m) * cell(j, m);
            });
            cell(j, j) = pivot = {max(pivot.first, least.first), max(pivot.second, least.second)};
            const Pair inverse{1.0 / pivot.first, 1.0 / pivot.second};
            products<false>(j + 1, d + 1, 0, j,
                            [&](size_t i, Pair sum) { cell(i, j) = (cell(i, j) - sum) * inverse; });
            if constexpr (with_inverse) {
                const Pair negative = both(0) - inverse;
                products<true>(d + 1, d + 1 + j, 0, j,
                               [&](size_t i, Pair sum) { cell(i, j) = sum * negative; });
                cell(d + 1 + j, j) = inverse;
            }
        });
    }

    // After `factorize`. Unrolled, the determinant cannot overflow, and its logarithm is left to a
    // loop of its own, out of the chain.
    [[gnu::always_inline]] void measure(const Place& place, double* squares, double* determinants) {
        const size_t d = columns();
        Pair square = both(0);
        Product first, second;
        for_range(0, d, [&](size_t j) {
            square = square + cell(d, j) * cell(d, j) * cell(j, j);
            first.mantissa *= cell(j, j).first;
            second.mantissa *= cell(j, j).second;
            if (!fixed && j % 4 == 3) first.reduce(), second.reduce();
        });
        store(squares + place.row, square.first);
        store(squares + place.next, square.second);
        store(determinants + place.row, fixed ? first.mantissa : first.log());
        store(determinants + place.next, fixed ? second.mantissa : second.log());
    }

    // After `factorize<false>`: the squared distance from another mean, by forward substitution.
    // The first call inverts the pivots.
    [[gnu::always_inline]] Pair distance_from(const Place& place, const double* mean, bool first) {
        const size_t d = columns();
        Pair square = both(0);
        for (size_t j = 0; first && j < d; ++j)
            inverse(j) = {1.0 / cell(j, j).first, 1.0 / cell(j, j).second};
        for (size_t top = 0; top < d; top += 4) {
            const size_t end = min(top + 4, d);
            products<false>(top, end, 0, top, [&](size_t i, Pair sum) {
                scaled(i) = place.field(i) - both(mean[i]) - sum;
            });
            for (size_t i = top; i < end; ++i) {
                for (size_t m = top; m < i; ++m) scaled(i) = scaled(i) - cell(i, m) * scaled(m);
                square = square + scaled(i) * scaled(i) * inverse(i);
            }
        }
        return square;
    }

    // After `factorize<true>`.
    template <class Sums>
    [[gnu::always_inline]] void add_to(const Sums& sums, Pair r, Pair ru) {
        const size_t d = columns();
        for_range(0, d, [&](size_t j) {
            Pair a = both(0), p = both(0);
            for_range(j, d, [&](size_t m) {
                const Pair entry = cell(d + 1 + j, m) * cell(m, m);
                a = a + entry * cell(d, m);
                p = p + entry * cell(d + 1 + j, m);
                scaled(m) = entry * r;
            });
            // The residual's place is free from here on.
            cell(d, j) = a;
            const Pair pull = ru * a;
            sums.add_column(j, pull, pull * a, r * p, r * p * p);
            if (component_.diagonal) return;
            products<false>(d + 1, d + 1 + j, j, d, [&](size_t i, Pair precision) {
                sums.add_cell(j, i - d - 1, pull * cell(d, i - d - 1), precision);
            });
        });
    }

    // The inverse factor is triangular, and `products` reads a few of the zeros beside it.
    void clear_inverse() {
        for (size_t i = 0; !fixed && i < columns(); ++i) {
            for (size_t m = i - i % 4; m < i; ++m) cell(columns() + 1 + i, m) = both(0);
        }
    }

  private:
    template <class Body>
    [[gnu::always_inline]] static void for_range(size_t begin, size_t end, Body body) {
        if constexpr (fixed != 0) {
#pragma GCC unroll 7
            for (size_t i = begin; i < end; ++i) body(i);
        } else {
            for (size_t i = begin; i < end; ++i) body(i);
        }
    }

    size_t columns() const { return fixed ? fixed : columns_; }
    // An odd stride spreads a column over the cache's sets.
    Pair& cell(size_t i, size_t j) const { return table_[i * (columns() | 1) + j]; }
    Pair& inverse(size_t j) const { return cell(columns() + 1, j); }
    Pair& scaled(size_t m) const { return cell(2 * columns() + 1, m); }

    [[gnu::always_inline]] void fill(const Place& place) {
        const size_t d = columns();
        const double* v = component_.matrix;
        const bool correlated = errors_ == Errors::correlated;
        for_range(0, d, [&](size_t i) {
            cell(d, i) = place.field(i) - both(component_.mean[i]);
            for_range(0, i, [&](size_t j) {
                const Pair own = both(component_.diagonal ? 0 : v[i * d + j]);
                cell(i, j) = correlated ? own + place.field(d + triangle(i) + j) : own;
            });
            cell(i, i) = both(v[component_.diagonal ? i : i * d + i]) +
                         place.field(d + (correlated ? triangle(i) + i : i));
        });
    }

    // Calls `use(i, sum)` for the rows from `first` up to `last`, with the sum of cell(i, m) *
    // scaled(m) from `begin` up to `end`. If `upper`, each row starts one column later than the
    // last.
    template <bool upper, class Use>
    [[gnu::always_inline]] void products(size_t first, size_t last, size_t begin, size_t end,
                                         Use use) {
        size_t i = first;
        if constexpr (fixed == 0) {
            for (; i + 4 <= last; i += 4) some_products<4>(i, upper ? i - first : begin, end, use);
            if (i + 2 <= last) some_products<2>(i, upper ? i - first : begin, end, use), i += 2;
        }
        for_range(i, last, [&](size_t top) {
            some_products<1>(top, upper ? top - first : begin, end, use);
        });
    }

    template <size_t height, class Use>
    [[gnu::always_inline]] void some_products(size_t top, size_t begin, size_t end, Use use) {
        // As an array, GCC would clear these in memory.
        Pair a = both(0), b = a, c = a, e = a;
        for_range(begin, end, [&](size_t m) {
            const Pair factor = scaled(m);
            a = a + cell(top, m) * factor;
            if (height > 1) b = b + cell(top + 1, m) * factor;
            if (height > 2) c = c + cell(top + 2, m) * factor, e = e + cell(top + 3, m) * factor;
        });
        use(top, a);
        if (height > 1) use(top + 1, b);
        if (height > 2) use(top + 2, c), use(top + 3, e);
    }

    const size_t columns_;
    const Errors errors_;
    const Gaussian component_;
    Pair* const table_;
};

}  // namespace
}  // namespace usc::simd
