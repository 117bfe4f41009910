#pragma once

#include "usc/subspace/mixture/constants.hpp"
#include "usc/support/random.hpp"

namespace usc::subspace {

struct Box {
    /// The log-likelihood ratio of its count against independent columns, less the cost of its
    /// sides.
    double quality = 0;
    Rows columns;
    Rows rows;
};

/// Proposes clusters as the subspace paper does, by the best box around each of some random
/// medoids.
///
/// Here a box's sides are ranges of ranks, at several widths, so no unit matters. `columns` has a
/// row for each column, with NaN where a value says too little. Returns the boxes best first.
std::vector<Box> propose_boxes(const Matrix& columns, size_t medoids, Random random, Run& run);

}  // namespace usc::subspace
