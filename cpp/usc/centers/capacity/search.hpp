#pragma once

#include "usc/centers/capacity/problem.hpp"
#include "usc/support/random.hpp"

namespace usc::centers {

/// The best plan found from these sites. A larger `effort` goes further along the same path.
///
/// It anneals all clusters once, and then a few neighbouring ones at a time, often after moving one
/// of their centers far. What one region gains is kept whatever happens in the others.
Plan search_plan(const CapacityProblem& problem, const Column& masses, std::vector<size_t> sites,
                 bool thorough, double effort, Random& random, Run& run);

/// Assigns the clients anew to the sites of a plan, and keeps the better.
void reassign(const CapacityProblem& problem, Plan& plan, Random& random, Run& run);

}  // namespace usc::centers
