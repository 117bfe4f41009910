#include "usc/mixture/stored.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "usc/support/linear_algebra.hpp"

namespace usc::mixture {
namespace {

// Far more than a fit's arithmetic leaves, as a share of a number that should be exact.
constexpr double rounding = 1e-6;

}  // namespace

void expect(bool condition, const char* problem) {
    if (!condition) throw std::invalid_argument(problem);
}

bool all_finite(const Vector& values) {
    return std::all_of(values.begin(), values.end(), [](double x) { return std::isfinite(x); });
}

bool is_covariance(const Matrix& matrix, size_t size) {
    if (matrix.columns != size || (matrix.rows != size && !is_diagonal(matrix))) return false;
    Vector spreads(size);
    for (size_t j = 0; j < size; ++j) {
        spreads[j] = std::sqrt(diagonal(matrix, j));
        if (!(spreads[j] > 0 && std::isfinite(spreads[j]))) return false;
    }
    if (is_diagonal(matrix)) return true;
    Matrix correlation(size, size);
    for (size_t i = 0; i < size; ++i) {
        for (size_t j = 0; j < size; ++j) {
            correlation(i, j) = matrix(i, j) / spreads[i] / spreads[j];
            const double mirrored = matrix(j, i) / spreads[i] / spreads[j];
            if (!(std::abs(correlation(i, j) - mirrored) <= rounding)) return false;
        }
        correlation(i, i) += rounding;
    }
    return cholesky(correlation.values.data(), size);
}

void validate(const Scale& scale) {
    const Circle& circle = scale.circle;
    expect(all_finite({scale.center, scale.unit, scale.step, scale.common_variance, circle.period,
                       circle.cut}),
           "a column's scale is not finite");
    expect(scale.unit > 0 && std::abs(scale.log_unit - std::log(scale.unit)) <= rounding,
           "a column's unit is not positive, or not that of its logarithm");
    expect(scale.step >= 0 && scale.largest_tie >= 0 && scale.largest_tie <= 1 &&
               scale.common_variance >= 0,
           "a column's ties or errors are out of range");
    expect(circle.period > 0 || (circle.period == 0 && !circle.filled),
           "a column's period is out of range");
}

void validate(const Mixture& mixture, size_t size) {
    expect(size > 0 && !mixture.empty(), "there are no columns or no components");
    double total = 0;
    for (const Component& component : mixture) {
        expect(component.weight >= 0, "a component's weight is negative");
        total += component.weight;
        expect(component.mean.size() == size && all_finite(component.mean),
               "a component's mean is not a finite number for each column");
        expect(is_covariance(component.covariance, size) &&
                   component.covariance.rows == mixture[0].covariance.rows,
               "a component's covariance has the wrong shape, or is not positive definite");
    }
    expect(total > 0 && std::isfinite(total), "the components' weights have no positive sum");
}

void validate(const GaussianMixture& model) {
    const size_t d = model.columns();
    for (const Scale& scale : model.scales) validate(scale);
    validate(model.mixture, d);
    for (const Component& component : model.mixture) {
        expect(component.freedom == 0, "a component is not Gaussian");
        expect(component.covariance.rows == (model.family.diagonal ? 1 : d),
               "a covariance is not of the model's family");
    }
    const Constraints& constraints = model.constraints;
    expect(constraints.prior >= 0 && is_diagonal(constraints.floor) &&
               is_covariance(constraints.floor, d),
           "the constraints are out of range");
}

}  // namespace usc::mixture
