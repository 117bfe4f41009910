#pragma once

#include "usc/subspace/mixture/model.hpp"

namespace usc::subspace {

/// Grows a model's mixture for as long as new parts of `min_size` objects gain more than they cost.
/// The table must be on the model's scales, and is left ready for scoring the model's parts.
void search_mixture(Model& model, Cells& cells, double min_size, Run& run);

}  // namespace usc::subspace
