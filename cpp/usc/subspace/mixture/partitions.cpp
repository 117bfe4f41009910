#include "usc/subspace/mixture/partitions.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "usc/mixture/maximization.hpp"
#include "usc/mixture/starts.hpp"
#include "usc/support/linear_algebra.hpp"
#include "usc/support/step.hpp"

namespace usc::subspace {
namespace {

// k-means on more rows would give no better start.
constexpr size_t least_rows = 400, rows_per_center = 16;

}  // namespace

Partitions::Partitions(const Sample& sample, Rows places, Vector weights, bool diagonal)
    : sample_(sample),
      places_(std::move(places)),
      weights_(std::move(weights)),
      whole_(moments_of(sample, places_, weights_, diagonal)) {
    const size_t d = sample.columns();
    Matrix& points = points_[standardized] = Matrix(places_.size(), d);
    for (size_t j = 0; j < d; ++j) {
        const double variance = mixture::diagonal(whole_.covariance, j),
                     inverse = 1 / std::sqrt(variance);
        for (size_t i = 0; i < points.rows; ++i) {
            const double z = (sample.points(places_[i], j) - whole_.mean[j]) * inverse;
            exact_ &= sample.variances(places_[i], j) == 0;
            points(i, j) = z * variance / (variance + sample.variances(places_[i], j));
        }
    }
}

void Partitions::clip_outliers() {
    for (double& z : points_[standardized].values) z = std::clamp(z, -3.0, 3.0);
}

const Matrix& Partitions::points_in(Metric metric) {
    if (points_[metric].rows > 0) return points_[metric];
    const size_t d = sample_.columns();
    if (metric == unscaled) {
        Matrix& points = points_[unscaled] = points_[standardized];
        for (size_t cell = 0; cell < points.values.size(); ++cell)
            points.values[cell] *= std::sqrt(mixture::diagonal(whole_.covariance, cell % d));
        return points;
    }
    if (is_diagonal(whole_.covariance) || places_.size() < 2) return points_[standardized];
    Matrix correlation = whole_.covariance;
    if (exact_) {
        for (size_t cell = 0; cell < d * d; ++cell)
            correlation.values[cell] /= std::sqrt(whole_.covariance(cell / d, cell / d) *
                                                  whole_.covariance(cell % d, cell % d));
    } else {
        correlation = moments_by_label(points_[standardized], weights_,
                                       std::vector<std::int64_t>(places_.size()), 1, false)[0]
                          .covariance;
    }
    // An axis without spread must not be blown up.
    add(correlation, Matrix(1, d, 1e-3));
    Matrix axes = Cholesky(correlation).whitener();
    if (metric == half_sphered) {
        Eigensystem system = symmetric_eigensystem(std::move(correlation));
        axes = std::move(system.vectors);
        for (size_t cell = 0; cell < d * d; ++cell)
            axes.values[cell] /= std::sqrt(std::sqrt(std::max(system.values[cell / d], 1e-3)));
    }
    return points_[metric] = product(points_[standardized], transposed(axes));
}

MeansFit Partitions::k_means_on_some(const Matrix& points, size_t k, Run& run) const {
    // The rows are in the order of their values, so evenly spaced ones are a fair sample.
    const size_t count = std::min(points.rows, std::max(least_rows, rows_per_center * k));
    Matrix some(count, points.columns);
    Vector weights(count);
    for (size_t i = 0; i < count; ++i) {
        std::copy_n(points.row(i * points.rows / count), points.columns, some.row(i));
        weights[i] = weights_[i * points.rows / count];
    }
    Run step = step_of(run);
    MeansFit fit = weighted_k_means(some.view(), weights.data(), k, 0, step);
    fit.cost /= std::accumulate(weights.begin(), weights.end(), 0.0);
    return fit;
}

Mixture Partitions::components(const std::vector<std::int64_t>& labels, size_t k) const {
    std::vector<Rows> places(k);
    std::vector<Vector> weights(k);
    for (size_t i = 0; i < labels.size(); ++i) {
        places[static_cast<size_t>(labels[i])].push_back(places_[i]);
        weights[static_cast<size_t>(labels[i])].push_back(weights_[i]);
    }
    Mixture mixture;
    for (size_t c = 0; c < k; ++c) {
        if (places[c].empty()) continue;
        mixture.push_back(
            moments_of(sample_, places[c], weights[c], is_diagonal(whole_.covariance)));
        mixture.back().weight /= whole_.weight;
    }
    return mixture;
}

Mixture Partitions::k_means(size_t k, Metric metric, Run& run) {
    const Matrix& points = points_in(metric);
    MeansFit fit = k_means_on_some(points, k, run);
    Run step = step_of(run);
    return components(fit.labels.size() == points.rows
                          ? fit.labels
                          : nearest_means(points.view(), std::move(fit.centers), step),
                      k);
}

Mixture Partitions::best_cut() const {
    // By the classification likelihood of two Gaussians, over a histogram of each column.
    constexpr size_t bins = 32;
    const Matrix& points = points_[standardized];
    const auto bin_of = [](double z) {
        return static_cast<size_t>(std::clamp(z * 5 + bins / 2, 0.0, bins - 1.0));
    };
    struct Bin {
        double count = 0, sum = 0, squares = 0;

        void add(const Bin& other, double sign) {
            count += sign * other.count, sum += sign * other.sum, squares += sign * other.squares;
        }
        double likelihood() const {
            return count *
                   (std::log(count) -
                    std::log(std::max(squares / count - std::pow(sum / count, 2), 1e-6)) / 2);
        }
    };
    // A vague value has been pulled to the center, where it would pass for a peak.
    const auto is_sharp = [&](size_t i, size_t j) {
        return sample_.variances(places_[i], j) < mixture::diagonal(whole_.covariance, j);
    };
    std::vector<Bin> histograms(points.columns * bins);
    for (size_t i = 0; i < points.rows; ++i) {
        for (size_t j = 0; j < points.columns; ++j) {
            const double z = points(i, j);
            histograms[j * bins + bin_of(z)].add({1, z, z * z}, is_sharp(i, j) ? weights_[i] : 0);
        }
    }
    double highest = -HUGE_VAL;
    size_t column = 0, cut = 0;
    for (size_t j = 0; j < points.columns; ++j) {
        Bin left, right;
        for (size_t b = 0; b < bins; ++b) right.add(histograms[j * bins + b], 1);
        const double uncut = right.likelihood();
        for (size_t b = 0; b + 1 < bins; ++b) {
            if (histograms[j * bins + b].count == 0) continue;
            left.add(histograms[j * bins + b], 1);
            right.add(histograms[j * bins + b], -1);
            if (std::min(left.count, right.count) < std::max(fewest_members, whole_.weight / 20))
                continue;
            const double gain = left.likelihood() + right.likelihood() - uncut;
            if (gain > highest) highest = gain, column = j, cut = b;
        }
    }
    std::vector<std::int64_t> labels(points.rows);
    for (size_t i = 0; i < points.rows; ++i) labels[i] = bin_of(points(i, column)) > cut;
    return components(labels, 2);
}

size_t Partitions::finer_than(const Component& one, Run& run) {
    // Twice the log-likelihood for each object, less a constant.
    double highest = -Cholesky(one.covariance).log_determinant();
    const Matrix& points = points_in(unscaled);
    const auto d = static_cast<double>(points.columns);
    size_t best = 0;
    for (size_t k = 9; k <= std::min(points.rows / rows_per_center, most_components / 4);
         k += k / 2) {
        const MeansFit means = k_means_on_some(points, k, run);
        const auto count = static_cast<double>(k);
        // The last term is what k-means gains from fitting its own rows.
        const double value = -d * std::log(means.cost / d + 1e-300) - 2 * std::log(count) -
                             2 * (d + 2) * count / static_cast<double>(means.labels.size());
        if (value > highest) highest = value, best = k;
    }
    return best;
}

}  // namespace usc::subspace
