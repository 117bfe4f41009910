#include "usc/mixture/likelihood.hpp"

#include <algorithm>
#include <cmath>

#include "usc/simd/dispatch.hpp"
#include "usc/support/log_gamma.hpp"

namespace usc::mixture {
namespace {

constexpr double pi = 3.141592653589793;

template <class Array>
void grow(Array& array, size_t size) {
    if (array.size() < size) array.resize(size);
}

size_t scratch_size(const Block& block, bool diagonal) {
    const size_t d = block.columns;
    if (block.errors == Errors::shared)
        return 2 * simd::scatter_rows * round_up(d, simd::panel_rows);
    if (block.errors == Errors::independent && diagonal) return 4 * d * simd::panel_rows;
    return (d * (d + 3) + 2 * (2 * d + 2) * (d + 1)) * simd::panel_rows;
}

}  // namespace

const simd::MixtureKernels& kernels() { return simd::kernels<simd::MixtureKernels>(); }

double log_normalisation(double freedom, size_t columns) {
    const double half = 0.5 * static_cast<double>(columns);
    if (freedom == 0) return -half * std::log(2 * pi);
    return log_gamma(freedom / 2 + half) - log_gamma(freedom / 2) - half * std::log(freedom * pi);
}

Density::Density(const Mixture& mixture, const Matrix& shared_errors) : mixture_(mixture) {
    prepared_.reserve(mixture.size());
    for (const Component& component : mixture) {
        const size_t d = component.mean.size();
        Matrix total =
            shared_errors.rows > 1 ? as_square(component.covariance) : component.covariance;
        add(total, shared_errors);
        const Cholesky root(std::move(total));
        Vector mean(d + simd::panel_rows);
        std::copy_n(component.mean.begin(), d, mean.begin());
        prepared_.push_back({std::move(mean), root.whitener(),
                             std::log(std::max(component.weight, 1e-300)), root.log_determinant(),
                             log_normalisation(component.freedom, d)});
    }
    // In fewer columns, the unrolled factorisations are as fast.
    constexpr size_t fewest_columns = 7;
    if (mixture.size() < 2 || mixture[0].covariance.rows < fewest_columns) return;
    for (const Component& component : mixture) {
        if (component.covariance.values != mixture[0].covariance.values) return;
    }
    for (const Component& component : mixture)
        tied_means_.insert(tied_means_.end(), component.mean.begin(), component.mean.end());
}

simd::Gaussian Density::for_kernels(size_t c, Errors errors) const {
    const Matrix& matrix = errors == Errors::shared ? whitener(c) : mixture_[c].covariance;
    return {prepared_[c].padded_mean.data(), matrix.values.data(), is_diagonal(matrix)};
}

double Density::constant(size_t c, size_t measured, Errors errors) const {
    const Prepared& own = prepared_[c];
    if (errors == Errors::shared)
        return own.log_weight + own.normalisation - 0.5 * own.log_determinant;
    return own.log_weight + (measured == mixture_[c].mean.size()
                                 ? own.normalisation
                                 : log_normalisation(mixture_[c].freedom, measured));
}

void Responsibilities::compute(const Density& density, const Block& block) {
    const size_t k = density.size(), d = block.columns;
    const bool held = !block.held_log_density.empty();
    stride_ = block.stride();
    grow(shares_, (k + 1) * stride_);
    for (Vector* array : {&log_totals_, &entropies_, &row_shares_, &log_likelihoods_})
        grow(*array, stride_);
    double* log_determinants = block.errors == Errors::shared ? nullptr : log_totals_.data();
    const bool tied = log_determinants && !density.tied_means().empty();
    if (tied) {
        grow(scratch_, scratch_size(block, false));
        const simd::Gaussian first{density.tied_means().data(),
                                   density.for_kernels(0, block.errors).matrix, false};
        kernels().tied_distances(block.panels(), first, k, scratch(), shares_.data(),
                                 log_determinants);
    }
    Vector constants;
    for (size_t c = 0; c < k; ++c) {
        const simd::Gaussian component = density.for_kernels(c, block.errors);
        const double freedom = density.mixture()[c].freedom;
        grow(scratch_, scratch_size(block, component.diagonal));
        if (freedom > 0) grow(robust_, k * stride_);
        double* scores = &shares_[c * stride_];
        if (!tied)
            kernels().distances(block.panels(), component, scratch(), scores, log_determinants);
        kernels().log_densities(scores, log_determinants, block.measured.data(), stride_,
                                block.complete ? density.constant(c, d, block.errors) : 0, freedom,
                                freedom > 0 ? &robust_[c * stride_] : nullptr);
        if (block.complete) continue;
        constants.assign(d + 1, HUGE_VAL);
        for (size_t row = 0; row < block.rows(); ++row) {
            const auto measured = static_cast<size_t>(block.measured[row]);
            if (constants[measured] == HUGE_VAL)
                constants[measured] = density.constant(c, measured, block.errors);
            scores[row] += constants[measured];
        }
    }
    if (!block.observations.empty()) add_observations(density, block);
    if (held) std::copy_n(block.held_log_density.begin(), stride_, &shares_[k * stride_]);
    kernels().normalize(shares_.data(), k + held, stride_, log_totals_.data(), entropies_.data());
    for (size_t row = 0; held && row < block.rows(); ++row)
        entropies_[row] += of(k)[row] * block.held_entropy[row];
    combine_rows(block);
}

void Responsibilities::add_observations(const Density& density, const Block& block) {
    // Observations can only lower a score, so a component that is already this far behind is
    // spared.
    constexpr double hopeless = 20;
    const size_t k = density.size();
    grow(sites_, k * (observations_ = block.observations.size()));
    for (size_t row = 0; row < block.rows(); ++row) {
        if (!block.has_observations(row)) continue;
        size_t first = 0;
        for (size_t c = 1; c < k; ++c) first = of(c)[row] > of(first)[row] ? c : first;
        double highest = -HUGE_VAL;
        for (size_t turn = 0; turn < k; ++turn) {
            const size_t c = (first + turn) % k;
            double& score = shares_[c * stride_ + row];
            if (score < highest - hopeless) {
                score = -1e300;
                continue;
            }
            const Component& component = density.mixture()[c];
            score += propagation_.run(component, block, row,
                                      component.freedom > 0 ? &robust_[c * stride_ + row] : nullptr,
                                      &sites_[c * observations_ + block.first_observation[row]]);
            highest = std::max(highest, score);
        }
    }
}

void Responsibilities::combine_rows(const Block& block) {
    const size_t objects = block.places.size();
    double* const terms = objects == block.rows() ? log_likelihoods_.data() : row_shares_.data();
    for (size_t row = 0; row < block.rows(); ++row)
        terms[row] = log_totals_[row] + block.log_weights[row];
    if (objects == block.rows()) {
        std::fill_n(row_shares_.begin(), objects, 1.0);
        return;
    }
    for (size_t i = 0; i < objects; ++i) {
        double *first = terms + block.offsets[i], *last = terms + block.offsets[i + 1];
        const double highest = *std::max_element(first, last);
        double total = 0;
        for (double* term = first; term < last; ++term)
            total += * term = *term - highest > -36 ? std::exp(*term - highest) : 0;
        for (double* term = first; term < last; ++term) *term /= total;
        log_likelihoods_[i] = highest + std::log(total);
    }
}

void hold(Table& table, const Mixture& fixed, Run& run) {
    for (Block& block : table.blocks) block.held_log_density.clear();
    if (fixed.empty()) return;
    for_each_block(table, fixed, run, [&](const Block& block, const Responsibilities& found) {
        Block& same = table.blocks[static_cast<size_t>(&block - table.blocks.data())];
        same.held_log_density.assign(found.log_totals(), found.log_totals() + block.stride());
        same.held_entropy.assign(found.entropies(), found.entropies() + block.stride());
    });
}

}  // namespace usc::mixture
