#include "usc/data/correlation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "usc/support/linear_algebra.hpp"
#include "usc/support/parallel.hpp"

namespace usc {
namespace {

// Catalogues print correlations to as few as two decimals, which moves eigenvalues by about this.
constexpr double rounding_allowance = 0.02;

// Cholesky's method on the largest remaining pivot, which ends cleanly when the rank is used up.
// Returns whether `factor` reproduces the matrix.
bool factor_semidefinite(Matrix rest, double* factor, Run& run) {
    constexpr double negligible = 1e-12;
    const size_t size = rest.rows;
    std::fill_n(factor, size * size, 0.0);
    std::vector<double> column(size);
    for (size_t step = 0; step < size; ++step) {
        if (step % 16 == 15) run.checkpoint();
        size_t pivot = 0;
        for (size_t i = 1; i < size; ++i) pivot = rest(i, i) > rest(pivot, pivot) ? i : pivot;
        if (rest(pivot, pivot) <= negligible) break;
        const double root = std::sqrt(rest(pivot, pivot));
        for (size_t i = 0; i < size; ++i)
            factor[i * size + step] = column[i] = rest(pivot, i) / root;
        for (size_t i = 0; i < size; ++i) {
            for (size_t j = 0; j < size; ++j) rest(i, j) -= column[i] * column[j];
        }
    }
    return std::all_of(rest.values.begin(), rest.values.end(),
                       [](double x) { return std::abs(x) < 1e-6; });
}

// Lifts the eigenvalues by the least amount that works, and scales back to a unit diagonal.
// `correlation` is scratch space of the matrix's size.
bool factor_correlation(double* matrix, Matrix& correlation, Run& run) {
    const size_t size = correlation.rows;
    std::copy_n(matrix, size * size, correlation.values.begin());
    // Most matrices are far from singular, and pivoting would only slow them down.
    constexpr double safe_pivot = 1e-6;
    if (cholesky(matrix, size, safe_pivot)) return true;
    if (factor_semidefinite(correlation, matrix, run)) return true;
    for (double lift = rounding_allowance / 4096; lift <= rounding_allowance; lift *= 2) {
        run.checkpoint();
        for (size_t cell = 0; cell < size * size; ++cell)
            matrix[cell] = correlation.values[cell] / (1 + lift);
        for (size_t i = 0; i < size; ++i) matrix[i * size + i] = 1;
        if (cholesky(matrix, size)) return true;
    }
    return false;
}

}  // namespace

std::optional<size_t> factor_correlations(double* matrices, size_t count, size_t size, Run& run) {
    std::vector<char> valid(count);
    parallel_blocks(run, count, block_size(size * size * size),
                    [&](size_t begin, size_t end, size_t) {
                        Matrix scratch(size, size);
                        for (size_t i = begin; i < end; ++i)
                            valid[i] = factor_correlation(matrices + i * size * size, scratch, run);
                    });
    const auto first_invalid = std::find(valid.begin(), valid.end(), false);
    if (first_invalid == valid.end()) return std::nullopt;
    return static_cast<size_t>(first_invalid - valid.begin());
}

Matrix covariance(const Objects& objects, size_t object) {
    const size_t size = objects.dimensions();
    const double* std = objects.std.row(object);
    const double* factor = objects.densities.factors ? objects.densities.factor(object) : nullptr;
    Matrix result(size, size);
    for (size_t i = 0; i < size; ++i) {
        if (std::isnan(std[i])) continue;
        result(i, i) = std[i] * std[i];
        for (size_t j = 0; factor && j < i; ++j) {
            if (std::isnan(std[j])) continue;
            const double* row = factor + i * size;
            result(i, j) = result(j, i) =
                std[i] * std[j] * std::inner_product(row, row + size, factor + j * size, 0.0);
        }
    }
    return result;
}

}  // namespace usc
