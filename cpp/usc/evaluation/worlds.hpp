#pragma once

#include <cstdint>
#include <vector>

#include "usc/support/matrix.hpp"
#include "usc/support/run.hpp"

namespace usc::evaluation {

using WorldLabel = std::int32_t;
constexpr WorldLabel noise = -1;
constexpr WorldLabel absent = -2;

/// A row of labels for each possible world.
struct Worlds {
    WorldLabel* labels;
    size_t count;
    size_t objects;

    WorldLabel* operator[](size_t world) const { return labels + world * objects; }
};

/// For each two worlds, the share of the objects present in both that change cluster, under the
/// best one-to-one matching of clusters. Noise matches only noise.
Matrix world_distances(const Worlds& worlds, Run& run);

struct Consensus {
    /// Each object's most frequent label among those of the reference world, and noise.
    std::vector<std::int64_t> labels;
    /// In what share of its worlds it has that label; 0 if it is in none.
    std::vector<double> shares;
};

/// Renumbers every world's clusters after those they match in `reference`, and lets the worlds
/// vote. Clusters without a match get numbers beyond the reference's.
Consensus align_and_vote(const Worlds& worlds, size_t reference, Run& run);

}  // namespace usc::evaluation
