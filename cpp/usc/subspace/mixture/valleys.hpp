#pragma once

#include "usc/subspace/mixture/group.hpp"

namespace usc::subspace {

/// The lowest density of two groups' objects between their centers, on Fisher's discriminant, as a
/// share of the lower peak beside it. It is 1 if a plateau explains the objects as well as two
/// peaks do.
double valley_floor(const Sample& sample, const Shares& shares, const Group& first,
                    const Group& second);

}  // namespace usc::subspace
