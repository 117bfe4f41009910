#pragma once

#include <functional>

#include "usc/centers/problem/space.hpp"

namespace usc::centers {

/// Returns the cost of some centers, and adds its gradient to a matrix of zeros.
using CostAndGradient = std::function<double(const Matrix& centers, Matrix& gradient)>;

/// Moves the centers downhill by limited-memory BFGS, and returns their cost. The first step has
/// about the length `stride`. Its line search asks only for the weak Wolfe conditions, which lets
/// it follow the creases of a maximum (Lewis and Overton, "Nonsmooth optimization via quasi-Newton
/// methods"). It stops when several steps together gain less than the share `tolerance`.
double minimize(Metric metric, Matrix& centers, const CostAndGradient& cost, double stride,
                size_t most_evaluations, double tolerance, Run& run);

}  // namespace usc::centers
