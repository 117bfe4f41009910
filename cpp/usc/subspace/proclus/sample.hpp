#pragma once

#include "usc/simd/proclus.hpp"
#include "usc/subspace/proclus/assignment.hpp"
#include "usc/support/aligned.hpp"

namespace usc::proclus {

/// Rows of a sample.
using Group = std::vector<std::uint32_t>;

/// Some of the points in some of their columns, scaled, and the passes that PROCLUS makes over
/// them. Centers are `width()` long, which includes padding.
class Sample {
  public:
    Sample(MatrixView points, const std::vector<double>& periods, const std::vector<size_t>& rows,
           const Dimensions& columns, double scale, Run& run);

    size_t size() const { return size_; }
    size_t columns() const { return all_columns_.size(); }
    size_t width() const { return width_; }
    const Dimensions& all_columns() const { return all_columns_; }
    /// As in `Model`.
    const std::vector<double>& periods() const { return periods_; }

    Sample subset(const std::vector<size_t>& rows) const {
        return {{by_row_.data(), size_, width_}, periods_, rows, all_columns_, 1.0, run_};
    }

    /// Writes a point as a center, with the column's mean in place of a missing value.
    void copy_point(size_t row, double* center) const;

    /// Each point's distance from a center in some dimensions, then padding.
    std::vector<double> distances_from(const double* center, const Dimensions& dimensions) const;

    /// The points that each cluster gets.
    std::vector<Group> assign(const Model& model) const;

    /// Moves a center to the mean of a group, in the columns in which it has one.
    void move_to_mean(const Group& group, double* center) const;

    /// A group's mean absolute difference from a center in each column; NaN if it has no values.
    void measure_spread(const Group& group, const double* center, double* spread) const;

  private:
    simd::RowList list(const Group& group) const {
        return {by_row_.data(), width_, group.data(), group.size(), or_null(periods_)};
    }

    simd::Tiles tiles(size_t first, size_t count) const {
        return {&tiles_[first * columns()], columns(), count};
    }

    Run& run_;
    const simd::ProclusKernels& kernels_;
    size_t size_;
    size_t padded_size_;
    size_t width_;
    Dimensions all_columns_;
    std::vector<double> periods_;
    AlignedVector<double> by_row_;
    AlignedVector<double> tiles_;
    std::vector<double> column_means_;
};

}  // namespace usc::proclus
