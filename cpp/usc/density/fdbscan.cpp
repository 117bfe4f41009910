#include "usc/density/fdbscan.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "usc/data/holes.hpp"
#include "usc/density/components.hpp"
#include "usc/density/search.hpp"
#include "usc/support/parallel.hpp"

namespace usc::density {
namespace {

constexpr size_t nobody = std::numeric_limits<size_t>::max();
constexpr size_t leaves_per_task = 8;

constexpr LeafMask bit(size_t place) { return LeafMask{1} << place; }

/// What makes an object core.
struct Quorum {
    double needed;
    const double* weights;

    double weight(size_t row) const { return weights ? weights[row] : 1.0; }
    bool met_alone(size_t row) const { return weight(row) >= needed; }
};

/// Counts each object's neighbours, itself first, until it has enough to be core.
struct CountNeighbours {
    const Tree& tree;
    Quorum quorum;
    LeafMask& cores;
    LeafMask& accompanied;
    std::array<double, leaf_size> counts{};

    void count(size_t place, size_t slot) {
        counts[place] += quorum.weights ? quorum.weights[tree.row(slot)] : 1.0;
        if (counts[place] >= quorum.needed) cores |= bit(place);
    }

    LeafMask interested(size_t, LeafMask places) const { return places & ~cores; }
    LeafMask targets(size_t place, size_t leaf) const {
        return wants(place, 0) ? tree.occupied(leaf) : 0;
    }
    bool wants(size_t place, size_t) const { return counts[place] < quorum.needed; }
    void accept(size_t place, size_t slot) {
        accompanied |= bit(place);
        count(place, slot);
    }
};

/// Joins each core to its core neighbours in earlier slots.
struct JoinCores {
    const Tree& tree;
    const std::vector<LeafMask>& cores;
    Components& components;
    size_t own_leaf;

    size_t slot_at(size_t place) const { return own_leaf * leaf_size + place; }

    LeafMask interested(size_t node, LeafMask places) const {
        if (tree.nodes()[node].first_leaf > own_leaf) return 0;
        const size_t theirs = components.of_node(node);
        if (theirs == Components::several) return places;
        if (theirs == Components::no_cores) return 0;
        const size_t ours = components.of_node(tree.node_of(own_leaf));
        if (ours != Components::several) return ours == theirs ? 0 : places;
        for_each_place(places, [&](size_t place) {
            if (components.of(slot_at(place)) == theirs) places &= ~bit(place);
        });
        return places;
    }
    LeafMask targets(size_t place, size_t leaf) const {
        if (leaf == own_leaf) return cores[leaf] & (bit(place) - 1);
        const bool joined = components.of_node(tree.node_of(leaf)) == components.of(slot_at(place));
        return joined ? 0 : cores[leaf];
    }
    bool wants(size_t place, size_t slot) const {
        return components.of(slot_at(place)) != components.of(slot);
    }
    void accept(size_t place, size_t slot) const { components.join(slot_at(place), slot); }
};

/// Finds the core neighbour with the nearest mean, and of several the one in the first row.
struct FindNearestCore {
    const Index& index;
    const std::vector<LeafMask>& cores;
    Components& components;
    size_t own_leaf;
    size_t* nearest;  ///< A slot for each place, or `nobody`.
    std::array<std::pair<double, size_t>, leaf_size> best{};

    std::pair<double, size_t> rank(size_t place, size_t slot) const {
        const MatrixView means = index.objects.mean;
        const size_t own = index.tree.row(own_leaf * leaf_size + place), row = index.tree.row(slot);
        return {squared_distance(means.row(own), means.row(row), means.columns,
                                 index.neighbourhood.radius),
                row};
    }

    LeafMask interested(size_t node, LeafMask places) const {
        return components.of_node(node) == Components::no_cores ? 0 : places;
    }
    LeafMask targets(size_t, size_t leaf) const { return cores[leaf]; }
    bool wants(size_t place, size_t slot) const {
        return nearest[place] == nobody || rank(place, slot) < best[place];
    }
    void accept(size_t place, size_t slot) {
        nearest[place] = slot;
        best[place] = rank(place, slot);
    }
};

/// Searches from the places `askers(leaf)` of every leaf, for the goal that `goal_of(leaf)` makes.
template <class Askers, class GoalOf>
void search_from_leaves(const Index& index, Run& run, Askers askers, GoalOf goal_of) {
    const auto search_block = [&](size_t begin, size_t end, size_t) {
        Search<decltype(goal_of(begin))> search(index, run);
        for (size_t leaf = begin; leaf < end; ++leaf) {
            auto goal = goal_of(leaf);
            if (const LeafMask places = askers(leaf)) search(leaf, places, goal);
        }
        run.advance(end - begin);
    };
    parallel_blocks(run, index.tree.leaves(), leaves_per_task, search_block);
}

/// `anchors` has, for each slot, a core slot of its cluster or `nobody`.
DensityClusters number_clusters(const Tree& tree, const std::vector<size_t>& anchors,
                                Components& components, MatrixView means, Quorum quorum) {
    const size_t n = means.rows;
    DensityClusters result{std::vector<std::int64_t>(n, -1), std::vector<std::uint8_t>(n)};
    std::vector<size_t> component(n, nobody);
    for (size_t slot = 0; slot < tree.slots(); ++slot) {
        if (anchors[slot] == nobody) continue;
        component[tree.row(slot)] = components.of(anchors[slot]);
        result.core[tree.row(slot)] = anchors[slot] == slot;
    }
    std::vector<std::int64_t> numbers(tree.slots(), -1);
    std::int64_t count = 0;
    for (size_t i = 0; i < n; ++i) {
        if (quorum.met_alone(i)) result.core[i] = !nothing_measured(means.row(i), means.columns);
        if (!result.core[i]) continue;
        std::int64_t& number = component[i] == nobody ? result.labels[i] : numbers[component[i]];
        if (number < 0) number = count++;
    }
    for (size_t i = 0; i < n; ++i) {
        if (component[i] != nobody) result.labels[i] = numbers[component[i]];
    }
    return result;
}

}  // namespace

DensityClusters fdbscan(const Objects& objects, double eps, size_t min_samples, double threshold,
                        const double* weights, Run& run) {
    const Index index(objects, eps, threshold, run);
    const Tree& tree = index.tree;
    run.plan(3 * tree.leaves());

    // Ten weights of 0.1 must reach 1, however their sum is rounded.
    const Quorum quorum{static_cast<double>(min_samples) * (1 - 1e-12), weights};
    double total = 0;
    for (size_t i = 0; i < objects.size(); ++i) total += quorum.weight(i);
    std::vector<LeafMask> cores(tree.leaves()), accompanied(tree.leaves());
    search_from_leaves(
        index, run, [&](size_t leaf) { return quorum.needed > total ? 0 : tree.occupied(leaf); },
        [&](size_t leaf) {
            CountNeighbours goal{tree, quorum, cores[leaf], accompanied[leaf]};
            for_each_place(tree.occupied(leaf),
                           [&](size_t place) { goal.count(place, leaf * leaf_size + place); });
            return goal;
        });

    Components components(tree, cores);
    search_from_leaves(
        index, run, [&](size_t leaf) { return cores[leaf]; },
        [&](size_t leaf) { return JoinCores{tree, cores, components, leaf}; });

    std::vector<size_t> anchors(tree.slots(), nobody);
    for (size_t slot = 0; slot < tree.slots(); ++slot) {
        if (cores[slot / leaf_size] & bit(slot % leaf_size)) anchors[slot] = slot;
    }
    search_from_leaves(
        index, run, [&](size_t leaf) { return accompanied[leaf] & ~cores[leaf]; },
        [&](size_t leaf) {
            return FindNearestCore{index, cores, components, leaf, &anchors[leaf * leaf_size]};
        });
    return number_clusters(tree, anchors, components, objects.mean, quorum);
}

}  // namespace usc::density
