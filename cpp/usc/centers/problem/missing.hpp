#pragma once

// Missing values. A distance runs over the columns that a location has: it is the distance to the
// nearest place that agrees with what was measured.

#include <vector>

#include "usc/data/holes.hpp"
#include "usc/data/objects.hpp"
#include "usc/support/buffer.hpp"
#include "usc/support/run.hpp"

namespace usc::centers {

/// The atoms of discrete pdfs, or the means of continuous ones.
inline MatrixView locations_of(const Objects& objects) {
    return objects.discrete() ? objects.atoms.values : objects.mean;
}

/// Whether some object has a column in only some of its atoms. Its mean then cannot stand for it.
bool has_uneven_holes(const Objects& objects, Run& run);

/// Whether an object's expected squared distance is that of its mean, plus its variance.
inline bool means_suffice(const Objects& objects, Run& run) {
    return !objects.periods && !has_uneven_holes(objects, run);
}

/// The objects that have some value. Centers are fitted to these, so the others move nothing.
class MeasuredObjects {
  public:
    /// Throws std::invalid_argument if a column has no value at all.
    MeasuredObjects(const Objects& all, Run& run);

    /// A view of the given objects if none is left out, and else of a copy.
    const Objects& objects() const { return objects_; }
    /// Labels for all objects, with -1 for those left out.
    std::vector<std::int64_t> restore_labels(std::vector<std::int64_t> labels) const;
    /// The number of an object among all.
    size_t restore_object(size_t object) const { return kept_.empty() ? object : kept_[object]; }
    /// The number of a location among those of all objects.
    std::int64_t restore_location(std::int64_t location) const;

  private:
    /// Copies `width` values for each object that is kept or, given offsets, for each of its atoms.
    const double* keep(const double* values, size_t width, const std::int64_t* offsets, Run& run);

    const Objects& all_;
    Objects objects_;
    std::vector<std::int8_t> limits_;
    std::vector<size_t> kept_;  // Empty if all are.
    std::vector<std::int64_t> offsets_;
    std::vector<Buffer<double>> copies_;
};

}  // namespace usc::centers
