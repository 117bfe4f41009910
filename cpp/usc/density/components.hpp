#pragma once

#include <atomic>
#include <limits>
#include <utility>
#include <vector>

#include "usc/density/tree.hpp"

namespace usc::density {

/// The connected components of a tree's core objects, which any thread may join at any time.
class Components {
  public:
    static constexpr size_t several = std::numeric_limits<size_t>::max();
    static constexpr size_t no_cores = several - 1;

    /// `cores` has a mask for each leaf.
    Components(const Tree& tree, const std::vector<LeafMask>& cores)
        : tree_(tree), cores_(cores), parents_(tree.slots()), delegates_(tree.nodes().size()) {
        for (size_t slot = 0; slot < tree.slots(); ++slot) write(parents_[slot], slot);
        for (size_t node = tree.nodes().size(); node-- > 0;) {
            write(delegates_[node], several);
            of_node(node);
        }
    }

    /// The first slot in the component of a slot.
    size_t of(size_t slot) {
        for (size_t parent = read(parents_[slot]); parent != slot; parent = read(parents_[slot])) {
            const size_t grandparent = read(parents_[parent]);
            if (grandparent != parent) write(parents_[slot], grandparent);
            slot = grandparent;
        }
        return slot;
    }

    void join(size_t a, size_t b) {
        while ((a = of(a)) != (b = of(b))) {
            if (a < b) std::swap(a, b);
            size_t expected = a;
            if (parents_[a].compare_exchange_weak(expected, b, std::memory_order_relaxed)) return;
        }
    }

    /// The component of all cores in a node, `no_cores`, or `several` if it is not known to be one.
    size_t of_node(size_t index) {
        const size_t known = recall(index);
        if (known != several) return known;
        const Tree::Node& node = tree_.nodes()[index];
        size_t common = no_cores;
        if (node.is_leaf()) {
            LeafMask rest = cores_[node.first_leaf];
            for (; rest && common != several; rest &= rest - 1) {
                const auto place = static_cast<size_t>(__builtin_ctz(rest));
                common = merged(common, of(node.first_leaf * leaf_size + place));
            }
        } else {
            common = merged(recall(node.left), recall(node.left + 1));
        }
        if (common != several) write(delegates_[index], common);
        return common;
    }

  private:
    // Components only ever grow, so a stale value can cost time but never mislead.
    static size_t read(const std::atomic<size_t>& cell) {
        return cell.load(std::memory_order_relaxed);
    }
    static void write(std::atomic<size_t>& cell, size_t value) {
        cell.store(value, std::memory_order_relaxed);
    }
    static size_t merged(size_t a, size_t b) {
        return a == no_cores ? b : (b == no_cores || a == b) ? a : several;
    }
    size_t recall(size_t node) {
        const size_t delegate = read(delegates_[node]);
        return delegate < no_cores ? of(delegate) : delegate;
    }

    const Tree& tree_;
    const std::vector<LeafMask>& cores_;
    std::vector<std::atomic<size_t>> parents_;
    /// For each node, a slot that is connected to all of its cores, `no_cores` or `several`.
    std::vector<std::atomic<size_t>> delegates_;
};

}  // namespace usc::density
