#pragma once

#include <array>

#include "usc/simd/hypercube.hpp"
#include "usc/subspace/hypercube/samples.hpp"

namespace usc::hypercube {

/// Sorts one column's values into bins of about equal counts. The last bin holds the missing ones.
class Binning {
  public:
    static constexpr std::uint8_t missing = simd::bin_count - 1;

    Binning() = default;
    Binning(const double* values, size_t count, double width);

    /// The value's place in a finer grid that takes no search: even near the column's center, and
    /// logarithmic far from it. Neither it nor its bin falls as the value rises.
    std::uint16_t cell(double value) const;
    void cells_of(const double* values, size_t count, std::uint16_t* out) const;
    std::uint8_t bin_of(std::uint16_t cell) const { return bin_of_cell_[cell]; }

  private:
    static constexpr std::int32_t cell_count = 4096;

    double center_ = 0;
    double inverse_unit_ = 0;
    std::array<std::uint8_t, cell_count + 1> bin_of_cell_;
};

/// For each bin, at least the chance that a medoid is near a value in it.
using NearTable = std::array<std::uint8_t, simd::bin_count>;

/// A byte for each sample, from which a table look-up bounds what comparing it with all of a
/// medoid's samples would give.
///
/// A profile has a byte for each object: an upper bound on its degree in one column. Its degree in
/// a subspace is at most the least of its bytes in those columns.
class BinIndex {
  public:
    BinIndex(const Samples& samples, const Model& model, Run& run);

    /// The number of objects, rounded up to whole blocks.
    size_t padded_size() const { return active_.size(); }

    NearTable table(const Medoid& medoid, size_t column) const;

    /// Writes the profile of the objects from `begin` to `end`, which are multiples of the block
    /// size. The medoid itself and removed objects get 0.
    void profile(const NearTable& table, size_t medoid, size_t column, size_t begin, size_t end,
                 std::uint8_t* out) const;

    void remove(size_t object) { active_[object] = 0; }
    bool removed(size_t object) const { return active_[object] == 0; }

  private:
    void fill_column(const Samples& samples, size_t column, Run& run);
    void fill_weights(const Samples& samples);

    const Model& model_;
    size_t depth_;
    std::vector<std::uint8_t> active_;
    std::vector<Binning> binnings_;
    Buffer<std::uint8_t> bins_;
    std::vector<std::uint16_t> weights_;
    size_t weight_stride_;
};

}  // namespace usc::hypercube
