#pragma once

#include "usc/subspace/proclus/sample.hpp"
#include "usc/support/random.hpp"

namespace usc::proclus {

/// The paper's first two phases: picks well-separated candidates, and swaps `k` medoids among them
/// while that helps. The model has no radii.
Model climb(const Sample& sample, size_t k, size_t total_dimensions, Random& random, Run& run);

/// The paper's last phase, repeated until it settles: centers and dimensions are fitted to the
/// clusters' inner points. Then each cluster gets its radius.
void refine(const Sample& sample, size_t total_dimensions, Model& model, Run& run);

}  // namespace usc::proclus
