#pragma once

#include "usc/centers/k_median/search.hpp"

namespace usc::centers {

/// The Lagrangian bound with every place in space as a site, for a few dimensions. It climbs on a
/// pool of sites, searches boxes for the greatest surplus anywhere, adds what it finds to the pool,
/// and repeats. The pool's best sites also improve the choice.
Bound bound_by_boxes(const SumProblem& problem, Choice& choice, Goal goal, double budget, Run& run);

/// For k-means: the scatter, less its k - 1 largest eigenvalues. It is 0 if that would take long.
/// The cloud must have no holes.
double spectral_bound(const Cloud& cloud, size_t k, Run& run);

}  // namespace usc::centers
