#pragma once

#include <vector>

#include "usc/mixture/circle.hpp"

namespace usc::mixture {

/// Takes a column to units in which its values have the median 0 and a spread of about 1.
struct Scale {
    double center = 0;
    double unit = 1;
    double log_unit = 0;
    /// The rest are in those units. This is the step of the lattice on which counts, flags and
    /// rounded values lie, or 0.
    double step = 0;
    /// The share of the values that repeat the most common one.
    double largest_tie = 0;
    /// The variance that nine in ten errors reach.
    double common_variance = 0;
    Circle circle;

    /// Within bounds that keep the kernels' products finite.
    double standard(double value) const {
        const double z = (circle.opened(value) / 2 - center / 2) / unit * 2;
        return z > widest ? widest : z < -widest ? -widest : z;
    }
    double original(double z) const { return center + z * unit; }
    double period() const { return circle.period / unit; }
    /// The step to a standard value's nearer image.
    double step_across_cut(double z) const {
        return original(z) < circle.cut + circle.period / 2 ? period() : -period();
    }
    /// The link from standard units to the rate, given that from the user's.
    Counts::Link link(const Counts::Link& given) const {
        return {given.slope * unit, given.offset + given.slope * center, given.logarithmic};
    }
    double standard_error(double error) const {
        return error / unit > widest ? widest : error / unit;
    }

    static constexpr double widest = 1e15;
};

/// `sorted` gets the column's detections in rising order, without those whose errors are so much
/// wider than the others that they stand for "not measured".
Scale measure_scale(const Objects& objects, const Rows& rows, size_t column, Vector& sorted);

std::vector<Scale> measure_scales(const Objects& objects, const Rows& rows, Run& run);

}  // namespace usc::mixture
