#pragma once

#include "usc/centers/problem/sites.hpp"

namespace usc::centers {

/// About `count` atoms of each object, with the object's mass. Those far from its mean are likelier
/// to be kept, since they decide the maximum.
Cloud thinned(const Cloud& cloud, size_t count, Random& random, Run& run);

}  // namespace usc::centers
