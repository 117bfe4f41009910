#include "usc/data/circles.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace usc {
namespace {

constexpr size_t most_rows = 4096;
// Arcs that differ by this share of the period do so by rounding alone.
constexpr double rounding = 1e-9;

}  // namespace

double emptiest_place(MatrixView rows, size_t column, double period) {
    // Counted from the first value, so that no tie is broken by where the circle's own zero lies.
    size_t first = 0;
    while (first < rows.rows && std::isnan(rows(first, column))) ++first;
    if (first == rows.rows) return 0;
    const double origin = rows(first, column);
    std::vector<double> places{period};
    for (size_t i = first; i < rows.rows; i += 1 + rows.rows / most_rows) {
        const double gap = shorter_way(rows(i, column) - origin, period);
        if (!std::isnan(gap)) places.push_back(gap < 0 ? gap + period : gap);
    }
    std::sort(places.begin(), places.end());
    const auto arc = [&](size_t end) { return places[end] - places[end - 1]; };
    size_t longest = 1;
    for (size_t end = 2; end < places.size(); ++end) {
        if (arc(end) > arc(longest) + rounding * period) longest = end;
    }
    return origin + shorter_way(places[longest] - arc(longest) / 2, period);
}

}  // namespace usc
