#include "usc/subspace/mixture/echoes.hpp"

#include <algorithm>
#include <numeric>

namespace usc::subspace {
namespace {

using RowPairs = std::vector<std::pair<size_t, size_t>>;

// Pairs of rows that are a tenth of the ranks apart, so mostly within one cluster.
RowPairs rising_pairs(const Cells& cells, size_t j) {
    const std::vector<Sighting> sorted =
        sorted_sightings({cells.stride(), 1, cells.mean(j), cells.variance(j), nullptr, nullptr});
    const size_t lag = sorted.size() / 10, count = std::min<size_t>(sorted.size() - lag, 160);
    RowPairs pairs;
    for (size_t p = 0; p < count; ++p) {
        const size_t rank = p * (sorted.size() - lag) / count;
        pairs.emplace_back(sorted[rank].row, sorted[rank + lag].row);
    }
    return pairs;
}

bool follows(const RowPairs& pairs, const Cells& cells, size_t j) {
    const size_t allowed = pairs.size() / 10;
    size_t not_rising = 0, not_falling = 0, compared = 0;
    for (const auto& [low, high] : pairs) {
        if (std::max(cells.variance(j)[low], cells.variance(j)[high]) == simd::missing_variance)
            continue;
        ++compared;
        not_rising += cells.mean(j)[high] <= cells.mean(j)[low];
        not_falling += cells.mean(j)[high] >= cells.mean(j)[low];
        if (std::min(not_rising, not_falling) > allowed) return false;
    }
    return compared >= 48 && 10 * std::min(not_rising, not_falling) <= compared;
}

}  // namespace

void mark_echoes(std::vector<ColumnScale>& scales, const Cells& cells, Run& run) {
    // The best-measured column of each set stands for the others.
    std::vector<double> doubt(cells.columns());
    for (size_t j = 0; j < cells.columns(); ++j) {
        for (size_t i = 0; i < cells.size(); ++i) doubt[j] += cells.variance(j)[i] > 1;
    }
    std::vector<size_t> order(cells.columns());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](size_t a, size_t b) { return doubt[a] < doubt[b]; });
    for (auto original = order.begin(); original != order.end(); ++original) {
        if (scales[*original].echo) continue;
        run.checkpoint();
        const RowPairs pairs = rising_pairs(cells, *original);
        for (auto other = original + 1; other != order.end(); ++other)
            scales[*other].echo |= follows(pairs, cells, *other);
    }
}

}  // namespace usc::subspace
