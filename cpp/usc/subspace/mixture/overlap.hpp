#pragma once

#include <vector>

#include "usc/subspace/mixture/group.hpp"

namespace usc::subspace {

/// Says that objects from some parts of the mixture belong to a cluster: surely if there are no
/// `columns`, and otherwise as far as their values there bear it out.
struct Link {
    std::vector<size_t> parts;
    size_t cluster = 0;
    Rows columns;
    float log_prior_odds = 0;
    /// Whether this is the most specific cluster for those objects.
    bool primary = false;
};

struct Clusters {
    std::vector<Profile> profiles;
    std::vector<Link> links;
    /// For each cluster, the group that it grew from.
    std::vector<size_t> groups;
};

/// Reads overlapping clusters from disjoint groups. A cluster takes in the groups nested within it,
/// and single objects of others that fit it too. A group that is just where clusters meet is not a
/// cluster of its own.
Clusters link_groups(const std::vector<Group>& groups, const Cells& cells, Run& run);

}  // namespace usc::subspace
