#include "usc/subspace/mixture/columns.hpp"

#include <algorithm>
#include <utility>

#include "usc/support/parallel_items.hpp"

namespace usc::subspace {
namespace {

// The density of the values next to a tie, from a quarter as many as it holds. `next` steps away
// from it.
template <class Iterator>
double density_beside(Iterator next, Iterator end, double value, size_t count) {
    if (next == end) return 0;
    Iterator last =
        next + std::min<std::ptrdiff_t>(static_cast<std::ptrdiff_t>(count / 4), end - next - 1);
    while (last + 1 != end && last[1] == *last) ++last;
    return static_cast<double>(last - next + 1) / std::abs(*last - value);
}

void measure_point_masses(Vector sorted, Column& column) {
    for (double& value : sorted) value = column.scale.standard(value);
    const auto size = static_cast<double>(sorted.size());
    for (auto begin = sorted.begin(), end = begin; begin != sorted.end(); begin = end) {
        while (end != sorted.end() && *end - *begin < 1e-9) ++end;
        const auto count = static_cast<size_t>(end - begin);
        if (count < 3) continue;
        // The second is the density at the peak of a Gaussian as wide as the column.
        const double density = std::max(
            {density_beside(end, sorted.end(), *begin, count),
             density_beside(std::make_reverse_iterator(begin), sorted.rend(), *begin, count),
             0.4 * size});
        Column::PointMass mass{*begin, static_cast<double>(count) / density};
        if (mass.width < 2 * column.scale.step) continue;
        for (Column::PointMass& kept : column.masses) {
            if (mass.width > kept.width) std::swap(mass, kept);
        }
    }
}

struct Moments {
    double count = 0, sum = 0, squares = 0;

    void add(double x) { count += 1, sum += x, squares += x * x; }
    double mean() const { return sum / count; }
    double variance() const { return std::max(squares / count - mean() * mean(), 1e-12); }
};

double log_likelihood(const Warp& warp, const Vector& values, const Rows& groups,
                      size_t group_count) {
    std::vector<Moments> moments(group_count);
    double total = 0, slopes = 1;
    for (size_t i = 0; i < values.size(); ++i) {
        moments[groups[i]].add(warp(values[i]));
        slopes *= warp.slope(values[i]);
        if (i % 8 == 7) total += std::log(slopes), slopes = 1;
    }
    for (const Moments& group : moments)
        total -= group.count > 1 ? group.count * std::log(group.variance()) / 2 : 0;
    return total + std::log(slopes);
}

}  // namespace

Warp::Warp(double anchor, double shift)
    : anchor_(anchor), shift_(shift), gain_(shift + std::abs(anchor)) {
    offset_ = -(*this)(0);
}

double Warp::inverse(double y) const {
    if (is_identity()) return y;
    const double t = (y - offset_) / gain_;
    const double size = std::min(std::abs(t), 100.0);
    return anchor_ + std::copysign(shift_ * (anchor_ == 0 ? std::sinh(size) : std::expm1(size)), t);
}

Columns measure_columns(const Objects& objects, const Rows& rows, Run& run) {
    Columns columns(objects.dimensions());
    parallel_items(run, columns.size(), 32 * rows.size(), [&](size_t j) {
        double common_error = 0;
        Vector sorted = sorted_values(objects, rows, j, &common_error);
        Column& column = columns[j];
        column.scale = measure_scale(sorted, common_error);
        column.absorbed = column.scale.common_variance;
        if (column.scale.largest_tie > 0) measure_point_masses(std::move(sorted), column);
    });
    return columns;
}

Warp best_warp(const Vector& all, const std::vector<std::int64_t>& labels, size_t group_count) {
    // More values would not change the choice.
    const size_t stride = 1 + all.size() / std::max<size_t>(1024, 16 * group_count);
    Vector values;
    Rows groups;
    std::vector<Moments> moments(group_count);
    for (size_t i = 0; i < all.size(); i += stride) {
        if (std::isnan(all[i])) continue;
        values.push_back(all[i]);
        moments[groups.emplace_back(static_cast<size_t>(labels[i]))].add(all[i]);
    }
    if (values.size() < 2 * fewest_members) return {};
    const auto n = static_cast<double>(values.size());
    const double cost = std::log(n);

    // Skewness and kurtosis say which anchors are worth trying.
    double skew = 0, information = 0, kurtosis = 0;
    for (size_t i = 0; i < values.size(); ++i) {
        const Moments& group = moments[groups[i]];
        const double variance = group.variance(), e = values[i] - group.mean();
        skew += e * e * e / variance / 2;
        information += 1.5 * variance;
        kurtosis += std::pow(e * e / variance, 2) / n;
    }
    Vector anchors;
    if (skew * skew > information * cost) {
        Vector sorted = values;
        const auto end = sorted.begin() + static_cast<std::ptrdiff_t>(
                                              skew > 0 ? sorted.size() / 200
                                                       : sorted.size() - 1 - sorted.size() / 200);
        std::nth_element(sorted.begin(), end, sorted.end());
        anchors.push_back(*end);
    }
    // Student's tails see to anything lighter.
    if (kurtosis > 3 + 6 / (tail_freedom - 4) + 3 * std::sqrt(24 / n)) anchors.push_back(0);
    if (anchors.empty()) return {};

    Warp best;
    double highest = log_likelihood(best, values, groups, group_count) + cost;
    for (const double anchor : anchors) {
        double last = -HUGE_VAL;
        // A narrower center than this would be spread into two peaks.
        for (double shift = 9; shift > (anchor == 0 ? 0.2 : 1e-3); shift /= 3) {
            const Warp warp(anchor, shift);
            const double value = log_likelihood(warp, values, groups, group_count);
            if (value > highest) best = warp, highest = value;
            if (value < std::exchange(last, value)) break;
        }
    }
    return best;
}

}  // namespace usc::subspace
