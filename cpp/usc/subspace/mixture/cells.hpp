#pragma once

#include <cstdint>
#include <vector>

#include "usc/data/objects.hpp"
#include "usc/simd/dispatch.hpp"
#include "usc/simd/likelihood.hpp"
#include "usc/subspace/mixture/scales.hpp"
#include "usc/support/aligned.hpp"
#include "usc/support/run.hpp"

namespace usc::subspace {

using Floats = AlignedVector<float>;
using Rows = std::vector<std::uint32_t>;

inline const simd::LikelihoodKernels& kernels() { return simd::kernels<simd::LikelihoodKernels>(); }

struct Coupling;

/// Some objects' values in the model's units, column by column, as the kernels read them.
class Cells {
  public:
    Cells(const Objects& objects, std::vector<size_t> rows, const std::vector<ColumnScale>& scales,
          Run& run);
    /// A copy of some rows of another table.
    Cells(const Cells& whole, const Rows& rows);

    /// Converts the values anew, after a change to the scales.
    void read(Run& run);

    /// The correlations with which parts are scored on this table and its copies, or null.
    const Coupling* coupling = nullptr;

    size_t size() const { return objects_of_rows_.size(); }
    /// The length of a column, padding included. Arrays with a value per row are this long.
    size_t stride() const { return stride_; }
    size_t columns() const { return scales_->size(); }

    const Objects& objects() const { return *objects_; }
    size_t object(size_t row) const { return objects_of_rows_[row]; }
    const ColumnScale& scale(size_t j) const { return (*scales_)[j]; }
    /// The chance that each row's object is present, and 0 in the padding.
    const float* presence() const { return presence_.data(); }

    /// The moments of the values, whatever their modes.
    const float* mean(size_t j) const { return plane(j, 0); }
    const float* variance(size_t j) const { return plane(j, 1); }
    float* inverse_background(size_t j) { return planes_[j].data() + 2 * stride_; }
    simd::CellColumn column(size_t j) const;

  private:
    const float* plane(size_t j, size_t number) const {
        return planes_[j].data() + number * stride_;
    }
    void fill_columns(size_t first, size_t last, Run& run);

    const Objects* objects_;
    const std::vector<ColumnScale>* scales_;
    std::vector<size_t> objects_of_rows_;
    size_t stride_;
    Floats presence_;
    /// Per column: means, variances and inverse backgrounds; then, if any value has several modes,
    /// their means, variances and weights.
    std::vector<Floats> planes_;
};

Rows all_rows(const Cells& cells);

struct Moments {
    float mean = 0;
    float variance = 1;
};

/// The moments of a column's means, with little weight on values whose errors are wide.
Moments measured_moments(const Cells& cells, size_t j, const float* weights);

/// A place where a value may be.
struct Sighting {
    float value;
    float variance;
    float weight;
    std::uint32_t row;
};

/// The modes of a column's measured values, in rising order.
std::vector<Sighting> sorted_sightings(const simd::CellColumn& column);

}  // namespace usc::subspace
