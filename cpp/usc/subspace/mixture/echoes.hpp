#pragma once

#include "usc/subspace/mixture/cells.hpp"

namespace usc::subspace {

/// Marks the columns that only repeat another, as an area repeats a radius: they rise or fall with
/// it even over short ranges. Counted twice, one quantity would make a cluster of every slice.
void mark_echoes(std::vector<ColumnScale>& scales, const Cells& cells, Run& run);

}  // namespace usc::subspace
