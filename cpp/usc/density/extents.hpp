#pragma once

#include <vector>

#include "usc/density/pair_test.hpp"

namespace usc::density {

/// Objects are neighbours if they are within `radius` with a probability of `threshold` or more.
struct Neighbourhood {
    Radius radius;
    double threshold;

    Neighbourhood(double eps, double probability, const double* periods);
};

/// What an object's pdf adds to the bounds on a distance between means: see `simd::LeafRow`.
struct Extent {
    double reach = 0;
    double margin = 0;
    /// Whether it is too wide, too unlikely or too incomplete to be the neighbour of anything.
    bool isolated = false;
};

std::vector<Extent> measure_extents(const Objects& objects, const Neighbourhood& neighbourhood,
                                    const PairTest& test, Run& run);

}  // namespace usc::density
