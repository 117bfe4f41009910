#include "usc/mixture/maximization.hpp"

#include <algorithm>
#include <cmath>

namespace usc::mixture {
namespace {

// Below this count a component has lost its objects, and stays as it is.
constexpr double least_count = 1e-100;

// The T that is closest to all covariances: their harmonic mean.
Matrix common_covariance(const Mixture& mixture, bool tied) {
    if (tied) return Cholesky(as_diagonal(Cholesky(mixture[0].covariance).inverse())).inverse();
    Matrix precision;
    for (const Component& component : mixture)
        add(precision, Cholesky(component.covariance).inverse(),
            1 / static_cast<double>(mixture.size()));
    return Cholesky(precision).inverse();
}

void shrink(Matrix& covariance, double count, const Matrix& target, double prior) {
    if (prior == 0) return;
    covariance = scaled(std::move(covariance), count / (count + prior));
    add(covariance, target, prior / (count + prior));
}

// A covariance with a wild value in it needs a floor of its own size to stay positive in rounding.
void keep_above(Matrix& covariance, Matrix floor) {
    for (size_t j = 0; j < floor.columns; ++j)
        floor(0, j) = std::max(floor(0, j), 1e-13 * diagonal(covariance, j));
    raise_to(covariance, floor);
}

}  // namespace

Component expected_moments(const Component& component, const ComponentSums& sums) {
    Component moments = component;
    moments.weight = sums.count;
    if (!(sums.count > least_count && sums.robust > least_count)) return moments;
    const Matrix& v = component.covariance;
    Vector shift = sums.first;
    Matrix scatter = sums.second;
    if (!sums.pull.empty()) {
        // A true value is expected at V a from the mean, and scatters by V - V P V around that.
        add(shift, product(v, sums.pull));
        Matrix excess = sums.outer;
        add(excess, sums.precision, -1);
        add(scatter, sandwich(v, excess));
        add(scatter, v, sums.count - sums.exact_count);
    }
    add(moments.mean, shift, 1 / sums.robust);
    add_outer(scatter, shift, -1 / sums.robust);
    moments.covariance = scaled(std::move(scatter), 1 / sums.count);
    return moments;
}

Component as_observed(Component component, const ComponentSums& sums) {
    if (sums.pull.empty() || !(sums.count > least_count)) return component;
    const Matrix inverse = Cholesky(component.covariance).inverse();
    for (size_t j = 0; j < inverse.columns; ++j) {
        // The precisions' mean, weighted by themselves, which missing values and huge errors do not
        // sway.
        const double exact = diagonal(inverse, j);
        const double usual = (sums.squared_precision[j] + sums.exact_count * exact * exact) /
                             (diagonal(sums.precision, j) + sums.exact_count * exact);
        // In standard units, a lower one says nothing at all.
        if (usual > 1e-4) diagonal(component.covariance, j) += std::max(1 / usual - 1 / exact, 0.0);
    }
    return component;
}

Scoring::Scoring(const Matrix& covariance, const ComponentSums& sums, double prior,
                 double most_gain) {
    if (sums.pull.empty() || most_gain <= 1 || !(sums.count > least_count)) return;
    const size_t d = covariance.columns;
    const Cholesky root(covariance);
    const double all = sums.count + prior, exact = sums.exact_count + prior;
    // In the basis where the covariance is the identity, this is the observed share of information.
    Matrix share =
        scaled(sandwich(transposed(root.factor()), sums.precision), (1 - 1 / most_gain) / all);
    for (size_t j = 0; j < d; ++j)
        diagonal(share, j) += (1 - 1 / most_gain) * exact / all + 1 / most_gain;
    gain_ = product(product(root.factor(), Cholesky(share).inverse()), root.whitener());

    const Matrix inverse = sums.exact_count > 0 ? root.inverse() : Matrix(1, d);
    for (size_t j = 0; j < d; ++j) {
        const double p = diagonal(inverse, j),
                     first = diagonal(sums.precision, j) + sums.exact_count * p;
        const double second = sums.squared_precision[j] + sums.exact_count * p * p;
        evenness_.push_back(second > 0 ? std::min(1.0, first * first / (sums.count * second)) : 0);
    }
    if (!is_diagonal(covariance))
        evenness_.assign(d, *std::min_element(evenness_.begin(), evenness_.end()));
}

Vector Scoring::mean(const Vector& from, Vector to) const {
    if (gain_.rows == 0) return to;
    to = product(gain_, difference(std::move(to), from));
    add(to, from);
    return to;
}

Matrix Scoring::covariance(const Matrix& from, Matrix to) const {
    if (gain_.rows == 0) return to;
    const Matrix least = scaled(to, least_kept);
    Matrix step = to;
    add(step, from, -1);
    const Matrix longer = sandwich(gain_, step);
    for (size_t cell = 0; cell < to.values.size(); ++cell)
        to.values[cell] += evenness_[cell % to.columns] * (longer.values[cell] - step.values[cell]);
    raise_to(to, least);
    return to;
}

double penalty(const Mixture& mixture, const Constraints& constraints) {
    if (constraints.prior == 0) return 0;
    const double common = Cholesky(common_covariance(mixture, constraints.tied)).log_determinant();
    double sum = 0;
    for (const Component& component : mixture)
        sum += Cholesky(component.covariance).log_determinant() - common;
    return constraints.prior * sum / 2;
}

Mixture maximize(const Mixture& mixture, const Sums& sums, const Constraints& constraints,
                 double most_gain) {
    const double prior = constraints.prior;
    const Matrix target = prior > 0 ? common_covariance(mixture, constraints.tied) : Matrix{};
    double total = 0;
    for (const ComponentSums& own : sums.components) total += own.count;

    Mixture next;
    Matrix pooled;
    ComponentSums pooled_sums;
    for (size_t c = 0; c < mixture.size(); ++c) {
        const ComponentSums& own = sums.components[c];
        Component& moved = next.emplace_back(expected_moments(mixture[c], own));
        moved.weight /= total;
        const Scoring scoring(mixture[c].covariance, own, constraints.tied ? 0 : prior, most_gain);
        moved.mean = scoring.mean(mixture[c].mean, std::move(moved.mean));
        if (constraints.tied) {
            add(pooled, moved.covariance, moved.weight);
            pooled_sums += own;
            continue;
        }
        shrink(moved.covariance, own.count, target, prior);
        keep_above(moved.covariance, constraints.floor);
        if (own.pull.empty() || most_gain <= 1) continue;
        moved.covariance = scoring.covariance(mixture[c].covariance, std::move(moved.covariance));
        keep_above(moved.covariance, constraints.floor);
    }
    if (!constraints.tied) return next;

    const double all_priors = prior * static_cast<double>(mixture.size());
    shrink(pooled, total, target, all_priors);
    keep_above(pooled, constraints.floor);
    const Matrix& before = mixture[0].covariance;
    pooled =
        Scoring(before, pooled_sums, all_priors, most_gain).covariance(before, std::move(pooled));
    keep_above(pooled, constraints.floor);
    for (Component& component : next) component.covariance = pooled;
    return next;
}

}  // namespace usc::mixture
