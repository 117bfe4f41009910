#pragma once

#include "usc/simd/hypercube.hpp"
#include "usc/subspace/hypercube/scoring.hpp"

namespace usc::hypercube {

/// For some objects and columns, a bit for each pair of an object's sample and a medoid's: are they
/// within the width? The pairs that are near in a subspace are the AND of its columns.
///
/// Columns are named by their places in the list given. The current subspace is a path of them.
class PairMasks {
  public:
    PairMasks() = default;
    /// `weighting` is at least as general as that of the samples with this medoid.
    PairMasks(const Samples& samples, const Model& model, const Medoid& medoid, Weighting weighting,
              std::vector<std::uint32_t> objects, const Columns& columns, Run& run);

    /// The length of one column's mask.
    size_t words() const { return words_; }

    /// Makes `path` the current subspace. Its first `unchanged` columns are as in the last call.
    void follow(const Columns& path, size_t unchanged);

    /// The objects' summed degrees in the current subspace with one more column.
    Ticks support(std::uint32_t column) const {
        return kernels_->support(shape_, weights_, current_ ? current_ : mask(column), mask(column),
                                 nullptr);
    }

    /// The objects with a degree in the current subspace, which must not be empty.
    Members members() const;

  private:
    std::uint64_t* mask(size_t column) const { return &masks_[column * words_]; }
    void set_weights(const Samples& samples, const Medoid& medoid, Weighting weighting);
    void mark(const Samples& samples, const Model& model, const Medoid& medoid,
              const Columns& columns, Run& run);
    void mark_packed(const double* values, double medoid, double width, std::uint64_t* out) const;

    const simd::HypercubeKernels* kernels_ = nullptr;
    std::vector<std::uint32_t> objects_;
    Ticks one_ = 1;
    /// Precise objects have one pair each, so 64 of them share a word and count as one object.
    bool packed_ = false;
    simd::MaskShape shape_{};
    size_t words_ = 0;
    Buffer<std::uint64_t> masks_;
    simd::PairWeights weights_{};
    std::vector<double> object_weights_;
    std::vector<double> medoid_weights_;
    std::vector<Buffer<std::uint64_t>> prefixes_;  ///< Of the path, from two columns on.
    const std::uint64_t* current_ = nullptr;
};

}  // namespace usc::hypercube
