#pragma once

// Bounds for free centers in any number of dimensions, on clouds without holes. A large cloud is
// dealt into blocks that each resemble it. Giving every block k centers of its own, or leaving
// some out, can only lower the cost, so these bounds are certain and not statistical.

#include "usc/centers/k_median/search.hpp"

namespace usc::centers {

/// For more centers the semidefinite bound takes too long, and is left at 0.
constexpr size_t most_semidefinite_centers = 100;

/// For k-means: the sum of the semidefinite bounds of the blocks.
double semidefinite_by_blocks(const SumProblem& problem, const Choice& choice, double budget,
                              Run& run);

/// Some k of the atoms cost at most twice what free centers do, and for Euclidean k-median at most
/// the square root of two times. This is the bound among the atoms, over that factor.
double bound_through_atoms(const SumProblem& problem, const Choice& choice, double budget,
                           Run& run);

}  // namespace usc::centers
