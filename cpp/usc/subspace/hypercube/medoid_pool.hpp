#pragma once

#include "usc/subspace/hypercube/model.hpp"
#include "usc/support/random.hpp"
#include "usc/support/run.hpp"

namespace usc::hypercube {

/// The objects that may still become medoids, with the weights of the paper's section 3.5.
class MedoidPool {
  public:
    MedoidPool(size_t objects, std::uint64_t seed);

    /// Draws 2 * (sum of weights) / `min_support` different objects, rounded up, by weight.
    std::vector<size_t> draw(double min_support, Run& run);

    /// Lowers the members' weights by their degrees, or to 0 if `entirely`.
    void cover(const Members& members, bool entirely);

    bool holds(size_t object) const { return weights_[object] > negligible; }
    size_t size() const { return candidates_.size(); }

  private:
    // Degrees such as 0.7, 0.2 and 0.1 use a weight up, though rounding leaves a trace.
    static constexpr double negligible = 1e-9;

    std::vector<double> weights_;
    std::vector<std::uint32_t> candidates_;  ///< The objects of positive weight, in rising order.
    std::vector<double> cumulative_;
    Random random_;
};

}  // namespace usc::hypercube
