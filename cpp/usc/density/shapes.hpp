#pragma once

#include <cstdint>
#include <vector>

#include "usc/data/objects.hpp"
#include "usc/support/run.hpp"

namespace usc::density {

/// Standardized draws for the values that are limits or counts. Neighbouring limits of a column,
/// and similar counts, have pdfs of nearly one shape, so they share draws, which each then moves to
/// its own mean and deviation.
class Shapes {
  public:
    Shapes(const Objects& objects, size_t count, Run& run);

    /// `count` draws, or null for any other value.
    const float* draws(size_t object, size_t column) const {
        const std::uint32_t shape = of_cell_[object * columns_ + column];
        return shape ? shapes_[shape - 1].data() : nullptr;
    }

  private:
    size_t columns_;
    std::vector<std::uint32_t> of_cell_;  ///< Counted from 1.
    std::vector<std::vector<float>> shapes_;
};

}  // namespace usc::density
