#pragma once

#include <cstddef>

#include "usc/support/run.hpp"

namespace usc {

/// Whether no value is NaN or infinite.
bool all_finite(const double* values, std::size_t count, Run& run);

}  // namespace usc
