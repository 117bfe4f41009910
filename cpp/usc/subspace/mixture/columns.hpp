#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "usc/mixture/scales.hpp"
#include "usc/subspace/mixture/constants.hpp"

namespace usc::subspace {

/// A monotone map with the value 0 and the slope 1 at z = 0. With u = (z - anchor) / shift, it is
/// the identity, a multiple of sign(u) log(1 + |u|) for a column that is skewed away from the
/// anchor, or of asinh(u) for one with two long tails around the anchor 0. Where the density grows
/// without bound towards the anchor, Box and Cox's ((1 + |u|)^power - 1) / power replaces the
/// logarithm, which would pile up the values within its shift.
class Warp {
  public:
    Warp() = default;
    Warp(double anchor, double shift, double power = 0);

    double anchor() const { return anchor_; }
    double shift() const { return shift_; }
    double power() const { return power_; }
    bool is_identity() const { return shift_ == 0; }
    double operator()(double z) const {
        if (is_identity()) return z;
        const double u = std::abs(z - anchor_) / shift_;
        if (power_ > 0)
            return gain_ * std::copysign((std::pow(1 + u, power_) - 1) / power_, z - anchor_) +
                   offset_;
        return gain_ * std::copysign(std::log(u + (anchor_ == 0 ? std::sqrt(1 + u * u) : 1)),
                                     z - anchor_) +
               offset_;
    }
    double inverse(double y) const;
    /// Across an error bar that reaches the anchor, it is that at the bar's distance.
    double slope(double z, double error = 0) const {
        if (is_identity()) return 1;
        const double distance = std::max(std::abs(z - anchor_), error);
        if (power_ > 0) return gain_ / shift_ * std::pow(1 + distance / shift_, power_ - 1);
        return gain_ / (anchor_ == 0 ? std::sqrt(shift_ * shift_ + distance * distance)
                                     : shift_ + distance);
    }

  private:
    double anchor_ = 0, shift_ = 0, power_ = 0, gain_ = 1, offset_ = 0;
};

/// How a column's values become the model's. All but the scale is in standard units.
struct Column {
    Scale scale;
    Warp warp;
    /// The two largest point masses, such as zero and a limit, each with the width that it would
    /// fill if its values were no denser than their neighbours.
    struct PointMass {
        double value = 0, width = 0;
    };
    std::array<PointMass, 2> masses;
    /// The error variance that nearly all values have. Components hold it, and objects only the
    /// rest, so that equal errors cost no more than none.
    double absorbed = 0;
    /// A variance that every component adds, if other columns determine this one. Each component
    /// would otherwise be as thin as its own size allows, and gain from being cut.
    double ridge = 0;
    /// The factor on error variances: below 1 if the errors exceed the scatter of the values.
    double error_factor = 1;

    /// Whether the values are counted rates, whose logarithms the mixture describes.
    bool counted = false;

    /// Counts need their link, and the images on a circle their period.
    bool keeps_warp() const { return counted || scale.circle.filled; }
    /// The width of the range that a value stands for, which is 0 unless it is tied.
    double cell_width(double z) const {
        for (const PointMass& mass : masses) {
            if (mass.width > 0 && std::abs(z - mass.value) < 1e-9) return mass.width;
        }
        return scale.step;
    }
};

using Columns = std::vector<Column>;

Columns measure_columns(const Objects& objects, const Rows& rows, Run& run);

/// Puts these rows' limits in the places of their values, in standard units, and returns their
/// sides; or nothing, if the data has no limits.
std::vector<int> put_limits(const Objects& objects, const Rows& rows, size_t j,
                            const Column& column, Vector& values);

/// The warp under which values are likeliest to be Gaussian within their groups, Jacobian included,
/// if it pays for itself. NaN is skipped. `sides` marks the values that are limits, or is empty.
Warp best_warp(const Column& column, const Vector& values, const std::vector<int>& sides,
               const std::vector<std::int64_t>& groups, size_t group_count);

}  // namespace usc::subspace
