#pragma once

#include "usc/centers/bounds/balls.hpp"
#include "usc/centers/problem/sites.hpp"

namespace usc::centers {

/// A lower bound on the expected maximum distance with k centers, each in one of the balls.
/// `centers` are good ones, whose tail guides the work, and `ceiling` is at least the optimum. The
/// first `pinned` of them are in every solution.
///
/// The cost is the integral over r of 1 - exp(-U(r)), where U(r) is the hazard left beyond r. The
/// Lagrangian bound gives the least U that k sites can leave at each of some radii. As no one
/// solution reaches all of those, a last Lagrangian bound couples the radii through chords of 1 -
/// exp(-U).
///
/// `interest` receives, for each ball, how much a smaller one in its place might raise the bound.
double bound_by_radii(const Cloud& cloud, const Balls& sites, size_t k, size_t pinned,
                      const Matrix& centers, double ceiling, Run& run,
                      std::vector<double>* interest = nullptr);

}  // namespace usc::centers
