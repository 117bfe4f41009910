#include "usc/data/counts.hpp"

#include <cmath>
#include <utility>

#include "usc/support/parallel.hpp"

namespace usc {
namespace {

constexpr double prior_count = 0.5;

/// Digamma and trigamma: the mean and the variance of the logarithm of a gamma variate.
std::pair<double, double> log_gamma_moments(double shape) {
    double mean = 0, variance = 0;
    for (; shape < 12; shape += 1) mean -= 1 / shape, variance += 1 / (shape * shape);
    const double r = 1 / shape, s = r * r;
    mean += std::log(shape) - r / 2 - s * (1.0 / 12 - s * (1.0 / 120 - s * (1.0 / 252 - s / 240)));
    variance += r + s / 2 + r * s * (1.0 / 6 - s * (1.0 / 30 - s * (1.0 / 42 - s / 30)));
    return {mean, variance};
}

/// Marsaglia and Tsang, "A simple method for generating gamma variables".
double draw_gamma(double shape, Random& random) {
    if (shape < 1) {
        const double scale = std::pow(1 - random.uniform(), 1 / shape);
        return scale * draw_gamma(shape + 1, random);
    }
    const double d = shape - 1.0 / 3, c = 1 / (3 * std::sqrt(d));
    while (true) {
        double z;
        random.normals(&z, 1);
        const double t = c * z;
        if (t <= -1) continue;
        // With v = (1 + t)^3, this is 1 - v + log(v) in a form that holds for huge shapes too.
        const double gap = 3 * (std::log1p(t) - t) - t * t * (3 + t);
        if (std::log(1 - random.uniform()) <= z * z / 2 + d * gap)
            return d * (1 + t) * (1 + t) * (1 + t);
    }
}

}  // namespace

void count_moments(const Counts& counted, double* mean, double* std, Run& run) {
    const size_t d = counted.counts.columns;
    parallel_blocks(
        run, counted.counts.rows, block_size(16 * d), [&](size_t begin, size_t end, size_t) {
            for (size_t i = begin; i < end; ++i) {
                for (size_t j = 0; j < d; ++j) {
                    const Counts::Link& link = counted.links[j];
                    const double shape = counted.counts(i, j) + prior_count,
                                 exposure = counted.exposure(i, j) + counted.prior_exposure[j];
                    double center = shape / exposure, spread = std::sqrt(shape) / exposure;
                    if (link.logarithmic != 0) {
                        const auto [log_mean, log_variance] = log_gamma_moments(shape);
                        center = log_mean - std::log(exposure), spread = std::sqrt(log_variance);
                    }
                    mean[i * d + j] = (center - link.offset) / link.slope;
                    std[i * d + j] = spread / std::abs(link.slope);
                }
            }
        });
}

double draw_counted(const Counts& counted, size_t object, size_t column, Random& random) {
    const double count = counted.counts(object, column);
    if (std::isnan(count)) return count;
    const Counts::Link& link = counted.links[column];
    const double rate = draw_gamma(count + prior_count, random) /
                        (counted.exposure(object, column) + counted.prior_exposure[column]);
    return ((link.logarithmic != 0 ? std::log(rate) : rate) - link.offset) / link.slope;
}

}  // namespace usc
