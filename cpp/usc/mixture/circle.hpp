#pragma once

// Columns that wrap. A mixture lives on a line, whose density is wrapped around the circle.

#include <cmath>

#include "usc/data/circles.hpp"
#include "usc/data/objects.hpp"
#include "usc/mixture/table.hpp"

namespace usc::mixture {

/// Where a column's circle is opened, in the user's units.
struct Circle {
    double period = 0;  ///< 0 if the column does not wrap.
    double cut = 0;
    /// Whether values reach so far around that a component may lie across the cut.
    bool filled = false;

    /// The value that is equal to this one on the circle, from the cut up to a period further.
    double opened(double value) const {
        return period > 0 ? value - period * std::floor((value - cut) / period) : value;
    }
};

/// Opens a column where these rows are sparsest, so that the cut turns with them.
Circle open_circle(const Objects& objects, const Rows& rows, size_t column);

/// The value that is equal to this one on a circle and nearest to `place`.
inline double nearest_image(double value, double place, double period) {
    return period > 0 ? place + shorter_way(value - place, period) : value;
}

/// The mean direction of weighted values on a circle.
class CircularMean {
  public:
    explicit CircularMean(double period) : per_unit_(period > 0 ? 6.283185307179586 / period : 0) {}

    void add(double value, double weight) {
        if (per_unit_ == 0 || value != value) return;
        sine_ += weight * std::sin(value * per_unit_),
            cosine_ += weight * std::cos(value * per_unit_);
    }
    double value() const { return per_unit_ > 0 ? std::atan2(sine_, cosine_) / per_unit_ : 0; }

  private:
    double per_unit_, sine_ = 0, cosine_ = 0;
};

}  // namespace usc::mixture
