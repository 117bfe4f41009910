#pragma once

#include <array>
#include <vector>

#include "usc/data/objects.hpp"
#include "usc/simd/likelihood.hpp"

namespace usc::subspace {

/// A pdf in one column as a mixture of Gaussians, in units of its own mean and standard deviation.
struct Modes {
    struct Mode {
        double mean, variance, weight;
    };
    std::array<Mode, simd::max_modes> modes;
    size_t count = 0;  ///< 0 if the pdf is as good as Gaussian.

    void add(double mean, double variance, double weight) {
        modes[count++] = {mean, variance, weight};
    }
};

/// Finds the modes of one value after another, reusing its scratch space.
class ModeFinder {
  public:
    explicit ModeFinder(const Objects& objects) : objects_(objects) {}

    Modes operator()(size_t object, size_t column);

    struct Draw {
        double value, weight;
    };

  private:
    Modes of_atoms(size_t object, size_t column);

    const Objects& objects_;
    std::vector<Draw> draws_;
};

}  // namespace usc::subspace
