#pragma once

#include <cstdint>

#include "usc/support/matrix.hpp"

namespace usc {

/// Discrete pdfs: each object is at one of its atoms. Precise points have one atom each.
struct Atoms {
    /// A row per atom. For data given as distances, its columns are the candidate centers.
    MatrixView values;
    /// Object i owns the rows from `offsets[i]` up to `offsets[i + 1]`: at least one.
    const std::int64_t* offsets = nullptr;
    /// Each atom's probability, or null if every object's atoms share 1 equally.
    const double* weights = nullptr;
    /// True if a scan has shown that no value is missing, which spares another.
    bool complete = false;

    size_t begin(size_t object) const { return static_cast<size_t>(offsets[object]); }
    size_t end(size_t object) const { return static_cast<size_t>(offsets[object + 1]); }
    size_t count(size_t object) const { return end(object) - begin(object); }
    double weight(size_t object, size_t atom) const {
        return weights ? weights[atom] : 1.0 / static_cast<double>(count(object));
    }
};

/// Continuous pdfs. A value is `location + z * (z < 0 ? below : above)`, where z is standard normal
/// or, in a uniform column, uniform on [-1, 1].
struct Densities {
    MatrixView location;
    MatrixView below;
    MatrixView above;               ///< The same memory as `below` if all errors are symmetric.
    const bool* uniform = nullptr;  ///< For each column.
    /// Square matrices F such that F F' is the correlation of an object's z; null if there is none.
    /// Uniform columns are uncorrelated. F is not always triangular.
    const double* factors = nullptr;
    size_t factor_stride = 0;  ///< 0 if all objects share one factor.

    bool symmetric() const { return below.values == above.values; }
    const double* factor(size_t object) const { return factors + object * factor_stride; }
};

/// A view of independent uncertain objects. NaN is a missing value; nothing is infinite.
struct Objects {
    /// Moments, given that the object is present. Both are NaN where a value is missing.
    MatrixView mean;
    MatrixView std;
    /// The probability that each object is present, or null if all are.
    const double* presence = nullptr;

    Atoms atoms;          ///< Set if `discrete()`.
    Densities densities;  ///< Set otherwise.

    size_t size() const { return mean.rows; }
    size_t dimensions() const { return mean.columns; }
    double mass(size_t object) const { return presence ? presence[object] : 1.0; }
    bool discrete() const { return atoms.offsets != nullptr; }
    /// Whether each object has one possible place, which is then its mean.
    bool precise() const { return discrete() && atoms.values.rows == size(); }
    /// Whether mean, std and the factors describe the pdfs in full.
    bool gaussian() const {
        if (discrete() || !densities.symmetric()) return false;
        for (size_t j = 0; j < dimensions(); ++j) {
            if (densities.uniform[j]) return false;
        }
        return true;
    }
};

}  // namespace usc
