#pragma once

#include <vector>

#include "usc/subspace/mixture/cells.hpp"
#include "usc/support/random.hpp"

namespace usc::subspace {

/// Proposes ways to cut all rows in two, which finds the broad clusters that boxes miss: across the
/// direction in which the columns vary together, and across the column with the cleanest gap.
/// Returns the smaller side of each.
std::vector<Rows> propose_cuts(const Cells& cells, Random& random);

/// Whether a column's values fall into two sizeable groups with next to nothing between them.
bool has_gap(const Cells& cells, size_t j);

/// The tenth of the rows that lie farthest out, which surround a cluster of most objects.
Rows propose_outskirts(const Cells& cells);

}  // namespace usc::subspace
