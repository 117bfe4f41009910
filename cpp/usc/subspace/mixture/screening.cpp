#include "usc/subspace/mixture/screening.hpp"

#include <algorithm>
#include <cmath>

#include "usc/subspace/mixture/boxes.hpp"
#include "usc/support/parallel_items.hpp"
#include "usc/support/sort.hpp"

namespace usc::subspace {
namespace {

// With a higher leverage, a factor rests on so few columns that it cannot stand in for them.
constexpr double most_leverage = 0.1;
// Pairs cost the square of the columns, times the rows that their correlations are taken from.
constexpr size_t most_paired_columns = 2000, rows_for_pairs = 256;

Vector sorted_row(const Matrix& columns, size_t j) {
    Vector sorted;
    std::copy_if(columns.row(j), columns.row(j + 1), std::back_inserter(sorted),
                 [](double x) { return x == x; });
    sort_numbers(sorted);
    return sorted;
}

// The log-likelihood ratio of the densest stretch of values, against an even spread over three
// times as many.
double gain_of_best_spike(const Vector& sorted) {
    double best = 0;
    for (size_t m = sorted.size() / 4; m >= std::max<size_t>(8, sorted.size() / 32); m /= 2) {
        double share = 1.0 / 3;
        for (size_t i = m; i + 2 * m < sorted.size(); ++i) {
            // The narrower flank, or any tail would make a spike of the values beside it.
            const double width = sorted[i + m] - sorted[i] + 1e-9,
                         flank = std::min(sorted[i] - sorted[i - m],
                                          sorted[i + 2 * m] - sorted[i + m]) +
                                 1e-9;
            share = std::min(share, width / (width + 2 * flank));
        }
        best = std::max(best, -static_cast<double>(m) *
                                  (std::log(3 * share) + 2 * std::log(1.5 * (1 - share))));
    }
    return best;
}

// What the values gain from being cut into two Gaussians of one variance.
double gain_of_best_cut(const Vector& sorted) {
    const auto count = static_cast<double>(sorted.size());
    double sum = 0, left = 0, between = 0, share = 0.5;
    for (const double x : sorted) sum += x;
    const double squares = dot(sorted.data(), sorted.data(), sorted.size()) - sum * sum / count;
    for (size_t i = 1; i < sorted.size(); ++i) {
        const auto size = static_cast<double>(i);
        left += sorted[i - 1] - sum / count;
        const double removed = left * left * count / (size * (count - size));
        if (removed > between && std::min(size, count - size) >= fewest_members)
            between = removed, share = size / count;
    }
    return count * (share * std::log(share) + (1 - share) * std::log(1 - share) -
                    std::log(1 - between / (squares * (1 + 1e-9) + 1e-9)) / 2);
}

// Whether a box is narrow in its first two columns, and they do not go together among the other
// rows too. Any correlation makes some boxes dense.
bool is_cluster(const Box& box, const Matrix& columns) {
    Component inside{0, Vector(2), Matrix(2, 2)}, outside = inside;
    for (size_t i = 0; i < columns.columns; ++i) {
        const Vector x{columns(box.columns[0], i), columns(box.columns[1], i)};
        Component& side =
            std::binary_search(box.rows.begin(), box.rows.end(), i) ? inside : outside;
        if (!std::isnan(x[0] + x[1])) side = merged(side, {1, x, Matrix(2, 2)});
    }
    const Matrix &a = inside.covariance, &c = outside.covariance;
    const double narrowness = std::sqrt(c(0, 0) * c(1, 1) / (a(0, 0) * a(1, 1) + 1e-300));
    return narrowness > 2 * sharp_ratio * sharp_ratio &&
           c(0, 1) * c(0, 1) < (0.1 + 9 / (outside.weight + 1)) * c(0, 0) * c(1, 1);
}

// For each column, the gain of a cut through its sum with the one most correlated with it. Groups
// that differ in a few of many columns make no factor, and may have no valley in any one.
Vector gains_in_pairs(const Matrix& residuals, Run& run) {
    const size_t d = residuals.rows, n = residuals.columns, some = std::min(n, rows_for_pairs);
    Vector gains(d);
    if (d > most_paired_columns || some < 2 * fewest_members) return gains;
    Matrix units(d, some);
    Vector lengths(d);
    for (size_t j = 0; j < d; ++j) {
        for (size_t i = 0; i < some; ++i)
            units(j, i) = std::isnan(residuals(j, i * n / some)) ? 0 : residuals(j, i * n / some);
        lengths[j] = std::sqrt(dot(units.row(j), units.row(j), some) + 1e-300);
        for (size_t i = 0; i < some; ++i) units(j, i) /= lengths[j];
    }
    const Matrix correlations = product(units, transposed(units));
    parallel_items(run, d, d + n, [&](size_t j) {
        size_t other = j == 0;
        for (size_t k = 0; k < d; ++k)
            other = k != j && std::abs(correlations(j, k)) > std::abs(correlations(j, other))
                        ? k
                        : other;
        const double r = correlations(j, other);
        if (r * r * static_cast<double>(some) < 4 * std::log(static_cast<double>(d))) return;
        Matrix sum(1, n);
        for (size_t i = 0; i < n; ++i)
            sum(0, i) = residuals(j, i) +
                        std::copysign(lengths[j] / lengths[other], r) * residuals(other, i);
        gains[j] = gain_of_best_cut(sorted_row(sum, 0));
    });
    return gains;
}

}  // namespace

std::vector<char> peaked_by_factors(const Matrix& along, const Matrix& scores, const Vector& noise,
                                    Run& run) {
    const size_t q = scores.rows, n = scores.columns;
    Vector strengths(q);
    for (size_t cell = 0; cell < along.values.size(); ++cell)
        strengths[cell % q] += along.values[cell] * along.values[cell];
    std::vector<char> peaked(along.rows);
    parallel_items(run, along.rows, 32 * n, [&](size_t j) {
        double leverage = 0;
        for (size_t f = 0; f < q; ++f) leverage += along(j, f) * along(j, f) / strengths[f];
        if (leverage > most_leverage ||
            dot(along.row(j), along.row(j), q) < static_cast<double>(n) * noise[j])
            return;
        Vector fitted(n);
        for (size_t f = 0; f < q; ++f) {
            for (size_t i = 0; i < n; ++i) fitted[i] += along(j, f) * scores(f, i);
        }
        sort_numbers(fitted);
        peaked[j] = std::max(gain_of_best_cut(fitted), gain_of_best_spike(fitted)) >
                    std::log(static_cast<double>(n));
    });
    return peaked;
}

Rows telling_columns(const Matrix& columns, const Matrix& residuals,
                     const std::vector<char>& explained, size_t most, Run& run) {
    const size_t d = residuals.rows;
    Vector gains = gains_in_pairs(residuals, run);
    parallel_items(run, d, 32 * residuals.columns, [&](size_t j) {
        gains[j] = std::max({gains[j], gain_of_best_cut(sorted_row(residuals, j)),
                             explained[j] ? 0 : gain_of_best_spike(sorted_row(columns, j))});
    });
    Rows kept;
    const auto keep = [&](size_t j) {
        if (kept.size() < most && std::find(kept.begin(), kept.end(), j) == kept.end())
            kept.push_back(j);
    };
    const size_t medoids = std::clamp<size_t>(200'000'000 / residuals.values.size(), 32, 256);
    for (const Box& box : propose_boxes(columns, medoids, Random(0), run)) {
        // Among so many columns, chance alone gives boxes of about this quality.
        if (box.quality > 2 * std::log(static_cast<double>(d * medoids)) &&
            is_cluster(box, columns)) {
            for (const size_t j : box.columns) {
                if (!explained[j]) keep(j);
            }
        }
    }
    Rows order = all_rows(d);
    std::stable_sort(order.begin(), order.end(),
                     [&](size_t a, size_t b) { return gains[a] > gains[b]; });
    for (const size_t j : order) {
        if (gains[j] > std::log(static_cast<double>(d * d * residuals.columns)) &&
            kept.size() + most_factors < most_exact_columns)
            keep(j);
    }
    std::sort(kept.begin(), kept.end());
    return kept;
}

}  // namespace usc::subspace
