#pragma once

#include <cmath>
#include <utility>
#include <vector>

#include "usc/density/tree.hpp"
#include "usc/simd/dispatch.hpp"

namespace usc::density {

/// All that a search for neighbours reads.
struct Index {
    const Objects& objects;
    Neighbourhood neighbourhood;
    PairTest test;
    Tree tree;

    Index(const Objects& data, double eps, double threshold, Run& run)
        : objects(data),
          neighbourhood(eps, threshold, data.periods),
          test(data, run),
          tree(data.mean, measure_extents(data, neighbourhood, test, run), neighbourhood.radius,
               run) {}
};

/// Finds neighbours for the objects of one leaf together, in nearby nodes first.
///
/// The goal says which neighbours still matter, so that dense regions are not searched in full:
/// - `interested(node, places)`: those of the leaf's `places` that may gain from the node;
/// - `targets(place, leaf)`: the objects of a leaf that the one at `place` may gain from;
/// - `wants(place, slot)`: whether it matters if these two are neighbours;
/// - `accept(place, slot)`: they are.
template <class Goal>
class Search {
  public:
    Search(const Index& index, Run& run) : index_(index), tree_(index.tree), run_(run) {}

    void operator()(size_t leaf, LeafMask places, Goal& goal) {
        leaf_ = leaf;
        goal_ = &goal;
        size_t node = tree_.node_of(leaf);
        visit(node, places);
        for (; node != Tree::root; node = tree_.nodes()[node].parent) {
            const size_t left = tree_.nodes()[tree_.nodes()[node].parent].left;
            visit(node == left ? left + 1 : left, places);
        }
        test_doubtful();
    }

  private:
    // Pairs that need a test wait, as pairs that need none often make them irrelevant.
    static constexpr size_t most_doubtful = 512;
    static constexpr size_t few_places = 6;
    static constexpr size_t columns_between_checkpoints = 1 << 14;

    void visit(size_t index, LeafMask places) {
        places = goal_->interested(index, places);
        if (!places) return;
        count_work();
        const Tree::Node& node = tree_.nodes()[index];
        places = near_node(index, places);
        if (!places) return;
        if (node.is_leaf()) {
            for_each_place(places, [&](size_t place) {
                if (sketch_allows(place, node)) scan(place, node.first_leaf);
            });
            return;
        }
        const bool before = node.first_leaf < leaf_;
        visit(node.left + before, places);
        visit(node.left + !before, places);
    }

    // Far from home only a leaf's few loneliest objects are still searching. In many columns,
    // testing them one by one is cheaper than testing the leaf.
    LeafMask near_node(size_t node, LeafMask places) const {
        const double *table = tree_.table(leaf_), *low = tree_.low(node), *high = tree_.high(node);
        const double reach = tree_.nodes()[node].reach;
        const simd::Radius radius = index_.neighbourhood.radius;
        LeafMask others = places;
        for (size_t i = 0; i < few_places; ++i) others &= others - 1;
        if (others || radius.periods || columns_ < simd::many_columns)
            return places & kernels_.near_box(table, columns_, low, high, reach, radius);
        for_each_place(places, [&](size_t place) {
            const double* mean = index_.objects.mean.row(tree_.row(leaf_ * leaf_size + place));
            const double own = table[simd::reach_row * leaf_size + place];
            if (!kernels_.lone_near_box(mean, columns_, low, high, own, reach, radius))
                places &= ~(LeafMask{1} << place);
        });
        return places;
    }

    // Most leaves that a box lets through hold no neighbour, and a sketch is a quarter as large.
    bool sketch_allows(size_t place, const Tree::Node& node) const {
        if (!tree_.sketched() || index_.objects.periods) return true;
        const double own = tree_.table(leaf_)[simd::reach_row * leaf_size + place];
        const double scaled = index_.neighbourhood.radius.scaled + own + node.reach;
        const double steps = scaled * simd::sketch_steps + sketch_error_;
        const double limit = steps * steps * 0x1p-16;
        return !(limit < simd::most_sketch_squares) ||
               kernels_.any_sketch_near(tree_.sketch(node.first_leaf), columns_,
                                        tree_.sketch(leaf_) + place,
                                        static_cast<std::uint16_t>(limit));
    }

    void scan(size_t place, size_t leaf) {
        LeafMask targets = goal_->targets(place, leaf);
        if (leaf == leaf_) targets &= ~(LeafMask{1} << place);
        if (!targets) return;
        const auto [possible, certain] = kernels_.screen(
            tree_.table(leaf), columns_, tree_.table(leaf_) + place, index_.neighbourhood.radius);
        const size_t first = leaf * leaf_size;
        for_each_place(certain & targets, [&](size_t other) {
            if (goal_->wants(place, first + other)) goal_->accept(place, first + other);
        });
        for_each_place(possible & ~certain & targets, [&](size_t other) {
            if (goal_->wants(place, first + other)) doubtful_.emplace_back(place, first + other);
        });
        if (doubtful_.size() >= most_doubtful) test_doubtful();
    }

    void test_doubtful() {
        const auto& [radius, threshold] = index_.neighbourhood;
        for (const auto& [place, slot] : doubtful_) {
            if (!goal_->wants(place, slot)) continue;
            count_work();
            const size_t row = tree_.row(leaf_ * leaf_size + place);
            if (index_.test.passes(row, tree_.row(slot), radius, threshold, scratch_))
                goal_->accept(place, slot);
        }
        doubtful_.clear();
    }

    void count_work() {
        work_ += columns_;
        if (work_ < columns_between_checkpoints) return;
        work_ = 0;
        run_.checkpoint();
    }

    const Index& index_;
    const Tree& tree_;
    Run& run_;
    const simd::DensityKernels& kernels_ = simd::kernels<simd::DensityKernels>();
    const size_t columns_ = index_.objects.dimensions();
    // Rounding changes a difference by less than a step in each column.
    const double sketch_error_ = std::sqrt(static_cast<double>(columns_)) + 1;
    size_t leaf_ = 0;
    Goal* goal_ = nullptr;
    size_t work_ = 0;
    std::vector<std::pair<size_t, size_t>> doubtful_;
    PairTest::Scratch scratch_;
};

}  // namespace usc::density
