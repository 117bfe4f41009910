#pragma once

#include <memory>

#include "usc/subspace/hypercube/pair_masks.hpp"

namespace usc::hypercube {

/// Where a search stands in some pair masks: the pairs that are left at each step of its path.
class MaskPath {
  public:
    MaskPath() = default;
    explicit MaskPath(std::shared_ptr<const PairMasks> masks);

    const PairMasks& all() const { return *steps_[0].masks; }
    /// The length of a row at the current step.
    size_t words() const { return steps_[depth_].masks->words(); }

    /// Moves to `path`, whose first `unchanged` columns are as in the last call.
    void follow(const Columns& path, size_t unchanged);

    /// Writes the objects' summed degrees with each extension.
    void measure(const Extensions& extensions, Ticks* supports, Run& run) const;

    /// The objects' summed degrees with no extension.
    Ticks support() const { return steps_[depth_].masks->support(steps_[depth_].row.data()); }

    /// Drops the pairs that are near in fewer than `needed` of the extensions, from here down.
    void drop_rare(const Extensions& extensions, size_t needed);

    /// If most objects have dropped out, goes on with a copy that has only the others and the
    /// extensions' columns.
    void shrink(const Extensions& extensions);

  private:
    struct Step {
        std::shared_ptr<const PairMasks> masks;
        Buffer<std::uint64_t> row;
    };

    const simd::HypercubeKernels* kernels_ = nullptr;
    std::vector<Step> steps_;  ///< From the empty subspace on.
    size_t depth_ = 0;
    std::vector<const std::uint64_t*> listed_;
};

}  // namespace usc::hypercube
