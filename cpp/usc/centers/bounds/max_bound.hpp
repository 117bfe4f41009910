#pragma once

#include "usc/centers/k_center/search.hpp"

namespace usc::centers {

/// A lower bound on the expected maximum distance with any k centers, given a good choice of k.
double bound_max(const MaxProblem& problem, const Choice& choice, Run& run);

}  // namespace usc::centers
