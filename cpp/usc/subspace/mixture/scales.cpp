#include "usc/subspace/mixture/scales.hpp"

#include <algorithm>
#include <cmath>

#include "usc/support/parallel.hpp"

namespace usc::mixture {
namespace {

double quantile(std::vector<double>& values, double share) {
    const auto at = values.begin() + static_cast<std::ptrdiff_t>(
                                         share * static_cast<double>(values.size() - 1) + 0.5);
    std::nth_element(values.begin(), at, values.end());
    return *at;
}

// Counts lie on a lattice, and clipped values pile up. A cluster as narrow as such a tie would have
// an unbounded density, so none may be narrower than the lattice, or than a share of the pile.
double tie_width(const std::vector<double>& sorted) {
    std::vector<double> gaps;
    size_t largest_tie = 1;
    for (size_t begin = 0, end = 0; begin < sorted.size(); begin = end) {
        while (end < sorted.size() && sorted[end] - sorted[begin] < 1e-9) ++end;
        const double below = begin > 0 ? sorted[begin] - sorted[begin - 1] : HUGE_VAL;
        const double above = end < sorted.size() ? sorted[end] - sorted[begin] : HUGE_VAL;
        gaps.insert(gaps.end(), end - begin, std::min({below, above, 4.0}));
        largest_tie = std::max(largest_tie, end - begin);
    }
    const double pile = static_cast<double>(largest_tie - 1) / static_cast<double>(sorted.size());
    return std::max({0.5 * quantile(gaps, 0.5), 0.8 * pile, 1e-5});
}

ColumnScale measure_scale(const Objects& objects, const std::vector<size_t>& rows, size_t j) {
    std::vector<double> values, errors;
    for (const size_t row : rows) {
        if (std::isnan(objects.mean(row, j))) continue;
        values.push_back(objects.mean(row, j));
        errors.push_back(objects.std(row, j));
    }
    ColumnScale scale;
    scale.resolution = 1;
    if (values.empty()) return scale;
    std::sort(values.begin(), values.end());
    scale.offset = values[values.size() / 2];
    // Half the range of the middle 68%, or of more where those are all equal.
    scale.unit = 0;
    for (size_t trimmed = values.size() * 16 / 100;; trimmed /= 2) {
        scale.unit = values[values.size() - 1 - trimmed] / 2 - values[trimmed] / 2;
        if (scale.unit > 1e-13 * std::abs(scale.offset) || trimmed == 0) break;
    }
    const double common_error = quantile(errors, 0.1);
    scale.unit = std::max({scale.unit, 1e-2 * common_error, 1e-13 * std::abs(scale.offset)});
    if (scale.unit == 0) scale.unit = 1;
    for (double& value : values) value = std::clamp((value - scale.offset) / scale.unit, -1e7, 1e7);
    scale.resolution = static_cast<float>(std::pow(tie_width(values), 2));
    scale.common_variance = static_cast<float>(std::pow(common_error / scale.unit, 2));
    const size_t outliers = values.size() / 200;
    scale.full_variance = static_cast<float>(
        std::pow(values[values.size() - 1 - outliers] - values[outliers], 2) / 12);
    return scale;
}

}  // namespace

std::vector<ColumnScale> measure_scales(const Objects& objects, const std::vector<size_t>& rows,
                                        Run& run) {
    std::vector<ColumnScale> scales(objects.dimensions());
    parallel_blocks(run, scales.size(), block_size(32 * rows.size()),
                    [&](size_t first, size_t last, size_t) {
                        for (size_t j = first; j < last; ++j)
                            scales[j] = measure_scale(objects, rows, j);
                    });
    return scales;
}

}  // namespace usc::mixture
