#pragma once

#include "usc/centers/centers.hpp"

namespace usc::centers {

/// k-median, or k-means in any but its plainest form.
Fit solve_sums(const Objects& objects, const Request& request, Objective objective, Run& run);

}  // namespace usc::centers
