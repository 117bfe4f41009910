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

// Equal limits in one group.
struct Limits {
    double value;
    int side;
    double count;
};

// Of the best Gaussian, by EM, up to a constant for each detection.
double log_likelihood(const Moments& detected, const std::vector<Limits>& limits,
                      const Warp& warp) {
    if (detected.count < 2) return 0;
    double mean = detected.mean(), variance = detected.variance(), of_limits = 0;
    for (int step = 0; !limits.empty(); ++step) {
        Moments all = detected;
        of_limits = 0;
        for (const Limits& some : limits) {
            const Tilted one =
                tilt(Observation::limit(0, some.side, warp(some.value), 0), mean, variance);
            all.count += some.count, all.sum += some.count * one.mean;
            all.squares += some.count * (one.mean * one.mean + one.variance);
            of_limits += some.count * one.log_probability;
        }
        if (step == 100 || std::pow(all.mean() - mean, 2) < 1e-6 * variance) break;
        mean = all.mean(), variance = all.variance();
    }
    const double scatter = detected.variance() + std::pow(detected.mean() - mean, 2);
    return of_limits - detected.count * (std::log(variance) + scatter / variance) / 2;
}

double log_likelihood(const Warp& warp, const Vector& values, const Rows& groups,
                      const std::vector<std::vector<Limits>>& limits) {
    std::vector<Moments> moments(limits.size());
    for (size_t i = 0; i < values.size(); ++i) moments[groups[i]].add(warp(values[i]));
    double total = 0, slopes = 1;
    for (size_t i = 0; i < values.size(); ++i) {
        if (moments[groups[i]].count > 1) slopes *= warp.slope(values[i]);
        if (i % 8 == 7) total += std::log(slopes), slopes = 1;
    }
    for (size_t g = 0; g < limits.size(); ++g) total += log_likelihood(moments[g], limits[g], warp);
    return total + std::log(slopes);
}

// Limits that agree to a twentieth of the column's spread count as equal.
void add_limit(std::vector<Limits>& limits, double value, int side) {
    for (Limits& some : limits) {
        if (some.side != side || std::abs(some.value - value) > 0.05) continue;
        some.value += (value - some.value) / (some.count += 1);
        return;
    }
    limits.push_back({value, side, 1});
}

// Whether the values next to the anchor are significantly denser than those a little further on.
bool piles_up(const Vector& values, const Warp& warp) {
    double near = 0, further = 0;
    for (const double value : values) {
        const double u = std::abs(value - warp.anchor()) / warp.shift();
        near += u < 0.25, further += u >= 0.25 && u < 2;
    }
    const double expected = (near + further) / 8;
    // A wide shift reaches beyond the bulk of the values.
    return warp.shift() < 0.5 && near > expected + 2 * std::sqrt(expected) + 1;
}

// It is shifted by so little that it is the logarithm of any rate that counts could tell from zero.
Warp logarithm_of_rate(const Counts::Link& link) {
    const double zero = -link.offset / link.slope, shift = 1e-9 * std::abs(zero);
    return link.logarithmic != 0 || !(link.offset > 0 && shift > 0 && shift < 1e9)
               ? Warp()
               : Warp(zero * (1 - 1e-9), shift);
}

}  // namespace

Warp::Warp(double anchor, double shift, double power)
    : anchor_(anchor), shift_(shift), power_(power), gain_(shift + std::abs(anchor)) {
    if (power > 0) gain_ *= std::pow(shift / gain_, power);
    offset_ = -(*this)(0);
}

double Warp::inverse(double y) const {
    if (is_identity()) return y;
    const double t = (y - offset_) / gain_;
    if (power_ > 0)
        return anchor_ +
               std::copysign(
                   shift_ * (std::pow(1 + power_ * std::min(std::abs(t), 1e20), 1 / power_) - 1),
                   t);
    const double size = std::min(std::abs(t), 100.0);
    return anchor_ + std::copysign(shift_ * (anchor_ == 0 ? std::sinh(size) : std::expm1(size)), t);
}

Columns measure_columns(const Objects& objects, const Rows& rows, Run& run) {
    Columns columns(objects.dimensions());
    parallel_items(run, columns.size(), 32 * rows.size(), [&](size_t j) {
        Vector sorted;
        Column& column = columns[j];
        column.scale = measure_scale(objects, rows, j, sorted);
        column.counted = objects.counted();
        if (column.counted)
            column.warp = logarithm_of_rate(column.scale.link(objects.densities.counted.links[j]));
        else
            column.absorbed = column.scale.common_variance;
        if (column.scale.largest_tie > 0) measure_point_masses(std::move(sorted), column);
    });
    return columns;
}

std::vector<int> put_limits(const Objects& objects, const Rows& rows, size_t j,
                            const Column& column, Vector& values) {
    std::vector<int> sides(objects.densities.limits ? rows.size() : 0);
    for (size_t i = 0; i < sides.size(); ++i) {
        if ((sides[i] = objects.limit(rows[i], j)))
            values[i] = column.scale.standard(objects.densities.location(rows[i], j));
    }
    return sides;
}

Warp best_warp(const Column& column, const Vector& all, const std::vector<int>& sides,
               const std::vector<std::int64_t>& labels, size_t group_count) {
    // More values would not change the choice.
    const size_t stride = 1 + all.size() / std::max<size_t>(1024, 16 * group_count);
    Vector values;
    Rows groups;
    std::vector<Moments> moments(group_count);
    std::vector<std::vector<Limits>> limits(group_count);
    // The farthest limit on the low side and on the high one.
    double ends[2] = {HUGE_VAL, -HUGE_VAL};
    for (size_t i = 0; i < all.size(); i += stride) {
        if (std::isnan(all[i])) continue;
        if (!sides.empty() && sides[i] != 0) {
            add_limit(limits[static_cast<size_t>(labels[i])], all[i], sides[i]);
            double& end = ends[sides[i] > 0];
            end = sides[i] > 0 ? std::max(end, all[i]) : std::min(end, all[i]);
            continue;
        }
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
        anchors.push_back(skew > 0 ? std::min(*end, ends[0]) : std::max(*end, ends[1]));
    }
    // Student's tails see to anything lighter.
    if (kurtosis > 3 + 6 / (tail_freedom - 4) + 3 * std::sqrt(24 / n)) anchors.push_back(0);
    if (anchors.empty()) return {};

    Warp best;
    double highest = log_likelihood(best, values, groups, limits) + cost;
    for (const double anchor : anchors) {
        double last = -HUGE_VAL;
        // A narrower center than this would be spread into two peaks.
        for (double shift = 9; shift > (anchor == 0 ? 0.2 : 1e-3); shift /= 3) {
            // Values go on beyond a limit, and so must the logarithm.
            const double onward = anchor != 0 && std::isfinite(ends[anchor > 0]) ? 0.99 * shift : 0;
            const Warp warp(anchor + std::copysign(onward, anchor), shift - onward);
            const double value = log_likelihood(warp, values, groups, limits);
            if (value > highest) best = warp, highest = value;
            if (value < std::exchange(last, value)) break;
        }
    }
    // Ties pile up under any warp.
    if (best.anchor() == 0 ||
        best.shift() < std::max(column.scale.step, column.masses[0].width / 8) ||
        !piles_up(values, best))
        return best;
    const double side = best.anchor() > 0 ? 1 : -1;
    double end = -HUGE_VAL;
    for (const double value : all) end = side * value > end ? side * value : end;
    Vector depths;
    for (const double value : values) depths.push_back(end - side * value);
    std::nth_element(depths.begin(), depths.begin() + 2, depths.end());
    for (const double power : {0.5, 0.25, 0.125}) {
        const Warp warp(side * end, std::max(depths[2], 1e-12), power);
        const double value = log_likelihood(warp, values, groups, limits);
        if (value > highest) best = warp, highest = value;
    }
    return best;
}

}  // namespace usc::subspace
