#pragma once

#include <vector>

#include "usc/subspace/mixture/competition.hpp"

namespace usc::subspace {

/// Whether a fit's members show as a bump among all of the column's values.
bool makes_a_bump(const ColumnFit& fit, const Rows& members, const Cells& cells, size_t j);

/// The parts whose values in a column are no part of its background. Only peaks are taken out: any
/// other part would dig a hole, and then gain by filling it. The noise must have been fitted too.
std::vector<size_t> parts_standing_out(const Parts& parts, const Shares& shares,
                                       const std::vector<Rows>& members, const Cells& cells,
                                       std::uint32_t column);

}  // namespace usc::subspace
