#include "usc/subspace/mixture/factors.hpp"

#include <algorithm>
#include <cmath>

#include "usc/subspace/mixture/screening.hpp"
#include "usc/support/linear_algebra.hpp"
#include "usc/support/parallel_items.hpp"
#include "usc/support/random.hpp"

namespace usc::subspace {
namespace {

// No column is taken to be explained by the factors more fully than this.
constexpr double least_noise = 0.01;

// `transposed` would take a single row for a diagonal matrix.
Matrix by_column(const Matrix& values) {
    Matrix columns = transposed(values);
    if (values.rows == 1) std::swap(columns.rows, columns.columns);
    return columns;
}

// A row for each column, centered and of unit variance, with zero for NaN.
Matrix standardized_columns(const Matrix& values, Vector& means, Vector& spreads, Run& run) {
    Matrix columns = by_column(values);
    means = spreads = Vector(columns.rows);
    parallel_items(run, columns.rows, 4 * columns.columns, [&](size_t j) {
        double *x = columns.row(j), *end = columns.row(j + 1), count = 1e-9, sum = 0;
        for (const double* at = x; at < end; ++at) count += *at == *at, sum += *at == *at ? *at : 0;
        for (double* at = x; at < end; ++at) *at = *at == *at ? *at - sum / count : 0;
        means[j] = sum / count;
        spreads[j] = std::sqrt(dot(x, x, columns.columns) / count + 1e-12);
        for (double* at = x; at < end; ++at) *at /= spreads[j];
    });
    return columns;
}

void orthonormalize(Matrix& rows) {
    for (size_t a = 0; a < rows.rows; ++a) {
        for (size_t b = 0; b <= a; ++b) {
            const double common = dot(rows.row(a), rows.row(b), rows.columns);
            for (size_t i = 0; i < rows.columns; ++i)
                rows(a, i) = b < a ? rows(a, i) - common * rows(b, i)
                                   : rows(a, i) / std::sqrt(common + 1e-200);
        }
    }
}

Matrix projections(const Matrix& columns, const Matrix& basis, Run& run) {
    Matrix result(columns.rows, basis.rows);
    parallel_items(run, columns.rows, basis.values.size(), [&](size_t j) {
        for (size_t f = 0; f < basis.rows; ++f)
            result(j, f) = dot(columns.row(j), basis.row(f), basis.columns);
    });
    return result;
}

// The scores on the principal axes that stand out of the noise, a unit vector each, by subspace
// iteration. Unless the noise is known to be even, some columns may be all noise, and an axis must
// stand out of that.
Matrix principal_scores(const Matrix& columns, bool even_noise, Run& run) {
    const size_t d = columns.rows, n = columns.columns;
    const size_t most = std::min({most_factors, n / 4, d / 4});
    Matrix basis(most + 2, n), gram(basis.rows, basis.rows);
    Random(0).normals(basis.values.data(), basis.values.size());
    for (int step = 0;; ++step) {
        orthonormalize(basis);
        const Matrix along = projections(columns, basis, run);
        if (step == 4) {
            gram = product(transposed(along), along);
            break;
        }
        constexpr size_t block = 256;
        std::vector<Matrix> parts(divide_up(d, block), Matrix(basis.rows, n));
        parallel_blocks(run, d, block, [&](size_t begin, size_t end, size_t) {
            for (size_t j = begin; j < end; ++j) {
                for (size_t f = 0; f < basis.rows; ++f) {
                    double *sum = parts[begin / block].row(f), weight = along(j, f);
                    for (size_t i = 0; i < n; ++i) sum[i] += weight * columns(j, i);
                }
            }
        });
        basis = {};
        for (const Matrix& part : parts) add(basis, part);
    }
    const Eigensystem system = symmetric_eigensystem(gram);
    Rows order = all_rows(gram.rows);
    std::stable_sort(order.begin(), order.end(),
                     [&](size_t a, size_t b) { return system.values[a] > system.values[b]; });
    double rest = dot(columns.values.data(), columns.values.data(), n * d);
    Matrix axes(0, gram.rows);
    for (size_t f = 0; f < most; ++f) {
        // The edge of Marchenko and Pastur's law for what the earlier axes leave.
        const auto rows = static_cast<double>(n - 1 - f), width = static_cast<double>(d - f);
        const double edge = rest / (rows * width) * std::pow(std::sqrt(rows) + std::sqrt(width), 2);
        if (!(system.values[order[f]] > 1.05 * edge)) break;
        rest -= even_noise ? system.values[order[f]] : rest / width;
        axes.values.insert(axes.values.end(), system.vectors.row(order[f]),
                           system.vectors.row(order[f] + 1));
        ++axes.rows;
    }
    Matrix scores(axes.rows, n);
    for (size_t f = 0; f < axes.rows; ++f) {
        for (size_t b = 0; b < basis.rows; ++b) {
            for (size_t i = 0; i < n; ++i) scores(f, i) += axes(f, b) * basis(b, i);
        }
    }
    return scores;
}

}  // namespace

Factors find_factors(const Matrix& values, size_t most_kept, Run& run) {
    const size_t n = values.rows, d = values.columns;
    Vector means, spreads;
    Matrix columns = standardized_columns(values, means, spreads, run);
    Matrix scores = principal_scores(columns, false, run),
           along = projections(columns, scores, run);
    if (scores.rows > 0) {
        // Principal axes are factors only if the noise is the same in all columns.
        parallel_items(run, d, n, [&](size_t j) {
            const double all = dot(columns.row(j), columns.row(j), n),
                         explained = dot(along.row(j), along.row(j), scores.rows);
            const double unit = std::sqrt(std::max(1 - explained / (all + 1e-300), least_noise));
            for (size_t i = 0; i < n; ++i) columns(j, i) /= unit;
            spreads[j] *= unit;
        });
        scores = principal_scores(columns, true, run), along = projections(columns, scores, run);
    }
    const size_t q = scores.rows;
    Vector noise(d), coverage(d);
    parallel_items(run, d, n * (q + 2), [&](size_t j) {
        double* x = columns.row(j);
        const auto count = static_cast<double>(n - static_cast<size_t>(std::count(x, x + n, 0.0)));
        coverage[j] = std::max(count, 1.0) / static_cast<double>(n);
        for (size_t i = 0; i < n; ++i) x[i] = x[i] == 0 ? NAN : x[i];
        for (size_t f = 0; f < q; ++f) {
            for (size_t i = 0; i < n; ++i) x[i] -= along(j, f) / coverage[j] * scores(f, i);
        }
        for (size_t i = 0; i < n; ++i) noise[j] += x[i] == x[i] ? x[i] * x[i] : 0;
        noise[j] =
            std::max(noise[j] / std::max(count - 1 - static_cast<double>(q), 1.0), least_noise);
    });

    Factors factors;
    factors.kept =
        telling_columns(by_column(values), columns, peaked_by_factors(along, scores, noise, run),
                        std::min(most_kept, d / 2), run);
    if (factors.kept.empty() && q == 0) factors.kept = {0};
    factors.loadings = Matrix(d - factors.kept.size(), q);
    Matrix precision(q, q);
    for (size_t j = 0; j < d; ++j) {
        if (std::binary_search(factors.kept.begin(), factors.kept.end(), j)) continue;
        double* row = factors.loadings.row(factors.others.size());
        for (size_t f = 0; f < q; ++f)
            row[f] = along(j, f) / coverage[j] * spreads[j] / std::sqrt(static_cast<double>(n));
        factors.others.push_back(j);
        factors.mean.push_back(means[j]);
        factors.noise.push_back(noise[j] * spreads[j] * spreads[j]);
        add_outer(precision, {row, row + q}, 1 / factors.noise.back());
    }
    for (size_t f = 0; f < q; ++f) precision(f, f) += 1e-6 * (1 + precision(f, f));
    const Cholesky root(precision);
    factors.exact_covariance = root.inverse();
    factors.exact_log_determinant = root.log_determinant();
    double strongest = 0;
    for (size_t f = 0; f < q; ++f) strongest = std::max(strongest, precision(f, f));
    for (size_t f = 0; f < q; ++f)
        factors.ridges.push_back(bend_share * bend_share * strongest / precision(f, f));
    return factors;
}

// One sweep of expectation propagation, from standard Gaussian scores.
void Factors::replace_observations(Pdf& pdf) const {
    const size_t q = loadings.columns;
    Matrix covariance = as_square(Matrix(1, q, 1.0));
    Vector scores(q), loading(q);
    const auto take_in = [&](size_t o, const Observation* one) {
        const size_t j = others[o];
        loading.assign(loadings.row(o), loadings.row(o + 1));
        const Vector reach = q > 0 ? product(covariance, loading) : Vector{};
        const double center = expected(o, scores.data()),
                     variance = dot(reach.data(), loading.data(), q) + noise[o];
        if (one) {
            const Site site = site_of(*one, center, variance);
            pdf.values[j] = site.value, pdf.variances[j] = site.variance;
        }
        if (q == 0) return;
        add(scores, reach, (pdf.values[j] - center) / (variance + pdf.variances[j]));
        add_outer(covariance, reach, -1 / (variance + pdf.variances[j]));
    };
    for (size_t o = 0; o < others.size(); ++o) {
        if (!std::isnan(pdf.values[others[o]])) take_in(o, nullptr);
    }
    std::vector<Observation> left;
    for (const Observation& one : pdf.observations) {
        const auto at = std::lower_bound(kept.begin(), kept.end(), one.column);
        const auto before = static_cast<size_t>(at - kept.begin());
        if (at != kept.end() && *at == one.column)
            left.emplace_back(one).column = before;
        else
            take_in(one.column - before, &one);
    }
    pdf.observations = std::move(left);
}

void Factors::narrow(Pdf& pdf) const {
    if (!pdf.observations.empty()) replace_observations(pdf);
    const size_t q = loadings.columns;
    const bool has_errors = pdf.errors == Errors::independent;
    // Generalised least squares, from the precision of an exact row less what the errors take.
    Vector pull(q), loading(q);
    Matrix lost;
    double square = 0, log_determinant = 0, variances = 1, measured = 0;
    for (size_t o = 0; o < others.size(); ++o) {
        const double residual = pdf.values[others[o]] - mean[o];
        const double variance = noise[o] + (has_errors ? pdf.variances[others[o]] : 0);
        const double precision = residual == residual ? 1 / variance : 0;
        if (precision < 1 / noise[o]) {
            if (lost.rows == 0) lost = Matrix(q, q);
            loading.assign(loadings.row(o), loadings.row(o + 1));
            add_outer(lost, loading, 1 / noise[o] - precision);
        }
        if (precision == 0) continue;
        for (size_t f = 0; f < q; ++f) pull[f] += loadings(o, f) * residual * precision;
        square += residual * residual * precision;
        measured += 1;
        variances *= variance;
        if (variances < 1e-200 || variances > 1e200)
            log_determinant += std::log(variances), variances = 1;
    }
    Matrix covariance = exact_covariance;
    double log_precision = exact_log_determinant;
    if (lost.rows > 0) {
        Matrix precision = Cholesky(exact_covariance).inverse();
        // The factor keeps it positive where all is lost.
        add(precision, lost, 1e-6 - 1);
        const Cholesky root(precision);
        covariance = root.inverse();
        log_precision = root.log_determinant();
    }
    const Vector scores = product(covariance, pull);
    pdf.log_weights[0] -=
        (square - dot(scores.data(), pull.data(), q) + log_determinant + std::log(variances) +
         log_precision + (measured - static_cast<double>(q)) * std::log(2 * 3.141592653589793)) /
        2;

    pdf.variances.resize(pdf.values.size());
    for (size_t j = 0; j < size(); ++j) {
        const size_t f = j - kept.size();
        const bool is_score = j >= kept.size();
        pdf.values[j] = !is_score ? pdf.values[kept[j]] : measured > 0 ? scores[f] : NAN;
        pdf.variances[j] = is_score     ? std::max(covariance(f, f) - exact_covariance(f, f), 0.0)
                           : has_errors ? pdf.variances[kept[j]]
                                        : 0;
    }
    pdf.values.resize(size());
    pdf.variances.resize(size());
    if (lost.rows == 0) return;
    pdf.errors = Errors::independent;
    if (q < 2 || size() > most_correlated_columns) return;
    // Missing columns may leave a combination of the scores unknown, and each of them well measured
    // without it.
    Vector fields(triangle(size()));
    for (size_t j = 0; j < size(); ++j) fields[triangle(j) + j] = pdf.variances[j];
    for (size_t f = 0; f < q; ++f) {
        for (size_t g = 0; g < f; ++g)
            fields[triangle(kept.size() + f) + kept.size() + g] =
                covariance(f, g) - exact_covariance(f, g);
    }
    pdf.variances = std::move(fields);
    pdf.errors = Errors::correlated;
}

}  // namespace usc::subspace
