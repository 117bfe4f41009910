#pragma once

#include "usc/subspace/mixture/reader.hpp"

namespace usc::subspace {

/// The columns that others determine: copies and sums, and in narrow tables products and squares
/// too. Of each such set it is the last that can be named. `whole` has the moments of the sample.
Rows redundant_columns(const Sample& sample);

}  // namespace usc::subspace
