#pragma once

#include <vector>

#include "usc/subspace/mixture/cells.hpp"

namespace usc::subspace {

/// The density of a column's values where no cluster explains them. It has one peak, of any shape.
using Background = std::vector<simd::Bump>;

/// An even spread over a column's range, with this total weight.
Background anywhere(const ColumnScale& scale, double weight);

/// Fits a column's background. `weights` says how far each row's value is unexplained.
Background fit_background(const Cells& cells, size_t column, const float* weights);

/// Stores the backgrounds' densities in the table, which the kernels measure gains against.
void apply_backgrounds(const std::vector<Background>& backgrounds, Cells& cells, Run& run);

}  // namespace usc::subspace
