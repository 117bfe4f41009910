#pragma once

// Mixtures of the true values behind uncertain objects. docs/gaussian-mixture.md has the equations.

#include <vector>

#include "usc/mixture/covariance.hpp"

namespace usc::mixture {

struct Component {
    double weight = 1;
    Vector mean;
    Matrix covariance;  ///< Square or diagonal; for Student's t, the scale matrix.
    /// Student's degrees of freedom, or 0 for a Gaussian. An object's errors share the tails.
    double freedom = 0;
};

using Mixture = std::vector<Component>;

/// The one component that has the weight, mean and covariance of these two.
Component merged(const Component& a, const Component& b);

}  // namespace usc::mixture
