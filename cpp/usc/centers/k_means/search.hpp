#pragma once

#include <cstdint>

#include "usc/centers/k_means/points.hpp"

namespace usc::lloyd {

/// On large inputs a descent ends when a step saves less than this share of the cost.
constexpr double fine_tolerance = 2e-4;

/// Whether a pass takes so little time that nothing is gained by stopping early.
inline bool passes_are_cheap(const Points& points, size_t k) {
    return points.size() * (points.dimensions() + 4) * (k + 32) < 4'000'000;
}

/// Finds good centers on ever larger samples, so that all the points need only a few passes.
/// `scratch` has room for a value per point. Some weight must be positive.
Matrix search(const Points& points, size_t k, std::uint64_t seed, std::int64_t* scratch, Run& run);

}  // namespace usc::lloyd
