#include "usc/subspace/mixture/correlations.hpp"

#include <algorithm>
#include <cmath>

namespace usc::subspace {
namespace {

// No factor may take all that is left of a column's variance.
constexpr double most_explained = 0.99;

// The least-squares factor of a matrix with a zero diagonal, by coordinate descent.
Vector best_factor(const Matrix& residual, const Vector& unexplained) {
    const size_t d = residual.rows;
    Vector squares(d);
    for (size_t i = 0; i < d; ++i) squares[i] = dot(residual.row(i), residual.row(i), d);
    const auto lead =
        static_cast<size_t>(std::max_element(squares.begin(), squares.end()) - squares.begin());
    Vector loadings(residual.row(lead), residual.row(lead + 1));
    add(loadings, Vector(loadings),
        std::pow(squares[lead] / static_cast<double>(d) + 1e-300, -0.25) - 1);
    for (int sweep = 0; sweep < 6; ++sweep) {
        double length = dot(loadings.data(), loadings.data(), d);
        for (size_t i = 0; i < d; ++i) {
            const double others = std::max(length - loadings[i] * loadings[i], 1e-300),
                         most = std::sqrt(most_explained * unexplained[i]);
            loadings[i] =
                std::clamp(dot(residual.row(i), loadings.data(), d) / others, -most, most);
            length = others + loadings[i] * loadings[i];
        }
    }
    return loadings;
}

struct Target {
    Matrix residual;  // What the factors leave, off the diagonal.
    Vector unexplained;
    double parameters, factor_cost = 0, shrinkage = 1, length = 0;

    void measure(const Matrix& correlations, double freedom) {
        double squares = 0, noise = 0;
        for (size_t i = 0; i < residual.rows; ++i) {
            for (size_t j = 0; j < i; ++j) {
                const double free = 1 - correlations(i, j) * correlations(i, j);
                squares += residual(i, j) * residual(i, j);
                noise += (std::min(free * free, unexplained[i] * unexplained[j]) + 1e-5) / freedom;
            }
        }
        shrinkage = shrinkage_for(squares / noise);
        length = factor_cost + parameters * std::log(std::max(squares, noise) / noise) / 2;
    }
};

}  // namespace

double occam_factor(double parameters, double shrinkage) {
    return parameters / 2 * (1 - shrinkage - std::log(shrinkage));
}

double shrink_correlations(Matrix& correlations, double freedom) {
    const size_t d = correlations.columns;
    for (size_t j = 0; j < d; ++j) diagonal(correlations, j) = 1;
    if (is_diagonal(correlations)) return 0;
    Target best{correlations, Vector(d, 1.0), static_cast<double>(triangle(d - 1))};
    for (size_t j = 0; j < d; ++j) best.residual(j, j) = 0;
    best.measure(correlations, freedom);
    while (best.shrinkage < 1 && best.parameters > 3 * static_cast<double>(d)) {
        const Vector loadings = best_factor(best.residual, best.unexplained);
        const double strength =
            freedom * dot(loadings.data(), loadings.data(), d) / static_cast<double>(d);
        Target next = best;
        add_outer(next.residual, loadings, -1);
        for (size_t j = 0; j < d; ++j) {
            next.residual(j, j) = 0;
            next.unexplained[j] -= loadings[j] * loadings[j];
            next.factor_cost += (1 + std::log1p(strength / next.unexplained[j])) / 2;
        }
        next.parameters -= static_cast<double>(d);
        next.measure(correlations, freedom);
        if (!(next.length < best.length)) break;
        best = std::move(next);
    }
    add(correlations, best.residual, -best.shrinkage);
    return best.factor_cost + occam_factor(best.parameters, best.shrinkage);
}

}  // namespace usc::subspace
