#pragma once

// Two signs, in the values themselves, that neighbouring groups are different clusters.

#include "usc/subspace/mixture/group.hpp"

namespace usc::subspace {

/// Whether the density dips between two groups by more than `doubt` standard errors can explain.
bool valley_between(const Group& a, const Group& b, const Cells& cells, double doubt);

/// Whether a group is sharp in columns where another is not, and rises above it there. A slice is
/// as sharp, but was cut out of the plateau, so it does not.
bool rises_from(const Group& peak, const Group& plateau, const Cells& cells);

}  // namespace usc::subspace
