#pragma once

// Algebra of covariance matrices. A matrix of one row stands for the diagonal matrix with those
// entries, and the operands of one call are of the same kind unless it says otherwise.

#include <vector>

#include "usc/support/matrix.hpp"

namespace usc::mixture {

using Vector = std::vector<double>;

inline bool is_diagonal(const Matrix& a) { return a.rows == 1; }
inline double& diagonal(Matrix& a, size_t j) { return a(is_diagonal(a) ? 0 : j, j); }
inline double diagonal(const Matrix& a, size_t j) { return a(is_diagonal(a) ? 0 : j, j); }

Matrix diagonal_matrix(Vector entries);
Matrix as_square(Matrix a);
/// Without the entries off the diagonal.
Matrix as_diagonal(const Matrix& a);
/// `a` as a matrix of the same kind as `like`.
Matrix in_form_of(const Matrix& like, Matrix a);
/// Copies the lower triangle to the upper.
void mirror(Matrix& a);

Matrix scaled(Matrix a, double factor);
/// a += factor * b. An empty `a` counts as zero, and `b` may be diagonal in any case.
void add(Matrix& a, const Matrix& b, double factor = 1);
void add(Vector& a, const Vector& b, double factor = 1);
/// a += factor * v v'
void add_outer(Matrix& a, const Vector& v, double factor);
Vector difference(Vector a, const Vector& b);
double dot(const double* a, const double* b, size_t size);

Vector product(const Matrix& a, const Vector& v);
Matrix product(const Matrix& a, const Matrix& b);
Matrix transposed(const Matrix& a);
/// a b a', for a symmetric b.
Matrix sandwich(const Matrix& a, const Matrix& b);

/// The Cholesky factorisation a = L L'. A pivot that rounding has spoilt is taken as tiny.
class Cholesky {
  public:
    explicit Cholesky(Matrix a);

    const Matrix& factor() const { return factor_; }
    double log_determinant() const;
    /// The inverse of L.
    Matrix whitener() const;
    Matrix inverse() const;
    Vector solve(Vector v) const;

  private:
    Matrix factor_;
};

/// Makes `a - floor` positive semidefinite, by raising the eigenvalues of `a` relative to `floor`
/// to 1, which maximises a Gaussian likelihood under that constraint. Returns how many were raised.
/// `floor` may be diagonal in any case.
size_t raise_to(Matrix& a, const Matrix& floor);

}  // namespace usc::mixture
