#pragma once

#include <vector>

#include "usc/subspace/mixture/cells.hpp"
#include "usc/support/random.hpp"

namespace usc::subspace {

/// Proposes clusters as the subspace paper does, by the best box around each of some random
/// medoids.
///
/// Here a box's sides are ranges of ranks, at several widths, so no unit matters, and its quality
/// is how far its count exceeds what independent columns would give. Returns the rows in each box
/// that is unlikely to be chance, best first.
std::vector<Rows> propose_boxes(const Cells& cells, size_t medoids, Random& random, Run& run);

}  // namespace usc::subspace
