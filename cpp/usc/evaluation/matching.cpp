#include "usc/evaluation/matching.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <utility>

namespace usc::evaluation {
namespace {

constexpr size_t none = std::numeric_limits<size_t>::max();
constexpr std::int64_t unreached = std::numeric_limits<std::int64_t>::max();

/// The Hungarian method on a sparse graph: rows join one at a time, each by a shortest augmenting
/// path. A row gains its edge's size less the price of its column, or nothing if it stays single.
class Matcher {
  public:
    Matcher(const std::vector<Overlap>& edges, size_t column_count, Run& run)
        : edges_(edges), run_(run), columns_(column_count) {
        for (size_t e = 0; e < edges.size(); ++e) {
            if (e == 0 || edges[e].first != edges[e - 1].first) rows_.push_back({e, e});
            ++rows_.back().end;
        }
        for (size_t row = 0; row < rows_.size(); ++row) add(row);
    }

    std::vector<Overlap> matching() const {
        std::vector<Overlap> chosen;
        for (const Row& row : rows_) {
            if (row.edge != none) chosen.push_back(edges_[row.edge]);
        }
        return chosen;
    }

  private:
    struct Row {
        size_t begin;
        size_t end;
        size_t edge = none;
    };
    struct Column {
        std::int64_t price = 0;
        size_t owner = none;
        // The shortest path so far, during one search.
        std::int64_t distance = unreached;
        size_t from_row = none;
        size_t from_edge = none;
    };
    /// A path ends at a free column, or with a row that gives its column up.
    struct Ending {
        std::int64_t distance = unreached;
        size_t row = none;
        size_t edge = none;
    };

    std::int64_t gain(size_t edge) const {
        return edges_[edge].size - columns_[edges_[edge].second].price;
    }

    /// `single` is the length of the path that leaves this row without a column.
    void extend(size_t row, std::int64_t single, Ending& best) {
        if (++steps_ % 1024 == 0) run_.checkpoint();
        if (single < best.distance) best = {single, row, none};
        for (size_t e = rows_[row].begin; e < rows_[row].end; ++e) {
            Column& column = columns_[edges_[e].second];
            const std::int64_t distance = single - gain(e);
            if (distance >= std::min(best.distance, column.distance)) continue;
            if (column.owner == none) {
                best = {distance, row, e};
                continue;
            }
            if (column.distance == unreached) reached_.push_back(edges_[e].second);
            column = {column.price, column.owner, distance, row, e};
            queue_.emplace_back(distance, edges_[e].second);
            std::push_heap(queue_.begin(), queue_.end(), std::greater<>());
        }
    }

    void add(size_t newcomer) {
        Ending best;
        extend(newcomer, 0, best);
        while (!queue_.empty() && queue_.front().first < best.distance) {
            std::pop_heap(queue_.begin(), queue_.end(), std::greater<>());
            const auto [distance, index] = queue_.back();
            queue_.pop_back();
            const Column& column = columns_[index];
            if (distance == column.distance)
                extend(column.owner, distance + gain(rows_[column.owner].edge), best);
        }
        for (size_t row = best.row, edge = best.edge;;) {
            const size_t former = std::exchange(rows_[row].edge, edge);
            if (edge != none) columns_[edges_[edge].second].owner = row;
            if (row == newcomer) break;
            const Column& vacated = columns_[edges_[former].second];
            row = vacated.from_row;
            edge = vacated.from_edge;
        }
        for (const size_t index : reached_) {
            Column& column = columns_[index];
            column.price += std::max<std::int64_t>(0, best.distance - column.distance);
            column.distance = unreached;
        }
        reached_.clear();
        queue_.clear();
    }

    const std::vector<Overlap>& edges_;
    Run& run_;
    std::vector<Row> rows_;
    std::vector<Column> columns_;
    std::vector<size_t> reached_;
    std::vector<std::pair<std::int64_t, size_t>> queue_;
    size_t steps_ = 0;
};

}  // namespace

std::vector<Overlap> best_matching(const std::vector<Overlap>& overlaps, size_t second_count,
                                   Run& run) {
    return Matcher(overlaps, second_count, run).matching();
}

std::int64_t total_size(const std::vector<Overlap>& overlaps) {
    std::int64_t total = 0;
    for (const Overlap& overlap : overlaps) total += overlap.size;
    return total;
}

}  // namespace usc::evaluation
