#pragma once

#include "usc/subspace/mixture/neighbours.hpp"
#include "usc/subspace/mixture/shares.hpp"

namespace usc::subspace {

/// New components, each of which raises the score while the others are held.
struct Births {
    Mixture components;
    /// The objects among which they were fitted, where that was not all.
    Rows surroundings;
};

/// From the places where objects are far denser than the mixture says. `weights` has an entry for
/// each object of the source, and `neighbours` holds them all.
/// If they are `final`, the whole mixture's score will not judge them, so peaks too pay in full.
Births births_by_contrast(const Source& source, const Vector& weights, const Neighbours& neighbours,
                          const Scored& now, const Space& space, bool final, Run& run);

/// From dense boxes in a few columns, among the objects of each component.
Births births_from_boxes(const Sample& sample, const Shares& shares, const Scored& now,
                         const std::vector<bool>& searched, size_t smallest, const Space& space,
                         Run& run);

}  // namespace usc::subspace
