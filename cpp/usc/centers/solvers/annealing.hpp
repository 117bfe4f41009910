#pragma once

#include <vector>

#include "usc/centers/cost/sparse_costs.hpp"
#include "usc/support/random.hpp"

namespace usc::centers {

/// Simulated annealing on which sites are `open`. Each sweep offers every closed site in exchange
/// for the open one that it best replaces. `unit` is the cost of a typical cluster, and all
/// ceilings must be finite. Returns about the work spent.
double anneal_sites(const SparseCosts& costs, std::vector<size_t>& open, double unit, size_t sweeps,
                    Random& random, Run& run);

}  // namespace usc::centers
