#include "usc/density/tree.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "usc/support/parallel.hpp"

namespace usc::density {
namespace {

constexpr size_t rows_that_pick_a_column = 16;
// Beyond this, the rounding of each square leaves too little of their sum.
constexpr size_t most_sketched_columns = 256;

/// The column in which a few of the rows differ most. Reading all would cost more than the split.
size_t widest_column(MatrixView means, const size_t* rows, size_t count) {
    std::vector<double> width(means.columns, 0.0);
    const size_t half = count / 2, stride = std::max<size_t>(1, half / rows_that_pick_a_column);
    for (size_t i = 0; i < half; i += stride) {
        const double *a = means.row(rows[i]), *b = means.row(rows[i + half]);
        for (size_t j = 0; j < means.columns; ++j) width[j] += std::abs(a[j] - b[j]);
    }
    return static_cast<size_t>(std::max_element(width.begin(), width.end()) - width.begin());
}

/// Moves the `left` rows that are lowest in the widest column to the front.
void split_rows(MatrixView means, size_t* rows, size_t count, size_t left) {
    const size_t column = widest_column(means, rows, count);
    std::vector<std::pair<double, size_t>> keyed(count);
    for (size_t i = 0; i < count; ++i) keyed[i] = {means(rows[i], column), rows[i]};
    std::nth_element(keyed.data(), keyed.data() + left, keyed.data() + count,
                     [](const auto& a, const auto& b) { return a.first < b.first; });
    for (size_t i = 0; i < count; ++i) rows[i] = keyed[i].second;
}

}  // namespace

Tree::Tree(MatrixView means, const std::vector<Extent>& extents, simd::Radius radius, Run& run)
    : table_size_((simd::first_mean_row + means.columns) * leaf_size),
      sketch_size_(means.columns >= simd::many_columns && means.columns <= most_sketched_columns
                       ? means.columns * leaf_size
                       : 0) {
    for (size_t i = 0; i < means.rows; ++i) {
        if (!extents[i].isolated) rows_.push_back(i);
    }
    if (rows_.empty()) return;
    leaf_nodes_.resize(divide_up(slots(), leaf_size));
    split_nodes(means, run);
    boxes_ = Matrix(2 * nodes_.size(), means.columns);
    tables_ = Buffer<double>(leaves() * table_size_);
    sketches_ = Buffer<std::uint16_t>(leaves() * sketch_size_);
    parallel_blocks(run, leaves(), block_size(table_size_), [&](size_t begin, size_t end, size_t) {
        for (size_t leaf = begin; leaf < end; ++leaf) {
            fill_leaf(leaf, means, extents);
            fill_sketch(leaf, radius.scale);
        }
    });
    for (size_t node = nodes_.size(); node-- > 0;) {
        if (!nodes_[node].is_leaf()) enclose_children(node);
    }
}

void Tree::split_nodes(MatrixView means, Run& run) {
    nodes_.push_back({0, leaves()});
    for (size_t level = 0, level_end = 1; level < level_end;
         level = std::exchange(level_end, nodes_.size())) {
        for (size_t index = level; index < level_end; ++index) {
            const Node node = nodes_[index];
            if (node.is_leaf()) {
                leaf_nodes_[node.first_leaf] = index;
                continue;
            }
            const size_t middle = (node.first_leaf + node.end_leaf) / 2;
            nodes_[index].left = nodes_.size();
            nodes_.push_back({node.first_leaf, middle, index});
            nodes_.push_back({middle, node.end_leaf, index});
        }
        const auto split_block = [&](size_t begin, size_t end, size_t) {
            for (size_t index = level + begin; index < level + end; ++index) {
                const Node& node = nodes_[index];
                if (node.is_leaf()) continue;
                const size_t first = node.first_leaf * leaf_size;
                split_rows(means, &rows_[first],
                           std::min(slots(), node.end_leaf * leaf_size) - first,
                           nodes_[node.left].end_leaf * leaf_size - first);
            }
        };
        const size_t count = level_end - level;
        parallel_blocks(run, count, block_size(8 * slots() / count), split_block);
    }
}

void Tree::fill_leaf(size_t leaf, MatrixView means, const std::vector<Extent>& extents) {
    const size_t node = node_of(leaf), d = means.columns;
    double* table = &tables_[leaf * table_size_];
    std::fill_n(table, table_size_, 0.0);
    double *lowest = boxes_.row(2 * node), *highest = boxes_.row(2 * node + 1);
    std::copy_n(means.row(row(leaf * leaf_size)), d, lowest);
    std::copy_n(lowest, d, highest);
    for_each_place(occupied(leaf), [&](size_t place) {
        const size_t object = row(leaf * leaf_size + place);
        table[simd::reach_row * leaf_size + place] = extents[object].reach;
        table[simd::margin_row * leaf_size + place] = extents[object].margin;
        nodes_[node].reach = std::max(nodes_[node].reach, extents[object].reach);
        for (size_t j = 0; j < d; ++j) {
            const double value = means(object, j);
            table[(simd::first_mean_row + j) * leaf_size + place] = value;
            lowest[j] = std::min(lowest[j], value);
            highest[j] = std::max(highest[j], value);
        }
    });
}

void Tree::fill_sketch(size_t leaf, double scale) {
    const double* means = table(leaf) + simd::first_mean_row * leaf_size;
    for (size_t i = 0; i < sketch_size_; ++i) {
        // Doubles from 2^68 on are multiples of 2^16.
        const double steps = std::floor(means[i] * scale * simd::sketch_steps);
        const double wrapped =
            std::abs(steps) < 0x1p68 ? steps - 0x1p16 * std::floor(steps * 0x1p-16) : 0.0;
        sketches_[leaf * sketch_size_ + i] = static_cast<std::uint16_t>(wrapped);
    }
}

void Tree::enclose_children(size_t node) {
    const size_t left = nodes_[node].left, right = left + 1;
    nodes_[node].reach = std::max(nodes_[left].reach, nodes_[right].reach);
    for (size_t j = 0; j < boxes_.columns; ++j) {
        boxes_(2 * node, j) = std::min(low(left)[j], low(right)[j]);
        boxes_(2 * node + 1, j) = std::max(high(left)[j], high(right)[j]);
    }
}

}  // namespace usc::density
