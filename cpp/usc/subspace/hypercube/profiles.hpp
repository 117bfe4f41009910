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

    /// The bound for one column.
    Ticks bound(size_t column) const;

    /// Those of `count` other columns whose bound together with `column` is frequent.
    Extensions partners(size_t column, const std::uint32_t* others, size_t count) const;

    /// Fills in the bound for `path` with each extension.
    void measure(const Columns& path, Extensions& extensions);

  private:
    std::uint8_t* profile(size_t column) const { return &profiles_[column * size_]; }

    /// Calls `use(i, bound)` for `row` with `column_of(i)`, for each i below `count`.
    template <class ColumnOf, class Use>
    void bound_each(const std::uint8_t* row, size_t count, ColumnOf column_of, Use use) const;

    const simd::HypercubeKernels& kernels_;
    Run& run_;
    const Scoring& scoring_;
    double ticks_per_unit_;
    size_t size_;
    Buffer<std::uint8_t> profiles_;
    Columns path_;
    std::vector<Buffer<std::uint8_t>> prefixes_;  ///< Of the path, from two columns on.
};

}  // namespace usc::hypercube
