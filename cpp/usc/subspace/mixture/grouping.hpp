#pragma once

#include "usc/subspace/mixture/shares.hpp"

namespace usc::subspace {

/// The components of each cluster, and those of the background.
struct Groups {
    std::vector<Rows> clusters;
    Rows background;
    /// Whether the background is a field in which the clusters are compact, and not just strays.
    bool field = false;
};

/// Unites the components that no valley parts. A group that surrounds the others is the background,
/// and so is one that stands alone.
Groups group_components(const Sample& sample, const Scored& fit, const Shares& shares, Run& run);

/// Each component on its own. With `field`, the broadest is the background.
Groups separate_components(const Scored& fit, bool field);

}  // namespace usc::subspace
