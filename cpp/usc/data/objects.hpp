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

/// Values that were measured by counting: each count is Poisson with the mean exposure * rate.
struct Counts {
    /// A column's value x stands for the rate offset + slope * x, or for its exponential.
    struct Link {
        double slope, offset;
        double logarithmic;  ///< 0 or 1, so that links can be read from a table of doubles.
    };

    MatrixView counts;  ///< NaN where the value is missing.
    MatrixView exposure;
    const Link* links = nullptr;  ///< For each column; null if the values are not counted.
    /// For each column, what the weak prior of counts.hpp adds to the exposure.
    const double* prior_exposure = nullptr;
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
    /// For each cell: -1 if the measurement is only known to lie below `location`, 1 if above, and
    /// otherwise 0. `below` is then the error that it would have had. Null if there is no limit.
    const std::int8_t* limits = nullptr;
    /// Beside `limits`: each column's distribution, as in limits.hpp.
    const double* quantiles = nullptr;
    /// If set, `location` and `below` are only the moments of the pdfs.
    Counts counted;

    bool symmetric() const { return below.values == above.values; }
    /// Whether every value follows the formula above: none is a limit or is counted.
    bool plain() const { return !limits && !counted.links; }
    bool plain(size_t object) const {
        for (size_t j = 0; limits && j < location.columns; ++j) {
            if (limits[object * location.columns + j] != 0) return false;
        }
        return !counted.links;
    }
    const double* factor(size_t object) const { return factors + object * factor_stride; }
};

/// A view of independent uncertain objects. NaN is a missing value; nothing is infinite.
struct Objects {
    /// Moments, given that the object is present. Both are NaN where a value is missing.
    MatrixView mean;
    MatrixView std;
    /// The probability that each object is present, or null if all are.
    const double* presence = nullptr;
    /// How many objects each one stands for in the mixtures, or null if only for itself.
    const double* copies = nullptr;
    /// For each column, the period with which it wraps, or 0. Null if none wraps.
    const double* periods = nullptr;

    Atoms atoms;          ///< Set if `discrete()`.
    Densities densities;  ///< Set otherwise.

    size_t size() const { return mean.rows; }
    size_t dimensions() const { return mean.columns; }
    double mass(size_t object) const { return presence ? presence[object] : 1.0; }
    double copies_of(size_t object) const { return copies ? copies[object] : 1.0; }
    double period(size_t column) const { return periods ? periods[column] : 0; }
    /// -1 for an upper limit, 1 for a lower limit, and 0 for any other value.
    int limit(size_t object, size_t column) const {
        return densities.limits ? densities.limits[object * dimensions() + column] : 0;
    }
    /// The standard deviation, but for a limit the error that the measurement would have had.
    double measurement_error(size_t object, size_t column) const {
        return limit(object, column) ? densities.below(object, column) : std(object, column);
    }
    bool counted() const { return densities.counted.links != nullptr; }
    bool discrete() const { return atoms.offsets != nullptr; }
    /// Whether each object has one possible place, which is then its mean.
    bool precise() const { return discrete() && atoms.values.rows == size(); }
    /// Whether mean, std and the factors describe the pdfs in full.
    bool gaussian() const {
        if (discrete() || !densities.symmetric() || !densities.plain()) return false;
        for (size_t j = 0; j < dimensions(); ++j) {
            if (densities.uniform[j]) return false;
        }
        return true;
    }
};

}  // namespace usc
