#pragma once

#include "usc/centers/cost/evaluation.hpp"

// How single objects stand to given centers, whatever other objects come with them.

namespace usc::centers {

/// Each object's best center, or -1 if nothing of it was measured.
Labels label_objects(const Objects& objects, Metric metric, MatrixView centers, Objective objective,
                     Run& run);

/// For each object and center, the root of the expected power of distance that `label_objects`
/// takes the least of. It is NaN if nothing was measured.
Matrix distances_to_centers(const Objects& objects, Metric metric, MatrixView centers,
                            Objective objective, Run& run);

}  // namespace usc::centers
