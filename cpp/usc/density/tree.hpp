#pragma once

#include <vector>

#include "usc/density/extents.hpp"
#include "usc/support/buffer.hpp"

namespace usc::density {

using simd::leaf_size;
using simd::LeafMask;

/// A k-d tree over the means of the objects that are not isolated.
///
/// A slot is an object's position in the tree's order: leaf l holds the slots from l * leaf_size.
class Tree {
  public:
    struct Node {
        size_t first_leaf = 0;
        size_t end_leaf = 0;
        size_t parent = 0;
        size_t left = 0;   ///< The right child follows it.
        double reach = 0;  ///< The largest of its objects'.

        bool is_leaf() const { return end_leaf - first_leaf == 1; }
    };
    static constexpr size_t root = 0;

    Tree(MatrixView means, const std::vector<Extent>& extents, simd::Radius radius, Run& run);

    size_t slots() const { return rows_.size(); }
    size_t leaves() const { return leaf_nodes_.size(); }
    size_t row(size_t slot) const { return rows_[slot]; }

    /// Children come after their parent.
    const std::vector<Node>& nodes() const { return nodes_; }
    size_t node_of(size_t leaf) const { return leaf_nodes_[leaf]; }
    /// The corners of the bounding box of a node's means.
    const double* low(size_t node) const { return boxes_.row(2 * node); }
    const double* high(size_t node) const { return boxes_.row(2 * node + 1); }

    /// A leaf as the kernels read it.
    const double* table(size_t leaf) const { return &tables_[leaf * table_size_]; }
    bool sketched() const { return sketch_size_ > 0; }
    const std::uint16_t* sketch(size_t leaf) const { return &sketches_[leaf * sketch_size_]; }
    LeafMask occupied(size_t leaf) const {
        const size_t count = slots() - leaf * leaf_size;
        return count >= leaf_size ? ~LeafMask{0} : (LeafMask{1} << count) - 1;
    }

  private:
    void split_nodes(MatrixView means, Run& run);
    void fill_leaf(size_t leaf, MatrixView means, const std::vector<Extent>& extents);
    void fill_sketch(size_t leaf, double scale);
    void enclose_children(size_t node);

    std::vector<size_t> rows_;
    std::vector<Node> nodes_;
    std::vector<size_t> leaf_nodes_;
    Matrix boxes_;
    size_t table_size_;
    Buffer<double> tables_;
    size_t sketch_size_;
    Buffer<std::uint16_t> sketches_;
};

/// Calls `visit(place)` for each set bit, lowest first.
template <class Visit>
void for_each_place(LeafMask mask, Visit&& visit) {
    for (; mask; mask &= mask - 1) visit(static_cast<size_t>(__builtin_ctz(mask)));
}

}  // namespace usc::density
