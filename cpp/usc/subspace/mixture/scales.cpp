#include "usc/subspace/mixture/scales.hpp"

#include <algorithm>
#include <cmath>

#include "usc/support/parallel_items.hpp"

namespace usc::subspace {
namespace {

double quantile(std::vector<double>& values, double share) {
    const auto at = values.begin() + static_cast<std::ptrdiff_t>(
                                         share * static_cast<double>(values.size() - 1) + 0.5);
    std::nth_element(values.begin(), at, values.end());
    return *at;
}

void note_pile(const std::vector<double>& sorted, size_t begin, size_t end, ColumnScale& scale) {
    const double width = std::min(
        0.8 * static_cast<double>(end - begin - 1) / static_cast<double>(sorted.size()), 0.33);
    ColumnScale::Pile pile{static_cast<float>(sorted[(begin + end) / 2]),
                           static_cast<float>(width * width)};
    for (ColumnScale::Pile& kept : scale.piles) {
        if (pile.variance > kept.variance) std::swap(pile, kept);
    }
}

// Values that were clipped to a limit and then measured with a small error are a pile all the same.
void measure_blurred_limits(const std::vector<double>& sorted, double error, ColumnScale& scale) {
    const size_t count = sorted.size(), outliers = count / 100;
    const auto rank_of = [&](double value) {
        return static_cast<size_t>(std::lower_bound(sorted.begin(), sorted.end(), value) -
                                   sorted.begin());
    };
    const size_t low_end = rank_of(sorted[outliers] + 2 * error),
                 high_begin = rank_of(sorted[count - 1 - outliers] - 2 * error);
    const auto is_tie = [&](size_t begin, size_t end) {
        return sorted[begin + (end - begin) / 4] == sorted[begin + (end - begin) / 2] ||
               sorted[begin + (end - begin) / 2] == sorted[end - 1 - (end - begin) / 4];
    };
    if (10 * low_end > count && !is_tie(0, low_end)) note_pile(sorted, 0, low_end, scale);
    if (10 * (count - high_begin) > count && !is_tie(high_begin, count))
        note_pile(sorted, high_begin, count, scale);
}

void measure_ties(const std::vector<double>& sorted, ColumnScale& scale) {
    std::vector<double> gaps;
    for (size_t begin = 0, end = 0; begin < sorted.size(); begin = end) {
        while (end < sorted.size() && sorted[end] - sorted[begin] < 1e-9) ++end;
        const double below = begin > 0 ? sorted[begin] - sorted[begin - 1] : HUGE_VAL;
        const double above = end < sorted.size() ? sorted[end] - sorted[begin] : HUGE_VAL;
        gaps.insert(gaps.end(), end - begin, std::min({below, above, 4.0}));
        note_pile(sorted, begin, end, scale);
    }
    scale.resolution = static_cast<float>(std::pow(std::max(0.5 * quantile(gaps, 0.5), 1e-5), 2));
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
    measure_ties(values, scale);
    if (common_error > 0 && common_error < 0.1 * scale.unit)
        measure_blurred_limits(values, common_error / scale.unit, scale);
    scale.common_variance = static_cast<float>(std::pow(common_error / scale.unit, 2));
    const size_t outliers = values.size() / 200;
    scale.full_center =
        static_cast<float>(values[values.size() - 1 - outliers] + values[outliers]) / 2;
    scale.full_variance = static_cast<float>(
        std::pow(values[values.size() - 1 - outliers] - values[outliers], 2) / 12);
    return scale;
}

}  // namespace

std::vector<ColumnScale> measure_scales(const Objects& objects, const std::vector<size_t>& rows,
                                        Run& run) {
    std::vector<ColumnScale> scales(objects.dimensions());
    parallel_items(run, scales.size(), 32 * rows.size(),
                   [&](size_t j) { scales[j] = measure_scale(objects, rows, j); });
    return scales;
}

}  // namespace usc::subspace
