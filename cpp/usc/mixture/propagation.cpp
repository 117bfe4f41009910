#include "usc/mixture/propagation.hpp"

#include <algorithm>
#include <cmath>

namespace usc::mixture {
namespace {

// A site is kept while its cavity has moved by less than this share of its standard deviation, and
// so is the robust weight. The probability is stationary, so its error is of the second order.
constexpr double settled = 0.05;
constexpr int most_sweeps = 8;

}  // namespace

// Gaussian elimination of the measured columns, which are put last.
void Propagation::condition(const Component& component, const Block& block, size_t row) {
    const Matrix& v = component.covariance;
    prior_mean_.resize(size_);
    prior_.resize(diagonal_ ? size_ : size_ * size_);
    if (diagonal_) {
        for (size_t i = 0; i < size_; ++i) {
            prior_mean_[i] = component.mean[observations_[i].column];
            prior_[i] = v(0, observations_[i].column) + observations_[i].error_variance;
        }
        return;
    }
    order_.clear();
    for (size_t i = 0; i < size_; ++i) order_.push_back(observations_[i].column);
    for (size_t j = 0; j < block.columns; ++j) {
        if (block.error(row, j, j) < simd::absent_variance) order_.push_back(j);
    }
    // Each row of the triangle starts with the residual, which is that of 0 in an observed column.
    const size_t count = order_.size(), stride = count + 1;
    scratch_.resize(count * stride);
    for (size_t a = 0; a < count; ++a) {
        double* cells = &scratch_[a * stride];
        const size_t j = order_[a];
        cells[0] = (a < size_ ? 0 : block.value(row, j)) - component.mean[j];
        for (size_t b = 0; b <= a; ++b) cells[b + 1] = v(j, order_[b]);
        cells[a + 1] += a < size_ ? observations_[a].error_variance : block.error(row, j, j);
        for (size_t b = size_; block.errors == Errors::correlated && b < a; ++b)
            cells[b + 1] += block.error(row, j, order_[b]);
    }
    for (size_t last = count; last-- > size_;) {
        const double* known = &scratch_[last * stride];
        const double inverse =
            1 / std::max(known[last + 1], 0x1p-52 * v(order_[last], order_[last]));
        for (size_t a = 0; a < last; ++a) {
            double *cells = &scratch_[a * stride], slope = known[a + 1] * inverse;
            for (size_t b = 0; b <= a + 1; ++b) cells[b] -= slope * known[b];
        }
    }
    for (size_t a = 0; a < size_; ++a) {
        const double* cells = &scratch_[a * stride];
        prior_mean_[a] = -cells[0];
        for (size_t b = 0; b < a; ++b) prior_[a * size_ + b] = prior_[b * size_ + a] = cells[b + 1];
        variance(prior_, a) = std::max(cells[a + 1], 1e-13 * v(order_[a], order_[a]));
    }
}

void Propagation::narrow(double ratio) {
    narrowing_ *= ratio;
    if (narrowing_ > 1e100 || narrowing_ < 1e-100)
        log_narrowing_ += std::log(narrowing_), narrowing_ = 1;
}

void Propagation::multiply(size_t i, double precision, double pull) {
    const double own = variance(covariance_, i), ratio = std::max(1 + precision * own, 1e-12);
    const double inverse = 1 / ratio, shift = (pull - precision * mean_[i]) * inverse;
    narrow(ratio);
    if (diagonal_ || size_ == 1) {
        mean_[i] += own * shift, covariance_[i] = own * inverse;
        return;
    }
    for (size_t a = 0; a < size_; ++a) scratch_[a] = covariance_[i * size_ + a];
    for (size_t a = 0; a < size_; ++a) {
        mean_[a] += scratch_[a] * shift;
        double *cells = &covariance_[a * size_], slope = scratch_[a] * precision * inverse;
        const double least = 1e-12 * cells[a];
        for (size_t b = 0; b < size_; ++b) cells[b] -= slope * scratch_[b];
        cells[a] = std::max(cells[a], least);
    }
}

void Propagation::start_over(double precision_factor) {
    covariance_.resize(prior_.size());
    for (size_t cell = 0; cell < prior_.size(); ++cell)
        covariance_[cell] = prior_[cell] / precision_factor;
    mean_.assign(size_, 0.0);
    log_narrowing_ = 0, narrowing_ = 1;
    for (size_t i = 0; i < size_; ++i) {
        if (terms_[i].precision > 0) multiply(i, terms_[i].precision, terms_[i].pull);
    }
}

bool Propagation::update(size_t i) {
    Term& term = terms_[i];
    // The cavity, which is the Gaussian without this site.
    const double own = variance(covariance_, i),
                 widening = 1 / std::max(1 - term.precision * own, 1e-12);
    const double v = own * widening, m = (mean_[i] - own * term.pull) * widening;
    if (std::abs(v - term.cavity_variance) < 2 * settled * v &&
        (m - term.cavity_mean) * (m - term.cavity_mean) < settled * settled * v)
        return false;
    const Tilted after = tilt(observations_[i], prior_mean_[i] + m, v);
    const double mean = after.mean - prior_mean_[i], inverse = 1 / after.variance;
    const double precision = (v - after.variance) * inverse / v,
                 pull = (mean - m) * inverse + precision * m;
    multiply(i, precision - term.precision, pull - term.pull);
    // The tilted probability over the site's integral on the cavity.
    term = {precision,
            pull,
            m,
            v,
            after.log_probability - (pull * (mean + m) - precision * mean * m) / 2,
            v * inverse};
    return true;
}

double Propagation::run(const Component& component, const Block& block, size_t row, double* robust,
                        Site* sites) {
    observations_ = &block.observations[block.first_observation[row]];
    size_ = block.first_observation[row + 1] - block.first_observation[row];
    diagonal_ = is_diagonal(component.covariance);
    condition(component, block, row);
    terms_.assign(size_, {});

    // Student's t is a Gaussian whose precision has the factor u, of mean 1 and this freedom.
    const double freedom = component.freedom + block.measured[row], given = robust ? *robust : 1;
    double u = 1;
    start_over(given);
    for (int sweep = 1;; ++sweep) {
        bool moved = false;
        for (size_t i = 0; i < size_; ++i) moved |= update(i);
        if (sweep == most_sweeps) break;
        double information = 0, square = 0;
        for (size_t i = 0; robust && i < size_; ++i) {
            information += terms_[i].precision * variance(covariance_, i);
            square += mean_[i] * (terms_[i].pull - terms_[i].precision * mean_[i]);
        }
        const double next =
            robust ? (freedom + information) / (freedom + std::max(square, 0.0) / u) : 1;
        if (std::abs(next - u) > settled * u)
            start_over(given * (u = next));
        else if (!moved || diagonal_ || size_ == 1)
            break;
    }
    double log_probability = 0;
    for (size_t i = 0; i < size_; ++i) {
        const Term& term = terms_[i];
        const double inverse = 1 / term.precision;
        sites[i] = {prior_mean_[i] + term.pull * inverse,
                    given * u * inverse + observations_[i].error_variance};
        log_probability += term.log_scale + term.pull * mean_[i] / 2;
        narrow(1 / term.narrowing);
    }
    log_probability -= (log_narrowing_ + std::log(narrowing_)) / 2;
    if (u != 1) *robust *= u, log_probability += freedom * (std::log(u) - u + 1) / 2;
    return std::min(log_probability, 0.0);
}

}  // namespace usc::mixture
