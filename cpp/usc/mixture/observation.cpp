#include "usc/mixture/observation.hpp"

#include <algorithm>
#include <cmath>

namespace usc::mixture {
namespace {

constexpr double log_root_two_pi = 0.9189385332046728;

// log Phi(z), the hazard phi(z) / Phi(z), and the variance of a standard Gaussian above -z.
struct Tail {
    double log_probability = 0, hazard = 0, variance = 1;

    explicit Tail(double z) {
        if (z > 8) return;
        const double log_density = -z * z / 2 - log_root_two_pi;
        if (z > -20) {
            const double probability = std::erfc(-z * 0.7071067811865476) / 2;
            log_probability = std::log(probability);
            hazard = std::exp(log_density) / probability;
            variance = 1 - hazard * (z + hazard);
            return;
        }
        // The asymptotic series of Mills's ratio.
        const double t = 1 / (z * z);
        hazard = -z * (1 + t * (1 - t * (2 - 10 * t)));
        log_probability = log_density - std::log(hazard);
        variance = t * (1 - t * (6 - 50 * t));
    }
};

// Each of these takes a Gaussian for x = offset + slope * y.

Tilted above_zero(double mean, double variance) {
    const double spread = std::sqrt(variance);
    const Tail tail(mean / spread);
    return {tail.log_probability, mean + spread * tail.hazard, variance * tail.variance};
}

// The likelihood is 1 below zero and exp(-x) above, so this is a mixture of two cut Gaussians.
Tilted zero_count(double mean, double variance) {
    Tilted below = above_zero(-mean, variance), above = above_zero(mean - variance, variance);
    above.log_probability += variance / 2 - mean;
    const double gap = above.log_probability - below.log_probability,
                 odds = std::exp(-std::abs(gap));
    const double share = (gap > 0 ? 1 : odds) / (1 + odds), step = above.mean + below.mean;
    return {std::max(below.log_probability, above.log_probability) + std::log1p(odds),
            share * above.mean - (1 - share) * below.mean,
            share * above.variance + (1 - share) * (below.variance + share * step * step)};
}

// With the terms of the order 1 / count, which make it exact where the Gaussian is flat.
Tilted linear_count(double count, double mean, double variance) {
    const double half = (mean - variance) / 2, root = std::sqrt(half * half + count * variance);
    const double mode = half > 0 ? half + root : count * variance / (root - half);
    const double ratio = variance * count / (mode * mode), share = ratio / (1 + ratio);
    const double skew = share * share / count;
    return {count * std::log(mode) - mode - (mode - mean) * (mode - mean) / (2 * variance) -
                std::log(1 + ratio) / 2 + skew * (5 * share / 6 - 0.75),
            mode * (1 + skew), variance / (1 + ratio) * (1 + skew * (4 * share - 3))};
}

Tilted exponential_count(double count, double mean, double variance) {
    // The mode solves count - exp(x) = (x - mean) / variance. Newton's method descends to it from
    // any point above, and the second bound keeps that short for a far mean.
    const double reach = std::max(count + std::max(mean, 0.0) / variance, 1.0);
    double x = mean + count * variance, expected = 0;
    if (x > 0) x = std::min(x, std::log(reach));
    for (int step = 0; step < 50; ++step) {
        expected = std::exp(x);
        const double change =
            ((count - expected) * variance - (x - mean)) / (1 + expected * variance);
        x += change;
        if (std::abs(change) > 1e-2) continue;
        expected *= 1 + change * (1 + change / 2);
        break;
    }
    const double ratio = variance * expected, left = variance / (1 + ratio);
    return {
        count * x - expected - (x - mean) * (x - mean) / (2 * variance) - std::log(1 + ratio) / 2,
        x - expected * left * left / 2, left};
}

double log_factorial(double count) {
    double product = 1, n = count + 1;
    for (; n < 8; ++n) product *= n;
    const double t = 1 / (n * n);
    return (n - 0.5) * std::log(n) - n + log_root_two_pi +
           (1.0 / 12 - t * (1.0 / 360 - t / 1260)) / n - std::log(product);
}

}  // namespace

Observation Observation::counted(size_t column, double count, double exposure, Counts::Link link) {
    Observation one{column, Kind::count, exposure * link.slope, exposure * link.offset};
    if (link.logarithmic != 0)
        one = {column, Kind::count_of_log, link.slope, link.offset + std::log(exposure)};
    one.count = count;
    if (count > 1 && count < large_count) one.log_factorial = mixture::log_factorial(count);
    return one;
}

Tilted tilt(const Observation& one, double mean, double variance) {
    const bool limit = one.kind == Observation::Kind::limit;
    const double from = limit ? one.slope * (mean - one.offset) : one.offset + one.slope * mean,
                 before = std::max(one.slope * one.slope * variance, 1e-100);
    const Tilted x = limit ? above_zero(from, before)
                     : one.kind == Observation::Kind::count_of_log
                         ? exponential_count(one.count, from, before)
                     : one.count == 0 ? zero_count(from, before)
                                      : linear_count(one.count, from, before);
    // All three likelihoods are log-concave, and so can only narrow a Gaussian.
    return {std::min(x.log_probability - one.log_factorial, 0.0),
            mean + (x.mean - from) / one.slope,
            variance * std::clamp(x.variance / before, least_precision, 1 - least_precision)};
}

Site site_of(const Observation& one, double mean, double variance) {
    variance += one.error_variance;
    const Tilted after = tilt(one, mean, variance);
    const double gain = variance / (variance - after.variance);
    return {mean + gain * (after.mean - mean), gain * after.variance + one.error_variance};
}

Site site_of_large_count(const Observation& one, double& log_weight) {
    const bool linear = one.kind == Observation::Kind::count;
    const double mean = linear ? one.count + 1 : std::log(one.count - 0.5),
                 variance = linear ? one.count + 1 : 1 / (one.count - 0.5);
    log_weight -= std::log(std::abs(one.slope) * (linear ? 1 : one.count));
    return {(mean - one.offset) / one.slope, variance / one.slope / one.slope};
}

}  // namespace usc::mixture
