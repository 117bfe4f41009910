#pragma once

#include <vector>

#include "usc/centers/problem/space.hpp"

namespace usc::centers {

/// Balls that cover a set of places. No place in a ball is nearer to anything than its middle is,
/// less its radius, so a bound over the balls holds for all the places.
struct Balls {
    Matrix middles;
    std::vector<double> radii;
    /// For covered points, the ball of each.
    std::vector<size_t> owners;
};

/// Up to `count` balls around points. It keeps halving the widest group or, given weights, the one
/// with the greatest weight times width.
Balls cover_points(Metric metric, MatrixView points, const double* weights, size_t count, Run& run);

/// Boxes that together hold every place where a center may be, and that can be made finer where it
/// matters.
class Tiling {
  public:
    /// Up to `count` boxes of one size.
    Tiling(Metric metric, const Box& box, size_t count);

    Balls balls() const;
    /// Cuts the boxes with the highest `interest` into quarters, until there are `count` boxes.
    void refine(const std::vector<double>& interest, size_t count);

  private:
    std::vector<Box> halved(const std::vector<Box>& boxes) const;

    Metric metric_;
    std::vector<Box> boxes_;
};

/// The two halves of a box, cut across its widest side.
std::pair<Box, Box> halves(const Box& box);

}  // namespace usc::centers
