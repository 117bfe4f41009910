#pragma once

#include "usc/simd/hypercube.hpp"
#include "usc/subspace/hypercube/extension.hpp"

namespace usc::hypercube {

/// For some objects and columns, a bit for each pair of an object's sample and a medoid's: are they
/// within the width? The pairs that are near in a subspace are the AND of its columns.
///
/// Columns are named by their places in the list given. A row is any `words()` words laid out as a
/// mask is.
class PairMasks {
  public:
    /// `weighting` is at least as general as that of the samples with this medoid.
    PairMasks(const Samples& samples, const Model& model, const Medoid& medoid, Weighting weighting,
              std::vector<std::uint32_t> objects, const Columns& columns, Run& run);

    /// A copy with only the objects at the places `kept`, and only the extensions' columns.
    PairMasks(const PairMasks& all, const std::vector<std::uint32_t>& kept,
              const Extensions& extensions);

    // The weights point into the object's own vectors.
    PairMasks(const PairMasks&) = delete;
    PairMasks& operator=(const PairMasks&) = delete;

    size_t size() const { return objects_.size(); }
    size_t words() const { return words_; }
    bool packed() const { return one_ == 1; }
    const std::uint64_t* mask(size_t column) const { return masks_[column]; }

    /// The objects' summed degrees, by the pairs that are in the row and near in the column.
    Ticks support(const std::uint64_t* row, size_t column) const {
        return kernels_.support(shape_, weights_, row, mask(column), nullptr);
    }

    Ticks support(const std::uint64_t* row) const {
        return kernels_.support(shape_, weights_, row, row, nullptr);
    }

    /// The places of the objects to which a row gives a degree.
    std::vector<std::uint32_t> places_in(const std::uint64_t* row) const;

    /// Copies the words of the objects at the places `kept`. `out` may be `row`. Not if packed.
    void select(const std::uint64_t* row, const std::vector<std::uint32_t>& kept,
                std::uint64_t* out) const;

    /// The objects with a degree in a subspace.
    Members members(const Columns& subspace) const;

  private:
    void allocate(size_t columns);
    /// The gap keeps the masks from competing for the same cache sets.
    std::uint64_t* storage(size_t i) const { return &memory_[i * (words_ + simd::mask_group)]; }
    void set_weights(const Samples& samples, const Medoid& medoid, Weighting weighting);
    void mark(const Samples& samples, const Model& model, const Medoid& medoid,
              const Columns& columns, Run& run);
    void mark_packed(const double* values, double medoid, double width, std::uint64_t* out) const;
    Buffer<Ticks> degrees(const std::uint64_t* row) const;

    const simd::HypercubeKernels& kernels_;
    std::vector<std::uint32_t> objects_;
    /// If this is 1, objects have one pair each. They are then packed: 64 share a word, which the
    /// kernels take for one object.
    Ticks one_;
    simd::MaskShape shape_{};
    size_t words_ = 0;
    Buffer<std::uint64_t> memory_;
    std::vector<std::uint64_t*> masks_;
    simd::PairWeights weights_{};
    std::vector<double> object_weights_;
    std::vector<double> medoid_weights_;
};

}  // namespace usc::hypercube
