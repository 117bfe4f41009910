#include "usc/subspace/mixture/neighbours.hpp"

#include <algorithm>
#include <cmath>

#include "usc/support/buffer.hpp"
#include "usc/support/parallel_items.hpp"

namespace usc::subspace {
namespace {

constexpr size_t leaf_size = 48;

}  // namespace

Neighbours::Neighbours(const Source& source, size_t count, Run& run)
    : d_(source.columns()), values_(large_vector<std::vector<float>>(count * d_)) {
    std::vector<char> complete(count);
    parallel_blocks(run, count, 4096, [&](size_t begin, size_t end, size_t) {
        Pdf pdf;
        for (size_t i = begin; i < end; ++i) {
            source.read(i, pdf);
            const double* values = &pdf.values[i % pdf.size() * d_];
            complete[i] = std::all_of(values, values + d_, [](double x) { return x == x; });
            std::copy_n(values, d_, row(i));
        }
    });
    for (size_t i = 0; i < count; ++i) {
        if (!complete[i]) continue;
        if (objects_.size() < i) std::copy_n(row(i), d_, row(objects_.size()));
        objects_.push_back(static_cast<std::uint32_t>(i));
    }

    std::vector<Range> level;
    if (objects_.size() > peak_rank) level.emplace_back(0, objects_.size());
    while (!level.empty()) {
        Rows middles(level.size());
        parallel_items(run, level.size(), 4 * d_ * (level[0].second - level[0].first),
                       [&](size_t node) {
                           if (level[node].second - level[node].first > leaf_size)
                               middles[node] = divide(level[node]);
                       });
        std::vector<Range> next;
        for (size_t node = 0; node < level.size(); ++node) {
            if (middles[node] == 0)
                leaves_.push_back(level[node]);
            else
                next.insert(next.end(), {{level[node].first, middles[node]},
                                         {middles[node], level[node].second}});
        }
        level = std::move(next);
    }
    boxes_.resize(2 * d_ * leaves_.size());
    peaks_.resize(leaves_.size());
    parallel_items(run, leaves_.size(), leaf_size * leaf_size * d_ / 4,
                   [&](size_t leaf) { measure_leaf(leaf); });
}

// Cuts the widest column in the widest gap among the middle of a few values, which seldom hits a
// cluster.
size_t Neighbours::divide(Range range) {
    constexpr size_t probes = 16;
    const size_t size = range.second - range.first;
    const auto probe = [&](size_t p) { return row(range.first + p * size / probes); };
    size_t column = 0;
    float widest = -1;
    for (size_t j = 0; j < d_; ++j) {
        float width = 0;
        for (size_t p = 0; p < probes / 2; ++p)
            width += std::abs(probe(p)[j] - probe(p + probes / 2)[j]);
        if (width > widest) widest = width, column = j;
    }
    float values[probes];
    for (size_t p = 0; p < probes; ++p) values[p] = probe(p)[column];
    std::sort(values, values + probes);
    size_t gap = probes / 2;
    for (size_t p = probes / 2 - 2; p <= probes / 2 + 2; ++p) {
        if (values[p] - values[p - 1] > values[gap] - values[gap - 1]) gap = p;
    }
    const float cut = values[gap - 1] / 2 + values[gap] / 2;
    size_t low = range.first, high = range.second;
    for (;;) {
        while (low < high && row(low)[column] < cut) ++low;
        while (low < high && !(row(high - 1)[column] < cut)) --high;
        if (low == high) break;
        std::swap_ranges(row(low), row(low) + d_, row(high - 1));
        std::swap(objects_[low++], objects_[--high]);
    }
    // Equal values are cut anywhere.
    return std::min(low - range.first, range.second - low) <= size / 64 ? range.first + size / 2
                                                                        : low;
}

void Neighbours::measure_leaf(size_t leaf) {
    const size_t first = leaves_[leaf].first, size = leaves_[leaf].second - first,
                 padded = round_up(size, 4);
    std::vector<float> columns(d_ * leaf_size);
    float *low = &boxes_[2 * d_ * leaf], *high = low + d_;
    for (size_t j = 0; j < d_; ++j) {
        float* column = &columns[j * leaf_size];
        for (size_t i = 0; i < size; ++i) column[i] = row(first + i)[j];
        low[j] = *std::min_element(column, column + size);
        high[j] = *std::max_element(column, column + size);
    }
    // For every object at once, the smallest squares so far in rising order. The first is its own.
    float nearest[peak_rank + 1][leaf_size];
    std::fill_n(&nearest[0][0], (peak_rank + 1) * leaf_size, 1e37f);
    for (size_t other = 0; other < size; ++other) {
        float squares[leaf_size] = {};
        for (size_t j = 0; j < d_; ++j) {
            const float *column = &columns[j * leaf_size], x = column[other];
            for (size_t i = 0; i < padded; ++i) squares[i] += (column[i] - x) * (column[i] - x);
        }
        for (size_t i = 0; i < padded; ++i) {
            float square = squares[i];
            for (auto& rank : nearest) {
                const float held = rank[i];
                rank[i] = held < square ? held : square;
                square = held > square ? held : square;
            }
        }
    }
    const float* best = std::min_element(nearest[peak_rank], nearest[peak_rank] + size);
    const float* place = row(first + static_cast<size_t>(best - nearest[peak_rank]));
    peaks_[leaf] = {Vector(place, place + d_), *best};
}

std::vector<Neighbours::Near> Neighbours::around(const Vector& place, const Vector& widths,
                                                 size_t count) const {
    std::vector<float> center(place.begin(), place.end()), scales(d_);
    for (size_t j = 0; j < d_; ++j) scales[j] = static_cast<float>(std::min(1 / widths[j], 1e3));
    std::vector<Near> leaves(leaves_.size());
    for (std::uint32_t leaf = 0; leaf < leaves.size(); ++leaf) {
        const float *low = &boxes_[2 * d_ * leaf], *high = low + d_;
        float square = 0;
        for (size_t j = 0; j < d_; ++j) {
            const float gap =
                std::max(std::max(low[j] - center[j], center[j] - high[j]), 0.0f) * scales[j];
            square += gap * gap;
        }
        leaves[leaf] = {square, leaf};
    }
    // In many columns nearly every leaf could hold a neighbour, but a dense cluster's are the
    // first.
    const size_t read = std::min(leaves.size(), 16 + 8 * count / leaf_size);
    std::nth_element(leaves.begin(), leaves.begin() + static_cast<std::ptrdiff_t>(read) - 1,
                     leaves.end());
    std::vector<Near> found;
    for (size_t rank = 0; rank < read; ++rank) {
        const auto [first, last] = leaves_[leaves[rank].object];
        for (size_t slot = first; slot < last; ++slot) {
            float square = 0;
            for (size_t j = 0; j < d_; ++j) {
                const float gap = (row(slot)[j] - center[j]) * scales[j];
                square += gap * gap;
            }
            found.push_back({square, objects_[slot]});
        }
    }
    if (found.size() > count) {
        std::nth_element(found.begin(), found.begin() + static_cast<std::ptrdiff_t>(count),
                         found.end());
        found.resize(count);
    }
    std::sort(found.begin(), found.end());
    return found;
}

}  // namespace usc::subspace
