#pragma once

#include <vector>

#include "usc/centers/problem/cloud.hpp"

namespace usc::centers {

/// All that moving the centers needs to know of their objects. The sums of several parts of the
/// data add up to those of the whole.
struct DistanceSums {
    Matrix gradient;
    std::vector<double> cost;
    /// In each column, the second derivative of a quadratic that lies above the cost and touches
    /// it.
    Matrix curvature;
    /// The probability of complete atoms that lie exactly on the center, where the cost has no
    /// gradient.
    std::vector<double> resting;
    /// The same for atoms with holes, which hold the center only in the columns that they have.
    Matrix resting_in;

    DistanceSums(size_t k, size_t dimensions)
        : gradient(k, dimensions),
          cost(k),
          curvature(k, dimensions),
          resting(k),
          resting_in(k, dimensions) {}
    void copy_center(size_t c, const DistanceSums& other);
    void add(const DistanceSums& other);
};

/// Sums each object's distance from its labelled center, squared `squarings` (0 or 1) times.
DistanceSums accumulate(const Cloud& cloud, const Matrix& centers, const Labels& labels,
                        unsigned squarings, Run& run);

/// One step of Weiszfeld's method, in Vardi and Zhang's form, for one center. For squared Euclidean
/// distance it lands on the mean. For Manhattan and Chebyshev distance it can overshoot: take a
/// smaller `share` of it if the cost rises.
void move_center(Metric metric, const DistanceSums& sums, size_t c, unsigned squarings,
                 double share, double* center);

}  // namespace usc::centers
