#include "usc/support/linear_algebra.hpp"

#include <algorithm>
#include <cmath>

namespace usc {
namespace {

void rotate(double& a, double& b, double cosine, double sine) {
    const double first = cosine * a - sine * b;
    b = sine * a + cosine * b;
    a = first;
}

}  // namespace

bool cholesky(double* matrix, size_t size, double smallest_pivot) {
    for (size_t i = 0; i < size; ++i) {
        double* row = matrix + i * size;
        for (size_t j = 0; j <= i; ++j) {
            const double* earlier = matrix + j * size;
            double rest = row[j];
            for (size_t l = 0; l < j; ++l) rest -= row[l] * earlier[l];
            if (j == i && !(rest > smallest_pivot)) return false;
            row[j] = j < i ? rest / earlier[j] : std::sqrt(rest);
        }
        std::fill(row + i + 1, row + size, 0.0);
    }
    return true;
}

Eigensystem symmetric_eigensystem(Matrix matrix) {
    const size_t size = matrix.rows;
    Eigensystem system{std::vector<double>(size), Matrix(size, size)};
    double largest = 0;
    for (size_t i = 0; i < size; ++i) {
        system.vectors(i, i) = 1;
        largest = std::max(largest, std::abs(matrix(i, i)));
    }
    constexpr int max_sweeps = 40;
    bool rotated = true;
    for (int sweep = 0; rotated && sweep < max_sweeps; ++sweep) {
        rotated = false;
        for (size_t p = 0; p < size; ++p) {
            for (size_t q = p + 1; q < size; ++q) {
                if (!(std::abs(matrix(p, q)) > 1e-16 * largest)) continue;
                rotated = true;
                const double theta = (matrix(q, q) - matrix(p, p)) / (2 * matrix(p, q));
                const double tangent =
                    std::copysign(1.0, theta) / (std::abs(theta) + std::sqrt(theta * theta + 1));
                const double cosine = 1 / std::sqrt(tangent * tangent + 1), sine = tangent * cosine;
                for (size_t l = 0; l < size; ++l) rotate(matrix(l, p), matrix(l, q), cosine, sine);
                for (size_t l = 0; l < size; ++l) {
                    rotate(matrix(p, l), matrix(q, l), cosine, sine);
                    rotate(system.vectors(p, l), system.vectors(q, l), cosine, sine);
                }
            }
        }
    }
    for (size_t i = 0; i < size; ++i) system.values[i] = matrix(i, i);
    return system;
}

}  // namespace usc
