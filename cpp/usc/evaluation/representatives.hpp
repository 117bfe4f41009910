#pragma once

#include <vector>

#include "usc/support/matrix.hpp"

namespace usc::evaluation {

/// A chosen world, and the worlds that it stands for.
struct Representative {
    size_t chosen;      ///< Its row of the distances.
    double share;       ///< The share of the worlds that are nearest to it.
    double radius;      ///< The largest distance to one of those.
    double confidence;  ///< A 95% lower bound on the chance that a new world is within the radius.
};

/// From a row of distances to all worlds for each of one or more chosen worlds. Ties go to the
/// first row. Those that stand for no world are left out, and the largest share comes first.
std::vector<Representative> representatives(MatrixView distances);

}  // namespace usc::evaluation
