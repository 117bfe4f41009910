#include "usc/mixture/scales.hpp"

#include <algorithm>
#include <cmath>

#include "usc/support/parallel_items.hpp"
#include "usc/support/sort.hpp"

namespace usc::mixture {
namespace {

// Values closer than this share of their size differ by rounding alone.
constexpr double rounding = 1e-13;
// An error this many times the usual one stands for "not measured".
constexpr double hopeless = 1e3;
constexpr size_t fewest_detections = 5;

double lowest_decile(Vector& values) {
    if (values.empty()) return 0;
    const auto at = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 10);
    std::nth_element(values.begin(), at, values.end());
    return *at;
}

// Values lie on a lattice if most are tied, and not all to the same few: the rest of a column with
// a point mass at zero is continuous. Its step is the usual gap from a value to the next.
void measure_ties(const Vector& sorted, Scale& scale) {
    const double tolerance = std::max(1e-9, rounding * std::abs(scale.center) / scale.unit);
    Vector gaps;
    size_t distinct = 0, repeated = 0, largest = 0;
    for (size_t begin = 0, end = 0; begin < sorted.size(); begin = end) {
        const double value = scale.standard(sorted[begin]);
        while (end < sorted.size() && scale.standard(sorted[end]) - value <= tolerance) ++end;
        if (end < sorted.size()) gaps.push_back(scale.standard(sorted[end]) - value);
        ++distinct;
        repeated += end - begin > 1;
        largest = std::max(largest, end - begin - 1);
    }
    scale.largest_tie = static_cast<double>(largest) / static_cast<double>(sorted.size());
    if (3 * repeated >= distinct) scale.step = lowest_decile(gaps);
}

// Returns the lowest decile of the errors.
double gather(const Objects& objects, const Rows& rows, size_t column, bool with_limits,
              Vector& values) {
    const auto counts = [&](size_t row) { return with_limits || objects.limit(row, column) == 0; };
    Vector errors;
    values.clear();
    values.reserve(rows.size());
    size_t exact = 0;
    for (size_t i = 0; !objects.precise() && i < rows.size(); ++i) {
        const double error = objects.measurement_error(rows[i], column);
        if (error > 0) errors.push_back(error);
        exact += error == 0;
    }
    const double usual = lowest_decile(errors);
    for (const size_t row : rows) {
        const double value = objects.mean(row, column);
        if (value == value && counts(row) &&
            (errors.empty() || objects.measurement_error(row, column) / hopeless <= usual))
            values.push_back(value);
    }
    return 9 * exact > errors.size() ? 0 : usual;
}

}  // namespace

Scale measure_scale(const Objects& objects, const Rows& rows, size_t column, Vector& sorted) {
    Scale scale;
    scale.circle = open_circle(objects, rows, column);
    const double common_error = gather(objects, rows, column, false, sorted);
    // With hardly any detections, the estimates beyond the limits must set the scale.
    const bool detected = !objects.densities.limits || sorted.size() >= fewest_detections;
    if (!detected) gather(objects, rows, column, true, sorted);
    if (sorted.empty()) return scale;
    for (size_t i = 0; scale.circle.period > 0 && i < sorted.size(); ++i)
        sorted[i] = scale.circle.opened(sorted[i]);
    sort_numbers(sorted);
    scale.center = sorted[sorted.size() / 2];
    // Half the range of the middle 68%, or of more where those are all equal.
    for (size_t trimmed = sorted.size() * 16 / 100;; trimmed /= 2) {
        scale.unit = sorted[sorted.size() - 1 - trimmed] / 2 - sorted[trimmed] / 2;
        if (scale.unit > rounding * std::abs(scale.center)) break;
        scale.unit = 0;
        if (trimmed == 0) break;
    }
    scale.unit = std::max(scale.unit, common_error / (objects.counted() ? 1 : hopeless));
    for (size_t i = 0; scale.unit == 0 && objects.densities.limits && i < rows.size(); ++i)
        scale.unit = objects.limit(rows[i], column) ? objects.std(rows[i], column) : 0;
    // A constant column.
    if (scale.unit < 1e-300)
        scale.unit = std::abs(scale.center) < 1e-290 ? 1 : 1e-6 * std::abs(scale.center);
    scale.log_unit = std::log(scale.unit);
    scale.common_variance = std::pow(common_error / scale.unit, 2);
    // Counts and limits have likelihoods of their own, which no component can gain from.
    if (detected && !objects.counted()) measure_ties(sorted, scale);
    return scale;
}

std::vector<Scale> measure_scales(const Objects& objects, const Rows& rows, Run& run) {
    std::vector<Scale> scales(objects.dimensions());
    parallel_items(run, scales.size(), 32 * rows.size(), [&](size_t j) {
        Vector sorted;
        scales[j] = measure_scale(objects, rows, j, sorted);
    });
    return scales;
}

}  // namespace usc::mixture
