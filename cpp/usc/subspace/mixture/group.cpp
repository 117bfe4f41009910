#include "usc/subspace/mixture/group.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "usc/mixture/maximization.hpp"

namespace usc::subspace {
namespace {

// The mean square of the Mahalanobis distances under `outer`, for offsets with these second
// moments.
double mean_square(const Matrix& offsets, const Component& outer) {
    return dot(Cholesky(outer.covariance).inverse().values.data(), offsets.values.data(),
               offsets.values.size());
}

}  // namespace

Group::Group(const Sample& sample, const Scored& fit, const Shares& shares, size_t c)
    : components{c},
      moments(as_observed(fit.mixture[c], fit.sums.components[c])),
      between(sample.columns()),
      coverage(sample.columns()) {
    const Shares::Members& members = shares.members[c];
    moments.weight = members.count + 1e-9;
    for (size_t j = 0; j < sample.columns(); ++j)
        log_widths.push_back(std::log(diagonal(moments.covariance, j)) / 2);
    for (size_t i = 0; i < members.places.size(); ++i) {
        for (size_t j = 0; j < sample.columns(); ++j)
            coverage[j] += sample.variances(members.places[i], j) < simd::absent_variance
                               ? members.weights[i] / count()
                               : 0;
    }
}

void Group::absorb(Group& other) {
    const double share = other.count() / (count() + other.count());
    for (size_t j = 0; j < between.size(); ++j)
        between[j] += share * (other.between[j] - between[j] +
                               (1 - share) * std::pow(other.moments.mean[j] - moments.mean[j], 2));
    moments = merged(moments, other.moments);
    add(log_widths, difference(other.log_widths, log_widths), other.count() / count());
    add(coverage, difference(other.coverage, coverage), other.count() / count());
    components.insert(components.end(), other.components.begin(), other.components.end());
    other.components.clear();
}

double Group::breadth() const { return std::accumulate(log_widths.begin(), log_widths.end(), 0.0); }

double sharpness(const Group& narrow, const Group& broad) {
    double sum = 0;
    for (size_t j = 0; j < narrow.log_widths.size(); ++j)
        sum += std::min(narrow.coverage[j], broad.coverage[j]) *
               std::max(broad.log_widths[j] - narrow.log_widths[j] - std::log(sharp_ratio), 0.0);
    return sum;
}

bool could_be_cusp(const Component& narrow, const Component& broad, double broad_count) {
    double square = 0;
    for (size_t j = 0; j < narrow.mean.size(); ++j)
        square +=
            std::pow(narrow.mean[j] - broad.mean[j], 2) /
            (diagonal(narrow.covariance, j) + 9 * diagonal(broad.covariance, j) / broad_count);
    return square < static_cast<double>(narrow.mean.size());
}

bool is_peak_in(const Group& narrow, const Group& broad) {
    const auto d = static_cast<double>(narrow.between.size());
    if (d < 2 || 2 * narrow.count() > broad.count()) return false;
    // Components that tile a flat population are narrower than it, and those in its tails wider.
    const auto log_extent = [](const Group& group, size_t j) {
        return std::log(std::exp(2 * group.log_widths[j]) + group.between[j]) / 2;
    };
    double sum = 0;
    for (size_t j = 0; j < narrow.between.size(); ++j) {
        const double ratio = log_extent(broad, j) - log_extent(narrow, j);
        if (ratio < std::log(peak_ratio)) return false;
        sum += ratio;
    }
    return sum > d * std::log(sharp_ratio) &&
           !could_be_cusp(narrow.moments, broad.moments, broad.count()) &&
           sum + std::log(narrow.count() / broad.count()) > std::log(sharp_ratio) &&
           lies_within(narrow.moments, broad.moments);
}

bool fits_inside(const Component& narrow, const Component& broad) {
    return mean_square(narrow.covariance, broad) < 1.2 * static_cast<double>(narrow.mean.size());
}

bool lies_within(const Component& inner, const Component& outer) {
    Matrix offsets = inner.covariance;
    add_outer(offsets, difference(inner.mean, outer.mean), 1);
    // Twice the mean of chi-square, and three of its standard deviations.
    const auto d = static_cast<double>(inner.mean.size());
    return mean_square(offsets, outer) < 2 * (d + 3 * std::sqrt(2 * d));
}

bool share_a_subspace(const Group& a, const Group& b) {
    double sum = 0;
    for (size_t j = 0; j < a.log_widths.size(); ++j) {
        const double wider = std::max(a.log_widths[j], b.log_widths[j]), place = a.moments.mean[j];
        // In standard units the data has the width 1, and lies within 3 of the origin.
        const double remoteness = std::pow(std::max(std::abs(place) - 3, 0.0), 2) / 2;
        const double apart = std::abs(place - b.moments.mean[j]) / std::exp(wider);
        const bool both_sharp = -wider - std::log(sharp_ratio) > compact_sharpness &&
                                std::min(a.coverage[j], b.coverage[j]) > 0.5;
        if (both_sharp && apart > sharp_ratio) return false;
        if (apart < 1) sum += std::max(remoteness - wider - std::log(sharp_ratio), 0.0);
    }
    return sum > shared_sharpness;
}

}  // namespace usc::subspace
