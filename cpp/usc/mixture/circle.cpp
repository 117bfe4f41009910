#include "usc/mixture/circle.hpp"

#include "usc/support/sort.hpp"

namespace usc::mixture {

Circle open_circle(const Objects& objects, const Rows& rows, size_t column) {
    Circle circle{objects.period(column)};
    if (circle.period == 0) return circle;
    Vector sorted;
    for (const size_t row : rows) {
        const double value = objects.mean(row, column);
        if (value == value) sorted.push_back(circle.opened(value));
    }
    sort_numbers(sorted);
    const size_t n = sorted.size();
    for (size_t i = 0; i < 2 * n; ++i) sorted.push_back(sorted[i] + circle.period);
    double widest = 0;
    for (size_t i = n; i < 2 * n; ++i) {
        const double gap = sorted[i] - sorted[i - 1];
        // In the turn where most values stay as they are.
        const double cut = nearest_image(sorted[i] - gap / 2, -circle.period / 4, circle.period);
        if (gap > circle.period / 2) return {circle.period, cut, false};
        // The spans of 1, 2, 4 ... values on each side, up to an eighth of all.
        double width = gap;
        for (size_t m = 2; gap > 1e-12 * circle.period && m <= n / 8; m *= 2)
            width += (sorted[i - 1 + m] - sorted[i - m]) / std::sqrt(static_cast<double>(m));
        // The longest of n gaps between random places is about log(n) / n of the circle.
        const double chance = std::log(static_cast<double>(n)) / static_cast<double>(n);
        const bool filled = gap < circle.period * std::max(3 * chance, 1.0 / 8);
        if (width > widest) widest = width, circle = {circle.period, cut, filled};
    }
    return circle;
}

}  // namespace usc::mixture
