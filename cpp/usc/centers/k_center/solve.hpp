#pragma once

#include "usc/centers/centers.hpp"

namespace usc::centers {

/// Exactly k centers with the least expected maximum distance.
Fit k_center(const Objects& objects, const Request& request, Run& run);

}  // namespace usc::centers
