#include "usc/subspace/mixture/boxes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "usc/support/parallel_items.hpp"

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
    RankedColumn(const Cells& cells, size_t j, Random random)
        : words(divide_up(cells.size(), 64)),
          rows_below((bins + 1) * words),
          bin_of_row(cells.size(), -1) {
        const ColumnScale& scale = cells.scale(j);
        if (scale.echo) return;
        std::vector<Sighting> sightings = sorted_sightings(cells.column(j));
        const float vague = std::max(0.1f, 9 * scale.common_variance);
        sightings.erase(
            std::remove_if(sightings.begin(), sightings.end(),
                           [&](const Sighting& s) {
                               return s.variance > vague || s.weight < 0.15f ||
                                      (scale.vague_odds < 1 &&
                                       cells.variance(j)[s.row] > scale.vague_variance());
                           }),
            sightings.end());
        std::vector<float> weight_seen(cells.size());
        size_t bin = 0;
        for (size_t rank = 0; rank < sightings.size(); ++rank) {
            const Sighting& sighting = sightings[rank];
            if (rank == 0 || sighting.value != sightings[rank - 1].value)
                bin = rank * bins / sightings.size();
            rows_below[(bin + 1) * words + sighting.row / 64] ^= std::uint64_t{1}
                                                                 << (sighting.row % 64);
            ++count_below[bin + 1];
            // As a medoid, a row stands at one of its modes.
            weight_seen[sighting.row] += sighting.weight;
            if (random.uniform() * weight_seen[sighting.row] < sighting.weight)
                bin_of_row[sighting.row] = static_cast<std::int8_t>(bin);
        }
        for (size_t w = words; w < rows_below.size(); ++w) rows_below[w] ^= rows_below[w - words];
        std::partial_sum(count_below, count_below + bins + 1, count_below);
        for (size_t b = 0; b <= bins && !sightings.empty(); ++b)
            edge[b] = sightings[b * (sightings.size() - 1) / bins].value;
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

struct Box {
    double quality = 0;
    Bits rows;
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
        kernels().count_common(inside_.data(), words_, near_.data(), padded_, common_.data());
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
        for (size_t sides = 2; sides <= max_sides && side.count >= 4 && side.surprise > 0;
             ++sides) {
            expected *= shares_[side.column];
            shares_[side.column] = 1;
            for (size_t w = 0; w < words_; ++w) inside_[w] &= near_[w * padded_ + side.column];
            const double quality = side.count * std::log(side.count / expected) - side.count +
                                   expected - side_cost * static_cast<double>(sides);
            if (quality > best.quality) {
                best = {quality, inside_};
            } else if (sides > 3) {
                break;
            }
            side = best_side(side.count, first);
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

std::vector<Rows> propose_boxes(const Cells& cells, size_t medoids, Random& random, Run& run) {
    std::vector<RankedColumn> columns(cells.columns());
    const std::uint64_t seed = random.bits();
    parallel_items(run, columns.size(), 16 * cells.size(),
                   [&](size_t j) { columns[j] = RankedColumn(cells, j, Random(seed, j)); });
    const std::vector<size_t> chosen = random.subset(cells.size(), medoids);
    std::vector<Box> boxes(chosen.size());
    parallel_blocks(run, chosen.size(), 32, [&](size_t first, size_t last, size_t) {
        BoxSearch search(columns, cells.size());
        for (size_t m = first; m < last; ++m) {
            for (const int reach : reaches) {
                Box box = search.around(chosen[m], reach);
                if (box.quality > boxes[m].quality) boxes[m] = std::move(box);
            }
        }
    });
    std::stable_sort(boxes.begin(), boxes.end(),
                     [](const Box& a, const Box& b) { return a.quality > b.quality; });
    std::vector<Rows> proposals;
    for (const Box& box : boxes) {
        if (box.rows.empty()) break;
        Rows& rows = proposals.emplace_back();
        for (size_t w = 0; w < box.rows.size(); ++w) {
            for (std::uint64_t word = box.rows[w]; word; word &= word - 1)
                rows.push_back(static_cast<std::uint32_t>(
                    64 * w + static_cast<size_t>(__builtin_ctzll(word))));
        }
    }
    return proposals;
}

}  // namespace usc::subspace
