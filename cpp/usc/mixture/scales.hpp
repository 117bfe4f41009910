#pragma once

#include <vector>

#include "usc/data/objects.hpp"
#include "usc/mixture/table.hpp"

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

    /// Within bounds that keep the kernels' products finite.
    double standard(double value) const {
        const double z = (value / 2 - center / 2) / unit * 2;
        return z > widest ? widest : z < -widest ? -widest : z;
    }
    double original(double z) const { return center + z * unit; }
    double standard_error(double error) const {
        return error / unit > widest ? widest : error / unit;
    }

    static constexpr double widest = 1e15;
};

/// The measured values of a column in rising order, without those whose errors are so much wider
/// than the others that they stand for "not measured". `common_error` gets their lowest decile.
Vector sorted_values(const Objects& objects, const Rows& rows, size_t column,
                     double* common_error = nullptr);

Scale measure_scale(const Vector& sorted, double common_error);

std::vector<Scale> measure_scales(const Objects& objects, const Rows& rows, Run& run);

}  // namespace usc::mixture
