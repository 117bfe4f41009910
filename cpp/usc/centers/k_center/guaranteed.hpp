#pragma once

#include "usc/centers/centers.hpp"

// The two methods with a guarantee, for objects that all have some value.

namespace usc::centers {

Fit k_center_bicriteria(const Objects& objects, const Request& request, Run& run);
Fit k_center_constant_factor(const Objects& objects, const Request& request, Run& run);

}  // namespace usc::centers
