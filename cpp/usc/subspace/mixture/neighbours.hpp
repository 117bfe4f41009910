#pragma once

#include "usc/subspace/mixture/reader.hpp"

namespace usc::subspace {

/// A k-d tree over objects' values, in single precision. It finds where they are densest, and who
/// is near.
class Neighbours {
  public:
    /// Objects with a missing value are left out.
    Neighbours(const Source& source, size_t count, Run& run);

    struct Near {
        float square;
        std::uint32_t object;

        bool operator<(const Near& other) const {
            return square < other.square || (square == other.square && object < other.object);
        }
    };

    /// The rank of the neighbour whose distance `Peak` gives.
    static constexpr size_t peak_rank = 4;
    /// The object of a leaf whose neighbours within the leaf are nearest.
    struct Peak {
        Vector place;
        double square;
    };

    const std::vector<Peak>& peaks() const { return peaks_; }
    /// About the `count` nearest objects to a place, nearest first. Lengths are divided by
    /// `widths`.
    std::vector<Near> around(const Vector& place, const Vector& widths, size_t count) const;

  private:
    using Range = std::pair<size_t, size_t>;

    float* row(size_t slot) { return &values_[slot * d_]; }
    const float* row(size_t slot) const { return &values_[slot * d_]; }
    size_t divide(Range range);
    void measure_leaf(size_t leaf);

    size_t d_;
    std::vector<float> values_;
    std::vector<std::uint32_t> objects_;
    std::vector<Range> leaves_;
    std::vector<float> boxes_;
    std::vector<Peak> peaks_;
};

}  // namespace usc::subspace
