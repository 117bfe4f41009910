#pragma once

#include <cmath>
#include <memory>
#include <vector>

#include "usc/simd/means.hpp"
#include "usc/support/aligned.hpp"
#include "usc/support/matrix.hpp"
#include "usc/support/run.hpp"

namespace usc::lloyd {

/// The units that a descent works in. Every scale is a power of two, so it changes no digit.
struct Units {
    /// Fits the units to the points and to any centers that they will be measured against.
    /// Coordinates beyond `reach` are left to overflow.
    Units(MatrixView points, const double* weights, MatrixView centers, Run& run,
          double reach = HUGE_VAL);

    Matrix to_working(Matrix centers) const;
    Matrix from_working(Matrix centers) const;
    /// Converts a weighted sum of lengths to the given power into the caller's units.
    double from_working(double sum, int power) const;

    /// Takes the largest coordinate to about 2^480. No sum of squares can then overflow, and
    /// differences 1e300 times smaller still have a square.
    double scale = 1;
    /// Takes the largest weight to about 1.
    double weight_scale = 1;
    /// A place amid the points, and the inverse of a typical distance from it, in working units.
    /// They decide how often single precision is enough, and the place fills the first seed's
    /// holes.
    std::vector<double> origin;
    double rough_scale = 1;
    /// Whether some value is missing.
    bool holes = false;
};

/// A view of weighted points. Centers, sums and costs that go with it are in working units.
struct Points {
    const Units& units;
    MatrixView rows;
    const double* weights;  ///< Null for a weight of 1 each.
    double weight_scale;

    size_t size() const { return rows.rows; }
    size_t dimensions() const { return rows.columns; }
    double weight(size_t i) const { return weights ? weights[i] * weight_scale : 1; }
    /// Writes point `i` in working units, and leaves `position` as it is where the point has a
    /// hole.
    void read(size_t i, double* position) const {
        for (size_t j = 0; j < rows.columns; ++j) {
            if (!std::isnan(rows(i, j))) position[j] = rows(i, j) * units.scale;
        }
    }
    simd::PointRows slice(size_t begin, size_t end) const {
        return {rows.row(begin), weights ? weights + begin : nullptr,
                end - begin,     rows.columns,
                units.scale,     weight_scale,
                units.holes};
    }
};

/// A copy of some points, with weights of their own.
class Subset {
  public:
    Subset(const Points& source, const size_t* members, std::vector<double> weights, Run& run);

    Points points() const {
        return {units_, {values_.get(), weights_.size(), dimensions_}, weights_.data(), 1};
    }

  private:
    const Units& units_;
    size_t dimensions_;
    std::vector<double> weights_;
    std::unique_ptr<double[]> values_;
};

/// Positions laid out for measuring from one place to all of them.
class DistanceTable {
  public:
    explicit DistanceTable(MatrixView positions, double scale = 1);

    /// The number of positions with the padding after them, which lies infinitely far away.
    size_t padded_size() const { return padded_size_; }
    const double* panels() const { return panels_.data(); }
    /// Writes the squared distance from `place` to each position.
    void measure(const double* place, double* distances) const {
        measure(place, 0, padded_size_, distances);
    }
    /// The same for the positions in a range of whole panels, at their usual places.
    void measure(const double* place, size_t begin, size_t end, double* distances) const;

  private:
    size_t padded_size_;
    size_t dimensions_;
    AlignedVector<double> panels_;
};

}  // namespace usc::lloyd
