#pragma once

#include <array>
#include <cmath>

#include "usc/support/matrix.hpp"
#include "usc/support/random.hpp"

namespace usc::centers {

/// The Metropolis rule under geometric cooling: a move is made if it costs less than `allowance`.
class Cooling {
  public:
    Cooling(double first, double last, size_t sweeps)
        : temperature_(first), factor_(std::pow(last / first, 1 / static_cast<double>(sweeps))) {}

    void cool() { temperature_ *= factor_; }
    void freeze() { temperature_ = 0; }
    /// An exponential variate times the temperature, from the lowest byte of some random bits.
    double allowance(std::uint64_t bits) const { return temperature_ * quantiles_[bits % levels]; }

  private:
    // A logarithm would take longer than most moves.
    static constexpr size_t levels = 256;
    static std::array<double, levels> exponential_quantiles() {
        std::array<double, levels> values{};
        for (size_t q = 0; q < levels; ++q)
            values[q] = -std::log((static_cast<double>(q) + 0.5) / levels);
        return values;
    }

    double temperature_, factor_;
    std::array<double, levels> quantiles_ = exponential_quantiles();
};

}  // namespace usc::centers
