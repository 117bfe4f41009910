#include "usc/mixture/propagation.hpp"

#include <algorithm>
#include <cmath>

namespace usc::mixture {
namespace {

// Sweeps end when none moves a mean by this share of its standard deviation, nor the robust weight
// by this share of itself. The probability is stationary, so its error is of the second order.
constexpr double settled = 0.03;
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

void Propagation::multiply(size_t i, double precision, double pull) {
    const double own = variance(covariance_, i), ratio = std::max(1 + precision * own, 1e-12);
    const double shift = (pull - precision * mean_[i]) / ratio;
    narrowing_ *= ratio;
    if (narrowing_ > 1e100) log_narrowing_ += std::log(narrowing_), narrowing_ = 1;
    if (diagonal_ || size_ == 1) {
        mean_[i] += own * shift, covariance_[i] = own / ratio;
        return;
    }
    scratch_.assign(&covariance_[i * size_], &covariance_[i * size_] + size_);
    for (size_t a = 0; a < size_; ++a) {
        mean_[a] += scratch_[a] * shift;
        double *cells = &covariance_[a * size_], slope = scratch_[a] * precision / ratio;
        const double least = 1e-12 * cells[a];
        for (size_t b = 0; b < size_; ++b) cells[b] -= slope * scratch_[b];
        cells[a] = std::max(cells[a], least);
    }
}

double Propagation::run(const Component& component, const Block& block, size_t row, double* robust,
                        Site* sites) {
    observations_ = &block.observations[block.first_observation[row]];
    size_ = block.first_observation[row + 1] - block.first_observation[row];
    diagonal_ = is_diagonal(component.covariance);
    condition(component, block, row);
    precisions_.assign(size_, 0.0);
    pulls_.assign(size_, 0.0);
    covariance_.resize(prior_.size());

    // Student's t is a Gaussian whose precision has the factor u, of mean 1 and this freedom.
    const double freedom = component.freedom + block.measured[row], given = robust ? *robust : 1;
    const bool coupled = !diagonal_ && size_ > 1;
    double u = 1, log_probability = 0;
    for (int sweep = 0; sweep < most_sweeps; ++sweep) {
        if (sweep == 0 || robust) {
            for (size_t cell = 0; cell < prior_.size(); ++cell)
                covariance_[cell] = prior_[cell] / (given * u);
            mean_.assign(size_, 0.0);
            log_narrowing_ = 0, narrowing_ = 1;
            for (size_t i = 0; sweep > 0 && i < size_; ++i) multiply(i, precisions_[i], pulls_[i]);
        }
        bool moved = false;
        log_probability = 0;
        for (size_t i = 0; i < size_; ++i) {
            // The cavity, which is the Gaussian without this site.
            const double own = variance(covariance_, i);
            const double rest = std::max(1 - precisions_[i] * own, 1e-12), v = own / rest,
                         m = (mean_[i] - own * pulls_[i]) / rest;
            const Tilted after = tilt(observations_[i], prior_mean_[i] + m, v);
            const double mean = after.mean - prior_mean_[i];
            const double precision = (v - after.variance) / (v * after.variance),
                         pull = (mean - m) / after.variance + precision * m;
            moved |= (mean - mean_[i]) * (mean - mean_[i]) > settled * settled * after.variance;
            // Less the logarithm of the site's integral over the cavity.
            log_probability += after.log_probability + std::log(v / after.variance) / 2 -
                               (pull * (mean + m) - precision * mean * m) / 2;
            multiply(i, precision - precisions_[i], pull - pulls_[i]);
            precisions_[i] = precision, pulls_[i] = pull;
        }
        double information = 0, square = 0;
        for (size_t i = 0; i < size_; ++i) {
            log_probability += pulls_[i] * mean_[i] / 2;
            information += precisions_[i] * variance(covariance_, i);
            square += mean_[i] * (pulls_[i] - precisions_[i] * mean_[i]);
        }
        const double next =
            robust ? (freedom + information) / (freedom + std::max(square, 0.0) / u) : 1;
        if (sweep + 1 == most_sweeps || (!(coupled && moved) && std::abs(next - u) < settled * u))
            break;
        u = next;
    }
    for (size_t i = 0; i < size_; ++i) {
        sites[i] = {prior_mean_[i] + pulls_[i] / precisions_[i],
                    given * u / precisions_[i] + observations_[i].error_variance};
    }
    log_probability -= (log_narrowing_ + std::log(narrowing_)) / 2;
    if (u != 1) *robust *= u, log_probability += freedom * (std::log(u) - u + 1) / 2;
    return std::min(log_probability, 0.0);
}

}  // namespace usc::mixture
