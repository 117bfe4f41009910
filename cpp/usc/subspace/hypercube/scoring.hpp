#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>

#include "usc/subspace/hypercube/samples.hpp"

namespace usc::hypercube {

/// Degrees and supports are whole numbers of ticks, so that no sum depends on its order.
using Ticks = std::uint64_t;

/// The ticks in a probability of 1: the number of sample pairs if they all weigh the same, or else
/// a large number that the usual pair counts divide.
inline Ticks ticks_in_one(Weighting weighting, size_t samples) {
    return weighting == Weighting::equal ? samples * samples : Ticks{16} * 55440 * 55440;
}

/// The fewest ticks that reach `amount`, forgiving its rounding: 0.07 * 1000 is above 70.
inline Ticks ticks_to_reach(double amount, Ticks one) {
    return std::max<Ticks>(
        1, static_cast<Ticks>(std::ceil(amount * static_cast<double>(one) * (1 - 1e-10))));
}

/// Orders clusters by quality and then by their number of dimensions. It is the bits of the quality
/// as a double with a wider exponent: (1/β)^|S| overflows, and logarithms would blur ties.
using Rank = __int128_t;
constexpr Rank lowest_rank = 1;

class Scoring {
  public:
    Scoring(const Samples& samples, const Options& options)
        : one_(ticks_in_one(samples.weighting(), samples.depth())),
          least_(ticks_to_reach(options.min_support, one_)),
          growth_(samples.dimensions() + 1, {1.0, 0}) {
        int beta_exponent = 0;
        const double beta_fraction = std::frexp(options.beta, &beta_exponent);
        for (size_t k = 1; k < growth_.size(); ++k) {
            int exponent = 0;
            growth_[k].fraction = std::frexp(growth_[k - 1].fraction / beta_fraction, &exponent);
            growth_[k].exponent = growth_[k - 1].exponent + exponent - beta_exponent;
        }
    }

    Ticks one() const { return one_; }
    bool frequent(Ticks support) const { return support >= least_; }

    /// It rises with both arguments, and is below `lowest_rank` if the support is too small.
    Rank rank(Ticks support, size_t dimensions) const {
        if (!frequent(support)) return 0;
        const Power& power = growth_[dimensions];
        const double scaled = static_cast<double>(support) * power.fraction;
        std::uint64_t bits = 0;
        std::memcpy(&bits, &scaled, sizeof bits);
        // Qualities that differ only by rounding are ties: 10 against 6 / 0.6.
        bits = (bits + 512) / 1024 * 1024;
        return (bits + (Rank{power.exponent} << 52)) << 32 | dimensions;
    }

    /// The rank of about 2^-`halvings` times the quality.
    static Rank lowered(Rank rank, double halvings) {
        return std::max(lowest_rank, rank - (static_cast<Rank>(halvings * 256) << (52 + 32 - 8)));
    }

  private:
    struct Power {
        double fraction;
        std::int64_t exponent;
    };

    Ticks one_;
    Ticks least_;
    std::vector<Power> growth_;
};

}  // namespace usc::hypercube
