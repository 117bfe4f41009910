#include "usc/subspace/proclus/dimensions.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace usc::proclus {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// A score, and the number of a (cluster, column) pair, which breaks ties.
using Scored = std::pair<double, size_t>;

void standardize(const double* spreads, size_t columns, size_t first_number, Scored* out) {
    double sum = 0, known = 0, squares = 0;
    for (size_t j = 0; j < columns; ++j) {
        if (std::isnan(spreads[j])) continue;
        sum += spreads[j];
        ++known;
    }
    const double mean = sum / known;
    for (size_t j = 0; j < columns; ++j) {
        if (!std::isnan(spreads[j])) squares += (spreads[j] - mean) * (spreads[j] - mean);
    }
    const double unit = squares > 0 ? std::sqrt((known - 1) / squares) : 0;
    for (size_t j = 0; j < columns; ++j) {
        const double score = (spreads[j] - mean) * unit;
        out[j] = {std::isnan(score) ? infinity : score, first_number + j};
    }
}

}  // namespace

std::vector<Dimensions> choose_dimensions(const Matrix& spreads, size_t columns, size_t total) {
    const size_t k = spreads.rows;
    total = std::clamp(total, k, k * columns);
    const size_t guaranteed = std::min<size_t>(2, total / k);
    std::vector<Scored> scored(k * columns);
    for (size_t c = 0; c < k; ++c) {
        Scored* own = &scored[c * columns];
        standardize(spreads.row(c), columns, c * columns, own);
        std::partial_sort(own, own + guaranteed, own + columns);
        for (size_t r = 0; r < guaranteed; ++r) own[r].first = -infinity;
    }
    std::nth_element(scored.data(), scored.data() + total, scored.data() + scored.size());
    std::vector<char> chosen(k * columns);
    for (size_t r = 0; r < total; ++r) chosen[scored[r].second] = true;
    std::vector<Dimensions> dimensions(k);
    for (size_t c = 0; c < k; ++c) {
        dimensions[c].reserve(std::min(columns, 2 * total / k));
        for (size_t j = 0; j < columns; ++j) {
            if (chosen[c * columns + j]) dimensions[c].push_back(j);
        }
    }
    return dimensions;
}

}  // namespace usc::proclus
