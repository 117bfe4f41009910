#pragma once

#include "usc/centers/cost/cost_table.hpp"
#include "usc/centers/problem/infeasible.hpp"
#include "usc/centers/problem/sites.hpp"

namespace usc::centers {

/// A table of 1 where some atom of a client is beyond the cloud's limit, and 0 elsewhere. It views
/// the cloud and the sites.
CostTable out_of_reach(const Cloud& cloud, const Matrix& sites);

/// The clients that reach none of these sites of such a table.
std::vector<size_t> left_out(const CostTable& table, const std::vector<size_t>& open, Run& run);

/// Exchanges `open` sites, but for the first `pinned`, until every client can reach one. Throws
/// `Infeasible`, whose proof is about these sites.
std::vector<size_t> reach_all(const Cloud& cloud, const Matrix& sites, std::vector<size_t> open,
                              size_t pinned, double effort, Run& run);

}  // namespace usc::centers
