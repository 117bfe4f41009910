#pragma once

#include <cstddef>
#include <cstdint>

namespace usc::simd {

/// Rows and columns are padded to a multiple of this.
constexpr std::size_t proclus_step = 16;

/// Consecutive points in tiles of `proclus_step`, each stored by column. NaN is a missing value.
struct Tiles {
    const double* values;
    std::size_t columns;
    std::size_t count;  ///< Of points; a multiple of `proclus_step`.
};

/// A point, and the columns in which distances from it are taken.
struct Projection {
    const double* center;  ///< In all columns.
    const std::size_t* dimensions;
    std::size_t count;
    const double* periods = nullptr;  ///< In all columns, with 0 for none; or null.
};

/// Some of the points of a table that is stored by row.
struct RowList {
    const double* values;
    std::size_t width;  ///< A multiple of `proclus_step`.
    const std::uint32_t* rows;
    std::size_t count;
    const double* periods = nullptr;  ///< For all of the width, with 0 for none; or null.
};

struct ProclusKernels {
    /// Each point's mean absolute difference from the center, in those of the dimensions that it
    /// has; NaN if it has none.
    void (*segmental_distances)(Tiles points, Projection from, double* distances);

    /// Where a distance is below `nearest`, replaces that, and the label.
    void (*keep_nearer)(const double* distances, std::size_t count, std::int64_t label,
                        double* nearest, std::int64_t* labels);

    /// In each column, the mean of the points' differences from the center, or of their absolute
    /// differences; NaN if all are missing.
    void (*mean_differences)(RowList points, const double* center, bool absolute, double* means);
};

}  // namespace usc::simd
