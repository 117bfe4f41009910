#include "usc/subspace/mixture/dependence.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "usc/support/linear_algebra.hpp"
#include "usc/support/parallel.hpp"

namespace usc::subspace {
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
        if (objects_.discrete() && std::any_of(columns_.begin(), columns_.end(),
                                               [&](size_t j) { return has_modes(row, j); }))
            return of_draws(profile, row);
        if (!(objects_.discrete() ? estimate_correlations(row) : read_correlations(row))) return 0;
        // In the model's units the background is about standard normal.
        return of_correlations(row, [&](size_t j) { return profile.fits[j]; }) -
               of_correlations(row, [](size_t) { return ColumnFit{}; });
    }

  private:
    bool has_modes(size_t row, size_t j) const {
        return cells_.column(j).weight && cells_.column(j).weight[row] < 1;
    }

    // These two fill the lower triangle of the correlations, and return whether there are any.
    bool read_correlations(size_t row) {
        const size_t size = columns_.size(), d = cells_.columns();
        const double* factor = objects_.densities.factor(cells_.object(row));
        correlations_.resize(size * size);
        for (size_t a = 1; a < size; ++a) {
            const double* own = factor + columns_[a] * d;
            for (size_t b = 0; b < a; ++b)
                correlations_[a * size + b] =
                    std::inner_product(own, own + d, factor + columns_[b] * d, 0.0);
        }
        return true;
    }

    bool estimate_correlations(size_t row) {
        const Atoms& atoms = objects_.atoms;
        const size_t size = columns_.size(), object = cells_.object(row);
        correlations_.assign(size * size, 0.0);
        scratch_.resize(size);
        double squared_weights = 0;
        for (size_t atom = atoms.begin(object); atom < atoms.end(object); ++atom) {
            const double weight = atoms.weight(object, atom) / objects_.mass(object);
            squared_weights += weight * weight;
            for (size_t a = 0; a < size; ++a) {
                const double z =
                    (atoms.values(atom, columns_[a]) - objects_.mean(object, columns_[a])) /
                    objects_.std(object, columns_[a]);
                scratch_[a] = std::isfinite(z) ? z : 0;
                for (size_t b = 0; b < a; ++b)
                    correlations_[a * size + b] += weight * scratch_[a] * scratch_[b];
            }
        }
        // Shrinks them by the share that chance explains, with a margin.
        const double chance = squared_weights * static_cast<double>(size * (size - 1) / 2 + size);
        const double kept =
            1 - chance / std::inner_product(correlations_.begin(), correlations_.end(),
                                            correlations_.begin(), 0.0);
        for (double& correlation : correlations_) correlation *= kept;
        return kept > 0;
    }

    template <class FitOf>
    double of_correlations(size_t row, FitOf fit_of) {
        const size_t size = columns_.size();
        scratch_.resize(size * (size + 2));
        double *matrix = scratch_.data(), *z = matrix + size * size, *error_share = z + size;
        for (size_t a = 0; a < size; ++a) {
            const size_t j = columns_[a];
            const double variance = fit_of(j).variance + cells_.variance(j)[row];
            z[a] = (cells_.mean(j)[row] - fit_of(j).center) / std::sqrt(variance);
            error_share[a] = std::sqrt(cells_.variance(j)[row] / variance);
            matrix[a * size + a] = 1 + 1e-6;
            for (size_t b = 0; b < a; ++b) {
                matrix[a * size + b] =
                    error_share[a] * error_share[b] * correlations_[a * size + b];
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
    double of_draws(const Profile& profile, size_t row) {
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
                1 / (4 * fit.variance + cells_.variance(j)[row] / static_cast<double>(count));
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
    std::vector<double> correlations_, scratch_;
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

}  // namespace usc::subspace
