#pragma once

#include <functional>

#include "usc/mixture/maximization.hpp"

namespace usc::mixture {

/// One pass over all objects, wherever they are.
using Pass = std::function<Sums(const Mixture&)>;

struct Stopping {
    size_t most_steps = 1000;
    /// In nats for each object. EM ends when a cycle of three steps gains less.
    double tolerance = 1e-6;
};

struct Fit {
    Mixture mixture;
    Sums sums;
    double objective = 0;  ///< The log-likelihood less the penalty.
    size_t steps = 0;      ///< The passes after the first, which only measures the start.
    bool converged = false;
};

/// EM, accelerated by scoring and by Varadhan and Roland's SQUAREM. The first step is a plain one.
/// It returns the best mixture that it has measured, so more steps never give a lower objective.
Fit run_em(Mixture start, const Pass& pass, const Constraints& constraints,
           const Stopping& stopping);

}  // namespace usc::mixture
