#include "usc/subspace/mixture/boxes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "usc/simd/boxes.hpp"
#include "usc/simd/dispatch.hpp"
#include "usc/support/parallel_items.hpp"
#include "usc/support/sort.hpp"

namespace usc::subspace {
namespace {

using Bits = AlignedVector<std::uint64_t>;

constexpr int bins = 64;
constexpr int reaches[] = {1, 3, 7, 15};
// Refinement finds the other columns.
constexpr size_t max_sides = 8;
constexpr size_t max_first_sides = 12;

// A column's rows by rank, so that the rows in any range of bins are one XOR away.
struct RankedColumn {
    size_t words = 0;
    Bits rows_below;  // A bitset for each bin edge.
    int count_below[bins + 1] = {};
    float edge[bins + 1] = {};
    std::vector<std::int8_t> bin_of_row;  // -1 where the value says too little.

    RankedColumn() = default;
    RankedColumn(const double* values, size_t count)
        : words(divide_up(count, 64)), rows_below((bins + 1) * words), bin_of_row(count, -1) {
        Vector sorted;
        sorted.reserve(count);
        std::copy_if(values, values + count, std::back_inserter(sorted),
                     [](double x) { return x == x; });
        if (sorted.empty()) return;
        sort_numbers(sorted);
        for (size_t b = 0; b <= bins; ++b)
            edge[b] = static_cast<float>(sorted[b * (sorted.size() - 1) / bins]);
        for (size_t row = 0; row < count; ++row) {
            if (std::isnan(values[row])) continue;
            size_t bin = 0;
            for (size_t step = bins / 2; step > 0; step /= 2)
                bin += edge[bin + step] < static_cast<float>(values[row]) ? step : 0;
            rows_below[(bin + 1) * words + row / 64] ^= std::uint64_t{1} << (row % 64);
            ++count_below[bin + 1];
            bin_of_row[row] = static_cast<std::int8_t>(bin);
        }
        for (size_t w = words; w < rows_below.size(); ++w) rows_below[w] ^= rows_below[w - words];
        std::partial_sum(count_below, count_below + bins + 1, count_below);
    }

    static std::pair<int, int> window(int bin, int reach) {
        return {std::max(bin - reach, 0), std::min(bin + reach + 1, bins)};
    }

    // How much denser the column is in a window than around it.
    float crowding(int bin, int reach) const {
        const auto [low, high] = window(bin, reach);
        const auto [far_low, far_high] = window(bin, 2 * reach + 8);
        return (edge[far_high] - edge[far_low]) / static_cast<float>(far_high - far_low) *
               static_cast<float>(high - low) / (edge[high] - edge[low] + 1e-9f);
    }
};

class BoxSearch {
  public:
    BoxSearch(const std::vector<RankedColumn>& columns, size_t rows)
        : columns_(columns),
          rows_(static_cast<double>(rows)),
          words_(divide_up(rows, 64)),
          padded_(round_up(columns.size(), 8)),
          near_(words_ * padded_),
          common_(padded_),
          shares_(columns.size()),
          inside_(words_) {}

    Box around(size_t medoid, int reach) {
        std::vector<std::pair<float, size_t>> by_crowding = mark_neighbours(medoid, reach);
        const size_t tried = std::min(by_crowding.size(), max_first_sides);
        std::partial_sort(by_crowding.begin(),
                          by_crowding.begin() + static_cast<std::ptrdiff_t>(tried),
                          by_crowding.end());
        Side best_second;
        size_t best_first = 0;
        for (size_t rank = 0; rank < tried; ++rank) {
            const size_t first = by_crowding[rank].second;
            start_with(first);
            const Side second = best_side(rows_ * shares_[first], first);
            if (second.surprise > best_second.surprise) best_second = second, best_first = first;
        }
        return best_second.surprise > 0 ? grow(best_first, best_second) : Box{};
    }

  private:
    struct Side {
        size_t column = 0;
        double count = 0;
        double surprise = 0;
    };

    std::vector<std::pair<float, size_t>> mark_neighbours(size_t medoid, int reach) {
        std::vector<std::pair<float, size_t>> by_crowding;
        for (size_t j = 0; j < columns_.size(); ++j) {
            const RankedColumn& column = columns_[j];
            const int bin = column.bin_of_row[medoid];
            shares_[j] = 1;
            if (bin < 0) continue;
            const auto [low, high] = RankedColumn::window(bin, reach);
            const std::uint64_t* below = &column.rows_below[static_cast<size_t>(low) * words_];
            const std::uint64_t* through = &column.rows_below[static_cast<size_t>(high) * words_];
            for (size_t w = 0; w < words_; ++w) near_[w * padded_ + j] = below[w] ^ through[w];
            shares_[j] = (column.count_below[high] - column.count_below[low]) / rows_;
            if (shares_[j] < 0.9) by_crowding.emplace_back(-column.crowding(bin, reach), j);
        }
        return by_crowding;
    }

    void start_with(size_t j) {
        for (size_t w = 0; w < words_; ++w) inside_[w] = near_[w * padded_ + j];
    }

    // The side that keeps the most of `count` rows beyond its fair share. The medoid does not
    // count.
    Side best_side(double count, size_t except) {
        simd::kernels<simd::BoxKernels>().count_common(inside_.data(), words_, near_.data(),
                                                       padded_, common_.data());
        Side best;
        for (size_t j = 0; j < columns_.size(); ++j) {
            const double kept = static_cast<double>(static_cast<std::int64_t>(common_[j])) - 1,
                         expected = count * shares_[j];
            const double excess = std::max(kept - expected, 0.0),
                         spread = expected * (1 - shares_[j]) + 1;
            if (excess * excess > best.surprise * spread && shares_[j] < 0.9 && j != except)
                best = {j, kept, excess * excess / spread};
        }
        return best;
    }

    Box grow(size_t first, Side side) {
        start_with(first);
        const double side_cost = std::log(static_cast<double>(columns_.size()));
        double expected = rows_ * shares_[first];
        Box best;
        Rows chosen{first};
        Bits best_rows;
        for (size_t sides = 2; sides <= max_sides && side.count >= 4 && side.surprise > 0;
             ++sides) {
            expected *= shares_[side.column];
            shares_[side.column] = 1;
            chosen.push_back(side.column);
            for (size_t w = 0; w < words_; ++w) inside_[w] &= near_[w * padded_ + side.column];
            const double quality = side.count * std::log(side.count / expected) - side.count +
                                   expected - side_cost * static_cast<double>(sides);
            if (quality > best.quality) {
                best = {quality, chosen, {}};
                best_rows = inside_;
            } else if (sides > 3) {
                break;
            }
            side = best_side(side.count, first);
        }
        for (size_t w = 0; w < best_rows.size(); ++w) {
            for (std::uint64_t word = best_rows[w]; word; word &= word - 1)
                best.rows.push_back(64 * w + static_cast<size_t>(__builtin_ctzll(word)));
        }
        return best;
    }

    const std::vector<RankedColumn>& columns_;
    double rows_;
    size_t words_, padded_;
    Bits near_, common_;
    std::vector<double> shares_;  // Of all rows, near the medoid; 1 for a column that is no use.
    Bits inside_;
};

}  // namespace

std::vector<Box> propose_boxes(const Matrix& values, size_t medoids, Random random, Run& run) {
    const size_t rows = values.columns;
    std::vector<RankedColumn> columns(values.rows);
    parallel_items(run, columns.size(), 16 * rows,
                   [&](size_t j) { columns[j] = RankedColumn(values.row(j), rows); });
    const Rows chosen = random.subset(rows, medoids);
    std::vector<Box> boxes(chosen.size());
    parallel_blocks(run, chosen.size(), block_size(values.values.size() / 4),
                    [&](size_t first, size_t last, size_t) {
                        BoxSearch search(columns, rows);
                        for (size_t m = first; m < last; ++m) {
                            for (const int reach : reaches) {
                                Box box = search.around(chosen[m], reach);
                                if (box.quality > boxes[m].quality) boxes[m] = std::move(box);
                            }
                        }
                    });
    std::stable_sort(boxes.begin(), boxes.end(),
                     [](const Box& a, const Box& b) { return a.quality > b.quality; });
    while (!boxes.empty() && boxes.back().rows.empty()) boxes.pop_back();
    return boxes;
}

}  // namespace usc::subspace
