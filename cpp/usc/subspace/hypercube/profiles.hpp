#pragma once

#include "usc/subspace/hypercube/problem.hpp"

namespace usc::hypercube {

/// Upper bounds on one medoid's supports, from its profiles in some columns. They cost a byte for
/// each object, where the true supports cost a bit for each pair of samples.
///
/// Columns are named by their places in the list given.
class Profiles {
  public:
    Profiles(const Problem& problem, size_t medoid, const Columns& columns);

    /// The bound for two columns, or for one if they are the same.
    Ticks bound(size_t a, size_t b) const { return bound(profile(a), profile(b)); }

    /// Fills in the bound for `path` with each extension.
    void measure(const Columns& path, Extensions& extensions);

  private:
    std::uint8_t* profile(size_t column) const { return &profiles_[column * size_]; }

    Ticks bound(const std::uint8_t* a, const std::uint8_t* b) const {
        const auto sum = static_cast<std::int64_t>(kernels_.overlap(a, b, size_));
        return one_ + static_cast<Ticks>(static_cast<double>(sum) * ticks_per_unit_);
    }

    const simd::HypercubeKernels& kernels_;
    Run& run_;
    Ticks one_;
    double ticks_per_unit_;
    size_t size_;
    Buffer<std::uint8_t> profiles_;
    Columns path_;
    std::vector<Buffer<std::uint8_t>> prefixes_;  ///< Of the path, from two columns on.
};

}  // namespace usc::hypercube
