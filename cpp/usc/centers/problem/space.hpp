#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "usc/data/objects.hpp"
#include "usc/support/run.hpp"

namespace usc::centers {

/// With `given`, a location is its row of distances and a center is a column number.
enum class Metric { euclidean, manhattan, chebyshev, haversine, given };

/// How distances are to be measured.
struct Geometry {
    Metric metric;
    /// Whether some coordinates are NaN. Locations then no longer obey the triangle inequality,
    /// though moving a center still changes a distance by no more than the move.
    bool holes = false;
    /// Whether magnitudes differ so much that powers of distances can underflow or overflow.
    bool wide = false;
    /// For each column its period, or 0. Empty unless some distance may go round a circle. Distance
    /// is then still a metric, but no longer convex.
    std::vector<double> periods = {};

    /// The same for places that have no holes, such as sites.
    Geometry without_holes() const { return {metric, false, wide, periods}; }
};

/// An axis-parallel box, which starts empty.
struct Box {
    std::vector<double> low, high;

    explicit Box(size_t dimensions) : low(dimensions, HUGE_VAL), high(dimensions, -HUGE_VAL) {}
    /// NaN is ignored.
    void include(size_t j, double value) {
        low[j] = value < low[j] ? value : low[j];
        high[j] = value > high[j] ? value : high[j];
    }
    size_t widest() const;
};

/// Maps the user's coordinates to those that the solvers work in, where typical distances are at
/// most about 1 per column, whatever the units. The map is exact, except that latitude and
/// longitude become unit vectors, or what `SiteKernels::partial_great_circle` takes if one is
/// missing. A column that wraps is cut at its emptiest place, so turning it changes nothing here.
class Space {
  public:
    /// A space that holds the objects and the `sites`, which may be empty. Sums of its distances
    /// stay finite if each is squared `squarings` (0 or 1) times.
    Space(Metric metric, const Objects& objects, MatrixView sites, unsigned squarings, Run& run);

    Metric metric() const { return metric_; }
    Geometry geometry() const { return {metric_, holes_, wide_, torus_}; }
    /// The length of an embedded location.
    size_t dimensions() const { return metric_ == Metric::haversine ? 3 : origin_.size(); }

    /// If a table of distances has infinite ones, the longest of the others, embedded.
    std::optional<double> longest_finite() const { return longest_finite_; }

    void embed(const double* location, double* out) const;
    Matrix embed_centers(MatrixView centers) const;
    Matrix restore_centers(const Matrix& centers) const;

    /// In the user's units, a cost that is a distance squared `squarings` (0 or 1) times.
    double restore_cost(double cost, unsigned squarings) const {
        return squarings ? cost * unit_ * unit_ : cost * unit_;
    }
    double embed_cost(double cost, unsigned squarings) const {
        return squarings ? cost / unit_ / unit_ : cost / unit_;
    }

  private:
    Metric metric_;
    std::vector<double> origin_;
    /// In the user's units, and as `Geometry` has them.
    std::vector<double> periods_, torus_;
    double unit_ = 1;
    bool holes_ = false, wide_ = false;
    std::optional<double> longest_finite_;
};

/// Fills the holes of an embedded location, so that it is as near to the site as it can be.
void fill_holes(Metric metric, size_t dimensions, const double* site, double* location);

/// Moves an embedded center back to where centers can be: on the sphere, if there is one.
void project(Metric metric, double* center);

/// Writes the middle of a box of embedded places, and returns a distance from it that no place in
/// the box exceeds. That is negative if the box misses the sphere.
double enclosing_ball(Metric metric, const Box& box, double* middle);

}  // namespace usc::centers
