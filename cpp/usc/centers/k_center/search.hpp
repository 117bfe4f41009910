#pragma once

#include <optional>

#include "usc/centers/problem/sites.hpp"

namespace usc::centers {

/// k-center: the least expected maximum distance.
struct MaxProblem {
    const Cloud& cloud;
    /// Null if centers may be anywhere.
    const Sites* candidates;
    size_t k;
    /// These come first among the k centers.
    Sites fixed = {};
};

/// Local search. The result costs no more than the sites in `seed`, of which there may be up to k,
/// the fixed ones first.
Choice search_max(const MaxProblem& problem, Effort effort, const Sites& seed, Run& run);

/// Free centers fit the accidents of the sample that they were chosen on. This compares them with
/// k-means centers on a larger sample, and refines the better there.
Sites revise_on(const Cloud& larger, const Sites& centers, Run& run);

/// The best choice, if there are few enough sets of candidates, and of labels, to try them all.
std::optional<Choice> enumerate_max(const MaxProblem& problem, Run& run);

/// The objects that matter most to a choice: those with the farthest atoms, farthest first.
std::vector<size_t> farthest_objects(const Cloud& cloud, const Column& distances, size_t count);

}  // namespace usc::centers
