#pragma once

#include <cstddef>
#include <cstdint>

namespace usc::simd {

/// Consecutive points. Kernels see coordinates times `scale` and weights times `weight_scale`.
struct PointRows {
    const double* values;
    const double* weights;  ///< Null for a weight of 1 each.
    std::size_t count;
    std::size_t dimensions;
    double scale;
    double weight_scale;
    bool holes = false;  ///< Whether values may be NaN. Distances then skip those columns.
};

/// Centers in single precision, where a position x is written (x - origin) * scale.
struct RoughCenters {
    const double* origin;
    double scale;
    const float* negated;  ///< A row for each center.
    /// Half of each squared length, or 0 for points with holes. Infinity leaves a center out.
    const float* half_norms;
    std::size_t count;  ///< Even.
};

/// The inner loops of k-means.
struct MeansKernels {
    /// The most points that `screen` takes at once.
    static constexpr std::size_t tile_points = 64;
    /// What `screen` writes where single precision cannot tell which center is nearest.
    static constexpr std::int32_t undecided = -1;
    /// Centers whose rough squared length passes this must be left out or, for points with
    /// holes, have each coordinate clamped to its root. No label suffers from it.
    static constexpr double rough_limit = 1e30;
    /// Exact distances go to whole panels of this many points, each a dimension after another.
    static constexpr std::size_t panel_points = 16;

    /// Writes each point's nearest center, or `undecided`, and tells whether any was undecided.
    /// Back ends differ only in what they leave undecided. `labels` has room for `tile_points`
    /// values, and `scratch`, which starts on a cache line, for as many in each dimension.
    bool (*screen)(const PointRows& points, const RoughCenters& centers, float* scratch,
                   std::int32_t* labels);

    /// Replaces each `undecided` label by the first nearest of the `count` centers in `panels`.
    void (*decide)(const PointRows& points, const double* panels, std::size_t count,
                   std::int32_t* labels);

    /// Adds each point to its center's row of `sums`: weighted offsets from the center, then the
    /// weight, then the cost, and for points with holes the weight in each column. `costs`, unless
    /// null, gets each point's weighted squared distance.
    void (*accumulate)(const PointRows& points, const double* centers, const std::int32_t* labels,
                       double* sums, double* costs);

    /// From `point` to each of `count` others, which fill whole panels and may have holes.
    void (*squared_distances)(const double* point, const double* panels, std::size_t count,
                              std::size_t dimensions, double* distances);

    /// The largest absolute value, or 0 if there is none. Sets `holes` if it meets a NaN.
    double (*largest_magnitude)(const double* values, std::size_t count, bool* holes);
};

}  // namespace usc::simd
