#pragma once

#include <cmath>

namespace usc {

/// log Γ(x) for x > 0. Threads cannot share std::lgamma, which writes to the global `signgam`.
inline double log_gamma(double x) {
    // From here on, the first term that Stirling's series omits is below rounding.
    constexpr double asymptotic = 100;
    if (x < asymptotic) return std::log(std::tgamma(x));
    constexpr double half_log_two_pi = 0.9189385332046728;
    const double r = 1 / (x * x);
    return (x - 0.5) * std::log(x) - x + half_log_two_pi +
           (1.0 / 12 - r * (1.0 / 360 - r / 1260)) / x;
}

}  // namespace usc
