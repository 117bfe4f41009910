#pragma once

#include "usc/subspace/mixture/profile.hpp"

namespace usc::subspace {

/// Says that the objects of some components belong to a further cluster: surely if there are no
/// `tests`, and otherwise as far as their values in that cluster's other columns bear it out.
struct Link {
    struct Test {
        size_t column;
        Profile::Entry host, guest;
    };

    Rows components;
    size_t cluster = 0;
    std::vector<Test> tests;
    double log_prior_odds = 0;

    double log_likelihood_ratio(const Objects& objects, size_t object, const Space& space) const;
    double probability(const Objects& objects, size_t object, const Space& space) const;
};

struct Overlaps {
    /// The groups that are clusters. One that is just where clusters meet is not.
    Rows groups;
    /// Their clusters are numbered as in `groups`.
    std::vector<Link> links;
};

/// Reads overlapping clusters from disjoint groups of components. A cluster takes in the groups
/// nested within it, and single objects of others that fit it too.
Overlaps link_groups(const std::vector<Rows>& groups, const std::vector<Profile>& profiles,
                     const Objects& objects, const Space& space, Run& run);

}  // namespace usc::subspace
