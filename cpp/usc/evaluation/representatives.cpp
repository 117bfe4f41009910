#include "usc/evaluation/representatives.hpp"

#include <algorithm>
#include <cmath>

namespace usc::evaluation {
namespace {

double wilson_lower_bound(double hits, double trials) {
    constexpr double z = 1.6448536269514722;  // The normal distribution's one-sided 95% point.
    if (hits <= 0) return 0;
    const double margin = z * std::sqrt(hits * (trials - hits) / trials + z * z / 4);
    return (hits + z * z / 2 - margin) / (trials + z * z);
}

}  // namespace

std::vector<Representative> representatives(MatrixView distances) {
    std::vector<double> counts(distances.rows), radii(distances.rows);
    for (size_t world = 0; world < distances.columns; ++world) {
        size_t nearest = 0;
        for (size_t c = 1; c < distances.rows; ++c) {
            if (distances.row(c)[world] < distances.row(nearest)[world]) nearest = c;
        }
        counts[nearest] += 1;
        radii[nearest] = std::max(radii[nearest], distances.row(nearest)[world]);
    }
    const auto worlds = static_cast<double>(distances.columns);
    std::vector<Representative> found;
    for (size_t c = 0; c < distances.rows; ++c) {
        if (counts[c] == 0) continue;
        const double* row = distances.row(c);
        const double radius = radii[c];
        const auto within =
            std::count_if(row, row + distances.columns, [=](double x) { return x <= radius; });
        // The world itself, and the one that sets the radius, are within it by construction.
        const auto hits = static_cast<double>(within - (radius > 0 ? 2 : 1));
        found.push_back({c, counts[c] / worlds, radius, wilson_lower_bound(hits, worlds - 1)});
    }
    std::stable_sort(found.begin(), found.end(),
                     [](const auto& a, const auto& b) { return a.share > b.share; });
    return found;
}

}  // namespace usc::evaluation
