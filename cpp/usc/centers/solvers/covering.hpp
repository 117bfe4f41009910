#pragma once

#include <vector>

#include "usc/centers/cost/cost_table.hpp"
#include "usc/support/random.hpp"

namespace usc::centers {

/// Each client's largest distance from each site, over its atoms that have at least this
/// probability. It views the cloud and the sites.
CostTable farthest_likely(const Cloud& cloud, const Matrix& sites, double least);

/// The classical k-center problem: lowers the largest cost of any client, starting from `open`.
///
/// It asks again and again for k sites that cover all clients at less than the best radius so far.
/// Clients that stay uncovered grow heavier, which drives the swaps out of local optima (after
/// Zhang et al., "Vertex weighting-based tabu search for p-center problem"). The first `pinned`
/// sites stay, and some other must follow them. A larger `effort` goes further along the same path.
std::vector<size_t> shrink_radius(const CostTable& table, std::vector<size_t> open, size_t pinned,
                                  double budget, double effort, Random& random, Run& run);

}  // namespace usc::centers
