#pragma once

#include "usc/centers/k_median/search.hpp"

namespace usc::centers {

/// A lower bound for free centers on a torus. Each circle is laid in a plane of its own, where no
/// chord is longer than its arc, and the bounds that need straight lines apply. It is 0 for
/// Manhattan distance, which a chord can lengthen.
double bound_by_chords(const SumProblem& problem, const Choice& choice, Goal goal, Run& run);

}  // namespace usc::centers
