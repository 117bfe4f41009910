#pragma once

// Measurements whose likelihood is not Gaussian: limits and counts.

#include <cstddef>

#include "usc/data/objects.hpp"

namespace usc::mixture {

/// What is known of one true value y, in the model's units.
struct Observation {
    enum class Kind {
        limit,        ///< slope * (y + error - offset) > 0, where the slope is -1 or 1.
        count,        ///< The count is Poisson with the mean max(0, offset + slope * y).
        count_of_log  ///< It is Poisson with the mean exp(offset + slope * y).
    };

    size_t column;
    Kind kind;
    double slope, offset;
    double error_variance = 0;
    double count = 0, log_factorial = 0;
    /// A place beyond a limit, for the steps that need a point for each object.
    double guess = 0;

    static Observation limit(size_t column, int side, double place, double error_variance) {
        return {column, Kind::limit, static_cast<double>(side), place, error_variance};
    }
    /// `link` leads from y to the rate.
    static Observation counted(size_t column, double count, double exposure, Counts::Link link);
};

/// What an observation makes of a Gaussian for y plus its error.
struct Tilted {
    double log_probability, mean, variance;
};

/// Exact for limits, and for a zero count with the linear link; otherwise by Laplace's method.
Tilted tilt(const Observation& observation, double mean, double variance);

/// A likelihood of y in the form of a measured value with a Gaussian error.
struct Site {
    double value, variance;
};

/// The site that has the same effect on this Gaussian for y as the observation.
Site site_of(const Observation& observation, double mean, double variance);

/// From this count on, the Gaussian with a Poisson likelihood's moments stands for it.
constexpr double large_count = 100;

/// That Gaussian. `log_weight` gets the logarithm of the likelihood's integral over y added.
Site site_of_large_count(const Observation& observation, double& log_weight);

/// An observation that says next to nothing counts as this share of the Gaussian's own precision.
constexpr double least_precision = 1e-9;

}  // namespace usc::mixture
