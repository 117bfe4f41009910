#include "usc/subspace/mixture/valleys.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace usc::subspace {
namespace {

// No plateau could explain a lower valley, so none is tried.
constexpr double beyond_doubt = 0.18;

struct Peak {
    double weight, center, width;

    double height(double x) const {
        return weight * 0.3989422804014327 / width *
               std::exp(-std::pow((x - center) / width, 2) / 2);
    }
};

// Two groups' objects on the line where their centers are 0 and 1.
struct Projection {
    Projection(const Sample& sample, const Shares& shares, const Group& first, const Group& second);

    Vector places, weights;
    Peak peaks[2];
    /// The rows of the smaller group, whatever they weigh.
    double fewest_rows = HUGE_VAL;
    /// The step of the lattice along the line. No valley lies between neighbouring values.
    double resolution = 0;
};

Projection::Projection(const Sample& sample, const Shares& shares, const Group& first,
                       const Group& second) {
    const size_t d = sample.columns();
    const Vector &origin = first.moments.mean, step = difference(second.moments.mean, origin);
    Matrix both = first.moments.covariance;
    add(both, second.moments.covariance);
    Vector axis = Cholesky(both).solve(step);
    const double length = dot(axis.data(), step.data(), d);
    if (!(length > 1e-9)) return;
    for (double& x : axis) x /= length;
    for (size_t j = 0; j < d; ++j)
        resolution = std::max(resolution, std::abs(axis[j]) * sample.steps[j]);
    const auto peak = [&](const Group& group, double center) {
        return Peak{group.count() / (first.count() + second.count()), center,
                    std::sqrt(dot(axis.data(), product(group.moments.covariance, axis).data(), d))};
    };
    peaks[0] = peak(first, 0), peaks[1] = peak(second, 1);

    const auto project = [&](size_t row, double weight) {
        const double *x = sample.points.row(row), *errors = sample.variances.row(row);
        double place = 0, blur = 0, seen = 1;
        for (size_t j = 0; j < d; ++j)
            place += axis[j] * (x[j] - origin[j]), blur += axis[j] * axis[j] * errors[j];
        // An object whose errors span the gap would fill any valley, so its better values place it.
        if (blur > std::pow(std::max(peaks[0].width, peaks[1].width), 2)) {
            place = seen = 0;
            for (size_t j = 0; j < d; ++j) {
                const double variance = diagonal(both, j) / 2,
                             trusted = axis[j] * variance / (variance + errors[j]);
                place += trusted * (x[j] - origin[j]), seen += trusted * step[j];
            }
        }
        if (seen >= 0.5) places.push_back(place / seen), weights.push_back(weight);
    };
    for (const Group* group : {&first, &second}) {
        double rows = 1e-9;
        for (const size_t c : group->components) {
            const Shares::Members& members = shares.members[c];
            for (size_t i = 0; i < members.places.size(); ++i)
                project(members.places[i], members.weights[i]), rows += members.degrees[i];
        }
        fewest_rows = std::min(fewest_rows, rows);
    }
}

// By a triangular kernel, with Silverman's bandwidth for the width of the nearer peak.
double lowest_density(const Projection& line) {
    constexpr size_t steps = 24;
    double density[steps + 1] = {};
    const double smoothing = 2.5 * std::pow(line.fewest_rows, -0.2);
    for (size_t s = 0; s <= steps; ++s) {
        const double at = static_cast<double>(s) / steps;
        const double width = line.peaks[0].width + (line.peaks[1].width - line.peaks[0].width) * at;
        const double per_reach = 1 / std::max(smoothing * width, line.resolution);
        for (size_t i = 0; i < line.places.size(); ++i)
            density[s] += line.weights[i] *
                          std::max(1 - std::abs(line.places[i] - at) * per_reach, 0.0) * per_reach;
    }
    double lowest = 1;
    for (size_t s = 1; s < steps; ++s) {
        const double peak = std::min(*std::max_element(density, density + s),
                                     *std::max_element(density + s + 1, density + steps + 1));
        lowest = std::min(lowest, density[s] / (peak + 1e-300));
    }
    return lowest;
}

// Whether the objects are likelier under one plateau with Gaussian flanks than under two Gaussians.
// Any flat population is cut into peaks, and chance often puts a dip between them.
bool is_plateau(Projection line) {
    const Vector &places = line.places, &weights = line.weights;
    const double count = std::accumulate(weights.begin(), weights.end(), 0.0);
    double mean = 0, variance = 1e-300;
    for (size_t i = 0; i < places.size(); ++i) mean += weights[i] * places[i] / count;
    for (size_t i = 0; i < places.size(); ++i)
        variance += weights[i] * std::pow(places[i] - mean, 2) / count;
    const double spread = std::sqrt(variance), strays = 1e-3 / spread;
    const auto likelihood = [&](auto density) {
        double sum = 0;
        for (size_t i = 0; i < places.size(); ++i)
            sum += weights[i] * std::log(density(places[i]) + strays);
        return sum;
    };
    // Student's scale is not the Gaussian's, so the peaks take a few steps of EM.
    for (int step = 0; step < 3; ++step) {
        double sums[2][3] = {{1e-9}, {1e-9}};
        for (size_t i = 0; i < places.size(); ++i) {
            const double x = places[i],
                         heights[] = {line.peaks[0].height(x), line.peaks[1].height(x)};
            for (size_t side = 0; side < 2; ++side) {
                const double weight =
                    weights[i] * heights[side] / (heights[0] + heights[1] + strays);
                sums[side][0] += weight, sums[side][1] += weight * x,
                    sums[side][2] += weight * x * x;
            }
        }
        for (size_t side = 0; side < 2; ++side) {
            const double *sum = sums[side], center = sum[1] / sum[0];
            line.peaks[side] = {sum[0] / (sums[0][0] + sums[1][0]), center,
                                std::sqrt(std::max(sum[2] / sum[0] - center * center, 1e-12))};
        }
    }
    const double of_peaks =
        likelihood([&](double x) { return line.peaks[0].height(x) + line.peaks[1].height(x); });
    // The flanks' share of the standard deviation.
    for (const double flank : {0.06, 0.2, 0.4}) {
        const double half = spread * std::sqrt(3 * (1 - flank * flank)),
                     scale = 1 / (flank * spread * std::sqrt(2.0));
        const auto plateau = [&](double x) {
            return (std::erf((x - mean + half) * scale) - std::erf((x - mean - half) * scale)) /
                   (4 * half);
        };
        if (likelihood(plateau) + plateau_bonus > of_peaks) return true;
    }
    return false;
}

}  // namespace

double valley_floor(const Sample& sample, const Shares& shares, const Group& first,
                    const Group& second) {
    Projection line(sample, shares, first, second);
    if (line.places.empty()) return 1;
    const double lowest = lowest_density(line);
    return lowest > beyond_doubt && lowest < 1 && is_plateau(std::move(line)) ? 1 : lowest;
}

}  // namespace usc::subspace
