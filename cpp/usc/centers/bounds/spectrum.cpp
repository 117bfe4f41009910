#include "usc/centers/bounds/spectrum.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <stdexcept>

namespace usc::centers {
namespace {

// Leaves the diagonal in the matrix, and returns the entries beside it. The rows of `basis` are
// reflected alike.
std::vector<double> tridiagonalize(Matrix& matrix, Matrix& basis, Run& run) {
    const size_t n = matrix.rows;
    std::vector<double> beside(n), image(n);
    for (size_t i = 0; i + 1 < n; ++i) {
        if (i % 16 == 15) run.checkpoint();
        const size_t rest = n - i - 1;
        double* normal = matrix.row(i) + i + 1;
        const double length =
            std::copysign(std::sqrt(dot_product(normal, normal, rest)), normal[0]);
        if (length * length < DBL_MIN / DBL_EPSILON) continue;
        beside[i] = -length;
        normal[0] += length;
        const double factor = 1 / (length * normal[0]);
        for (size_t r = 0; r < rest; ++r)
            image[r] = factor * dot_product(matrix.row(i + 1 + r) + i + 1, normal, rest);
        add_multiple(image.data(), -factor / 2 * dot_product(image.data(), normal, rest), normal,
                     rest);
        for (size_t r = 0; r < rest; ++r) {
            double* row = matrix.row(i + 1 + r) + i + 1;
            const double along = normal[r], across = image[r];
            for (size_t c = 0; c < rest; ++c) row[c] -= along * image[c] + across * normal[c];
        }
        std::fill(image.begin(), image.end(), 0.0);
        for (size_t r = 0; r < rest; ++r)
            add_multiple(image.data(), normal[r], basis.row(i + 1 + r), basis.columns);
        for (size_t r = 0; r < rest; ++r)
            add_multiple(basis.row(i + 1 + r), -factor * normal[r], image.data(), basis.columns);
    }
    return beside;
}

// One QL step with Wilkinson's shift, on the rows from `first` to `last`.
void ql_step(std::vector<double>& diagonal, std::vector<double>& beside, size_t first, size_t last,
             Matrix& basis) {
    const double slope = (diagonal[first + 1] - diagonal[first]) / (2 * beside[first]);
    double bulge = diagonal[last] - diagonal[first] +
                   beside[first] / (slope + std::copysign(std::hypot(slope, 1.0), slope));
    double sine = 1, cosine = 1, moved = 0;
    for (size_t i = last; i-- > first;) {
        const double off = sine * beside[i], kept = cosine * beside[i];
        const double length = beside[i + 1] = std::sqrt(off * off + bulge * bulge);
        if (length == 0) {
            diagonal[i + 1] -= moved, beside[last] = 0;
            return;
        }
        sine = off / length, cosine = bulge / length;
        const double lower = diagonal[i + 1] - moved,
                     turn = (diagonal[i] - lower) * sine + 2 * cosine * kept;
        moved = sine * turn;
        diagonal[i + 1] = lower + moved;
        bulge = cosine * turn - kept;
        double *a = basis.row(i), *b = basis.row(i + 1);
        for (size_t c = 0; c < basis.columns; ++c) {
            const double second = sine * a[c] + cosine * b[c];
            a[c] = cosine * a[c] - sine * b[c], b[c] = second;
        }
    }
    diagonal[first] -= moved, beside[first] = bulge, beside[last] = 0;
}

}  // namespace

double dot_product(const double* a, const double* b, size_t size) {
    double sums[4] = {};
    size_t i = 0;
    for (; i + 4 <= size; i += 4) {
        for (size_t lane = 0; lane < 4; ++lane) sums[lane] += a[i + lane] * b[i + lane];
    }
    for (; i < size; ++i) sums[0] += a[i] * b[i];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

Eigensystem large_eigensystem(Matrix matrix, bool vectors, Run& run) {
    const size_t n = matrix.rows;
    Eigensystem system{std::vector<double>(n), Matrix(n, vectors ? n : 0)};
    for (size_t i = 0; vectors && i < n; ++i) system.vectors(i, i) = 1;
    const double negligible =
        DBL_EPSILON * std::sqrt(dot_product(matrix.row(0), matrix.row(0), n * n));
    std::vector<double> beside = tridiagonalize(matrix, system.vectors, run);
    for (size_t i = 0; i < n; ++i) system.values[i] = matrix(i, i);
    // Two or three steps settle a value.
    constexpr size_t most_steps = 60;
    for (size_t first = 0; first < n; ++first) {
        for (size_t step = 0;; ++step) {
            size_t last = first;
            while (last + 1 < n && std::abs(beside[last]) > negligible) ++last;
            if (last == first) break;
            if (step == most_steps) throw std::runtime_error("an eigenvalue did not converge");
            ql_step(system.values, beside, first, last, system.vectors);
        }
    }
    return system;
}

}  // namespace usc::centers
