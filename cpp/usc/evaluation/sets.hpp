#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "usc/support/matrix.hpp"

namespace usc::evaluation {

/// A list of sets of whole numbers, such as the objects of each cluster. Each set is sorted.
struct Sets {
    using Item = std::uint32_t;
    struct Range {
        const Item* first;
        const Item* last;

        const Item* begin() const { return first; }
        const Item* end() const { return last; }
        size_t size() const { return static_cast<size_t>(last - first); }
    };

    std::vector<size_t> offsets{0};
    std::vector<Item> items;

    size_t size() const { return offsets.size() - 1; }
    Range operator[](size_t set) const {
        return {items.data() + offsets[set], items.data() + offsets[set + 1]};
    }
    /// One more than the largest item.
    size_t bound() const {
        return items.empty() ? 0 : size_t{*std::max_element(items.begin(), items.end())} + 1;
    }
};

/// `count` sets from `for_each_entry(add)`, which calls `add(set, item)` with rising items.
template <class ForEachEntry>
Sets gather(size_t count, ForEachEntry&& for_each_entry) {
    Sets sets{std::vector<size_t>(count + 1), {}};
    for_each_entry([&](size_t set, size_t) { ++sets.offsets[set + 1]; });
    for (size_t set = 0; set < count; ++set) sets.offsets[set + 1] += sets.offsets[set];
    sets.items.resize(sets.offsets.back());
    std::vector<size_t> next(sets.offsets);
    for_each_entry(
        [&](size_t set, size_t item) { sets.items[next[set]++] = static_cast<Sets::Item>(item); });
    return sets;
}

/// For each item below `bound`, the sets that hold it.
inline Sets holders_of(const Sets& sets, size_t bound) {
    return gather(bound, [&](auto add) {
        for (size_t set = 0; set < sets.size(); ++set) {
            for (const size_t item : sets[set]) add(item, set);
        }
    });
}

/// One more than the largest of `n` labels, and at least 0.
template <class Label>
size_t cluster_count(const Label* labels, size_t n) {
    Label largest = -1;
    for (size_t i = 0; i < n; ++i) largest = std::max(largest, labels[i]);
    return static_cast<size_t>(largest + 1);
}

/// The rows of each label from 0 on. Negative labels are in no set.
template <class Label>
Sets members_of(const Label* labels, size_t n) {
    return gather(cluster_count(labels, n), [&](auto add) {
        for (size_t i = 0; i < n; ++i) {
            if (labels[i] >= 0) add(static_cast<size_t>(labels[i]), i);
        }
    });
}

}  // namespace usc::evaluation
