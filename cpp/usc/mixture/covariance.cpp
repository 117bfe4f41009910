#include "usc/mixture/covariance.hpp"

#include <algorithm>
#include <cmath>

#include "usc/support/linear_algebra.hpp"

namespace usc::mixture {
namespace {

void add_multiple(double* to, const double* from, size_t size, double factor) {
    for (size_t j = 0; j < size; ++j) to[j] += factor * from[j];
}

}  // namespace

Matrix diagonal_matrix(Vector entries) {
    Matrix a;
    a.rows = 1;
    a.columns = entries.size();
    a.values = std::move(entries);
    return a;
}

Matrix as_square(Matrix a) {
    if (!is_diagonal(a)) return a;
    Matrix square(a.columns, a.columns);
    add(square, a);
    return square;
}

Matrix as_diagonal(const Matrix& a) {
    Matrix entries(1, a.columns);
    for (size_t j = 0; j < a.columns; ++j) entries(0, j) = diagonal(a, j);
    return entries;
}

Matrix in_form_of(const Matrix& like, Matrix a) {
    return is_diagonal(like) ? as_diagonal(a) : as_square(std::move(a));
}

void mirror(Matrix& a) {
    for (size_t i = 0; i < a.rows; ++i) {
        for (size_t j = 0; j < i; ++j) a(j, i) = a(i, j);
    }
}

Matrix scaled(Matrix a, double factor) {
    for (double& value : a.values) value *= factor;
    return a;
}

void add(Matrix& a, const Matrix& b, double factor) {
    if (a.rows == 0) a = Matrix(b.rows, b.columns);
    if (a.rows == b.rows) return add(a.values, b.values, factor);
    for (size_t j = 0; j < b.columns; ++j) diagonal(a, j) += factor * diagonal(b, j);
}

void add(Vector& a, const Vector& b, double factor) {
    if (a.empty()) a.resize(b.size());
    add_multiple(a.data(), b.data(), b.size(), factor);
}

void add_outer(Matrix& a, const Vector& v, double factor) {
    for (size_t i = 0; i < v.size(); ++i) {
        if (is_diagonal(a)) {
            a(0, i) += factor * (v[i] * v[i]);
        } else {
            for (size_t j = 0; j < v.size(); ++j) a(i, j) += factor * (v[i] * v[j]);
        }
    }
}

Vector difference(Vector a, const Vector& b) {
    add(a, b, -1);
    return a;
}

double dot(const double* a, const double* b, size_t size) {
    // Four chains of additions run at once.
    double sums[4] = {};
    size_t j = 0;
    for (; j + 4 <= size; j += 4) {
        for (size_t lane = 0; lane < 4; ++lane) sums[lane] += a[j + lane] * b[j + lane];
    }
    for (; j < size; ++j) sums[0] += a[j] * b[j];
    return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

Vector product(const Matrix& a, const Vector& v) {
    Vector result(v.size());
    for (size_t i = 0; i < v.size(); ++i)
        result[i] = is_diagonal(a) ? a(0, i) * v[i] : dot(a.row(i), v.data(), v.size());
    return result;
}

Matrix product(const Matrix& a, const Matrix& b) {
    if (is_diagonal(a)) return diagonal_matrix(product(a, b.values));
    Matrix result(a.rows, b.columns);
    for (size_t i = 0; i < a.rows; ++i) {
        for (size_t m = 0; m < a.columns; ++m) {
            if (a(i, m) != 0) add_multiple(result.row(i), b.row(m), b.columns, a(i, m));
        }
    }
    return result;
}

Matrix transposed(const Matrix& a) {
    if (is_diagonal(a)) return a;
    Matrix result(a.columns, a.rows);
    for (size_t i = 0; i < a.rows; ++i) {
        for (size_t j = 0; j < a.columns; ++j) result(j, i) = a(i, j);
    }
    return result;
}

Matrix sandwich(const Matrix& a, const Matrix& b) {
    const Matrix left = product(a, b);
    if (is_diagonal(a)) return product(left, a);
    Matrix result(a.rows, a.rows);
    for (size_t i = 0; i < a.rows; ++i) {
        for (size_t j = 0; j <= i; ++j)
            result(i, j) = result(j, i) = dot(left.row(i), a.row(j), a.columns);
    }
    return result;
}

Cholesky::Cholesky(Matrix a) : factor_(std::move(a)) {
    Matrix& l = factor_;
    for (size_t j = 0; j < l.columns; ++j) {
        const size_t before = is_diagonal(l) ? 0 : j;
        const double *row = l.row(before), entry = diagonal(l, j);
        const double root =
            std::sqrt(std::max({entry - dot(row, row, before), 0x1p-52 * entry, 1e-290}));
        diagonal(l, j) = root;
        for (size_t i = j + 1; i < l.rows; ++i) {
            l(i, j) = (l(i, j) - dot(l.row(i), row, j)) / root;
            l(j, i) = 0;
        }
    }
}

double Cholesky::log_determinant() const {
    double sum = 0;
    for (size_t j = 0; j < factor_.columns; ++j) sum += std::log(diagonal(factor_, j));
    return 2 * sum;
}

Matrix Cholesky::whitener() const {
    Matrix w(factor_.rows, factor_.columns);
    for (size_t i = 0; i < w.columns; ++i) {
        const double inverse = 1 / diagonal(factor_, i);
        for (size_t m = 0; !is_diagonal(w) && m < i; ++m)
            add_multiple(w.row(i), w.row(m), m + 1, -factor_(i, m) * inverse);
        diagonal(w, i) = inverse;
    }
    return w;
}

Matrix Cholesky::inverse() const {
    const Matrix w = whitener();
    if (is_diagonal(w)) return product(w, w);
    Matrix result(w.rows, w.rows);
    for (size_t m = 0; m < w.rows; ++m) {
        for (size_t i = 0; i <= m; ++i) add_multiple(result.row(i), w.row(m), i + 1, w(m, i));
    }
    mirror(result);
    return result;
}

Vector Cholesky::solve(Vector v) const {
    const Matrix& l = factor_;
    if (is_diagonal(l)) return product(inverse(), v);
    for (size_t i = 0; i < v.size(); ++i) v[i] = (v[i] - dot(l.row(i), v.data(), i)) / l(i, i);
    for (size_t i = v.size(); i-- > 0;) {
        v[i] /= l(i, i);
        add_multiple(v.data(), l.row(i), i, -v[i]);
    }
    return v;
}

size_t raise_to(Matrix& a, const Matrix& floor) {
    size_t raised = 0;
    if (is_diagonal(a)) {
        for (size_t j = 0; j < a.columns; ++j) {
            raised += a(0, j) < diagonal(floor, j);
            a(0, j) = std::max(a(0, j), diagonal(floor, j));
        }
        return raised;
    }
    Matrix excess = a;
    add(excess, floor, -1);
    if (cholesky(excess.values.data(), a.rows)) return 0;

    const Cholesky root(as_square(floor));
    const Eigensystem system = symmetric_eigensystem(sandwich(root.whitener(), a));
    for (size_t i = 0; i < a.rows; ++i) {
        if (system.values[i] >= 1) continue;
        const Vector axis(system.vectors.row(i), system.vectors.row(i + 1));
        add_outer(a, product(root.factor(), axis), 1 - system.values[i]);
        ++raised;
    }
    return raised;
}

}  // namespace usc::mixture
