#include "usc/subspace/mixture/dependence.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "usc/support/linear_algebra.hpp"
#include "usc/support/parallel.hpp"

namespace usc::mixture {
namespace {

// The logarithm of an object's joint density under a profile, over the product of its marginal
// ones.
class Dependence {
  public:
    explicit Dependence(const Cells& cells) : cells_(cells), objects_(cells.objects()) {}

    double operator()(const Profile& profile, size_t row) {
        columns_.clear();
        for (const std::uint32_t j : profile.columns) {
            if (cells_.variance(j)[row] < simd::missing_variance) columns_.push_back(j);
        }
        // Errors that are small beside the cluster cannot matter, however they are related.
        const auto matters = [&](size_t j) {
            return cells_.variance(j)[row] > 0.1f * profile.fits[j].variance;
        };
        columns_.erase(std::stable_partition(columns_.begin(), columns_.end(), matters),
                       columns_.end());
        if (columns_.size() < 2) return 0;
        if (objects_.discrete()) return of_samples(profile, row);
        // In the model's units the background is about standard normal.
        return of_correlations(row, [&](size_t j) { return profile.fits[j]; }) -
               of_correlations(row, [](size_t) { return ColumnFit{}; });
    }

  private:
    template <class FitOf>
    double of_correlations(size_t row, FitOf fit_of) {
        const size_t size = columns_.size(), d = cells_.columns();
        const double* factor = objects_.densities.factor(cells_.object(row));
        scratch_.resize(size * (size + 2));
        double *matrix = scratch_.data(), *z = matrix + size * size, *error_share = z + size;
        for (size_t a = 0; a < size; ++a) {
            const size_t j = columns_[a];
            const double variance = fit_of(j).variance + cells_.variance(j)[row];
            z[a] = (cells_.mean(j)[row] - fit_of(j).center) / std::sqrt(variance);
            error_share[a] = std::sqrt(cells_.variance(j)[row] / variance);
            matrix[a * size + a] = 1 + 1e-6;
            for (size_t b = 0; b < a; ++b) {
                matrix[a * size + b] = error_share[a] * error_share[b] *
                                       std::inner_product(factor + j * d, factor + (j + 1) * d,
                                                          factor + columns_[b] * d, 0.0);
            }
        }
        if (!cholesky(matrix, size)) return 0;
        double independent = 0, joint = 0, log_volume = 0;
        for (size_t a = 0; a < size; ++a) {
            independent += z[a] * z[a];
            z[a] = (z[a] - std::inner_product(z, z + a, matrix + a * size, 0.0)) /
                   matrix[a * size + a];
            joint += z[a] * z[a];
            log_volume += std::log(matrix[a * size + a]);
        }
        const double freedom = simd::degrees_of_freedom;
        return -log_volume - (freedom + static_cast<double>(size)) / 2 *
                                 std::log((freedom + joint) / (freedom + independent));
    }

    // Counts the draws that fall in the cluster in all columns at once. That they miss it says
    // little unless some were expected to hit, so the count is trusted only so far.
    double of_samples(const Profile& profile, size_t row) {
        const Atoms& atoms = objects_.atoms;
        const size_t object = cells_.object(row), first = atoms.begin(object),
                     count = atoms.count(object);
        scratch_.resize(count);
        double mass = 0;
        for (size_t s = 0; s < count; ++s) mass += scratch_[s] = atoms.weight(object, first + s);
        if (!(mass > 0)) return 0;
        double expected = 1;
        for (const size_t j : columns_) {
            const ColumnScale& scale = cells_.scale(j);
            const ColumnFit& fit = profile.fits[j];
            const double reach =
                1 / (8 * fit.variance + cells_.variance(j)[row] / static_cast<double>(count));
            double near = 0;
            for (size_t s = 0; s < count; ++s) {
                const double distance =
                    (atoms.values(first + s, j) - scale.offset) / scale.unit - fit.center;
                const double kernel = 1 / (1 + std::fmax(distance * distance * reach / 4, 0.0));
                const double nearness = kernel * kernel * kernel * kernel;
                scratch_[s] *= nearness;
                near += nearness * atoms.weight(object, first + s);
            }
            expected *= near / mass;
            if (expected * static_cast<double>(count) < 1e-3) return 0;
        }
        const double joint = std::accumulate(scratch_.begin(), scratch_.end(), 0.0) / mass;
        const double doubt = std::exp(-expected * static_cast<double>(count));
        return std::log((1 - doubt) * joint / expected + doubt + 1e-12);
    }

    const Cells& cells_;
    const Objects& objects_;
    Rows columns_;
    std::vector<double> scratch_;
};

}  // namespace

void add_dependence(const std::vector<Profile>& profiles, const Cells& cells, float* scores,
                    Run& run) {
    const Objects& objects = cells.objects();
    if (objects.discrete() ? objects.precise() : !objects.densities.factors) return;
    constexpr float hopeless = 12;
    parallel_blocks(run, cells.size(), 64, [&](size_t first, size_t last, size_t) {
        Dependence dependence(cells);
        std::vector<std::pair<float, size_t>> order(profiles.size());
        for (size_t row = first; row < last; ++row) {
            for (size_t p = 0; p < profiles.size(); ++p)
                order[p] = {-scores[p * cells.stride() + row], p};
            std::sort(order.begin(), order.end());
            float best = -HUGE_VALF;
            for (const auto& [negated, p] : order) {
                if (-negated < best - hopeless) break;
                best = std::max(best, scores[p * cells.stride() + row] +=
                                      static_cast<float>(dependence(profiles[p], row)));
            }
        }
    });
}

}  // namespace usc::mixture
