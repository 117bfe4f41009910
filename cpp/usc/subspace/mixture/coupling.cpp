#include "usc/subspace/mixture/coupling.hpp"

#include <algorithm>
#include <cmath>

#include "usc/support/linear_algebra.hpp"

namespace usc::subspace {
namespace {

std::vector<simd::ScoredColumn> scored_columns(const Coupling& coupling, const Profile& part,
                                               const Cells& cells) {
    std::vector<simd::ScoredColumn> scored;
    for (const std::uint32_t j : coupling.columns) {
        const bool own = std::binary_search(part.columns.begin(), part.columns.end(), j);
        const ColumnFit& fit = own ? part.fits[j] : coupling.overall[j];
        scored.push_back({cells.mean(j), cells.variance(j), fit.center, fit.variance});
    }
    return scored;
}

// A missing or vague value cannot follow the others, so the correlations hold less for its row.
Floats clarity_of_rows(const Coupling& coupling, const Cells& cells) {
    Floats clarity(cells.stride(), 1.0f);
    for (const size_t j : coupling.columns) {
        const float vague = cells.scale(j).vague_variance(), *variance = cells.variance(j);
        for (size_t i = 0; i < clarity.size(); ++i) {
            const float reduced = std::max(clarity[i] - 0.6f, 0.0f);
            clarity[i] = variance[i] > vague ? reduced : clarity[i];
        }
    }
    return clarity;
}

// The lower triangle of the pooled correlations, with the share that chance explains taken out.
Matrix pooled_correlations(const Coupling& coupling, const std::vector<Profile>& parts,
                           const std::vector<Rows>& members, const Cells& cells) {
    const size_t count = coupling.columns.size(),
                 step = divide_up(cells.size() * count * count, 4'000'000);
    const Floats clarity = clarity_of_rows(coupling, cells);
    Matrix sums(count, count);
    std::vector<double> z(count);
    double rows = 0;
    for (size_t p = 0; p < parts.size(); ++p) {
        const std::vector<simd::ScoredColumn> scored = scored_columns(coupling, parts[p], cells);
        for (const size_t row : members[p]) {
            if (row % step != 0 || clarity[row] < 1) continue;
            rows += cells.presence()[row];
            for (size_t a = 0; a < count; ++a) {
                const double distance = scored[a].mean[row] - scored[a].center;
                z[a] = distance / std::sqrt(scored[a].variance[row] + scored[a].own_variance +
                                            distance * distance / simd::degrees_of_freedom);
                for (size_t b = 0; b <= a; ++b) sums(a, b) += cells.presence()[row] * z[a] * z[b];
            }
        }
    }
    Matrix correlations(count, count);
    double squares = 1e-9;
    for (size_t a = 0; a < count; ++a) {
        for (size_t b = 0; b < a; ++b) {
            correlations(a, b) = sums(a, b) / std::sqrt((sums(a, a) + 1) * (sums(b, b) + 1));
            squares += correlations(a, b) * correlations(a, b);
        }
    }
    const double chance = static_cast<double>(count * (count + 1) / 2) / (rows + 1);
    // Clusters differ in their correlations, so none is taken at full strength.
    for (double& correlation : correlations.values)
        correlation *= 0.85 * std::max(1 - chance / squares, 0.0);
    for (size_t a = 0; a < count; ++a) correlations(a, a) = 1;
    return correlations;
}

}  // namespace

void Coupling::add_gains(const Profile& part, const Cells& cells, float* scores) const {
    if (columns.empty()) return;
    kernels().add_copula(scored_columns(*this, part, cells).data(), columns.size(), cells.stride(),
                         whitener.data(), log_determinant, clarity_of_rows(*this, cells).data(),
                         scores);
}

Coupling fit_coupling(const std::vector<Profile>& parts, const std::vector<Rows>& members,
                      const Cells& cells) {
    Coupling coupling;
    for (std::uint32_t j = 0; j < cells.columns(); ++j) {
        const auto missing =
            std::count(cells.variance(j), cells.variance(j) + cells.size(), simd::missing_variance);
        if (!cells.scale(j).echo && 2 * static_cast<size_t>(missing) < cells.size())
            coupling.columns.push_back(j);
    }
    const size_t count = coupling.columns.size();
    if (count < 2 || count > simd::max_coupled) return {};
    Profile everything;
    fit(everything, cells, Members(cells, all_rows(cells)), 2);
    coupling.overall = std::move(everything.fits);

    Matrix factor = pooled_correlations(coupling, parts, members, cells);
    if (!cholesky(factor.values.data(), count)) return {};
    for (size_t a = 0; a < count; ++a)
        coupling.log_determinant -= static_cast<float>(std::log(factor(a, a)));
    if (coupling.log_determinant < 0.02 * static_cast<double>(count)) return {};
    coupling.whitener.resize(count * count);
    for (size_t a = 0; a < count; ++a) {
        for (size_t b = 0; b <= a; ++b) {
            double rest = a == b;
            for (size_t c = b; c < a; ++c) rest -= factor(a, c) * coupling.whitener[c * count + b];
            coupling.whitener[a * count + b] = static_cast<float>(rest / factor(a, a));
        }
    }
    return coupling;
}

}  // namespace usc::subspace
