#pragma once

#include <cstddef>
#include <cstdint>

namespace usc::simd {

/// Points are stored in tiles of this many: all their first coordinates, then all their second.
constexpr std::size_t site_tile = 16;

/// Kernels on the costs of many clients at one site. Every `count` is a multiple of `site_tile`.
struct SiteKernels {
    using Distances = void (*)(const double* tiles, std::size_t count, std::size_t dimensions,
                               const double* site, double* out);
    Distances euclidean;
    Distances manhattan;
    Distances chebyshev;
    /// The angle between unit vectors.
    Distances great_circle;

    // These skip coordinates that are NaN, and so does `chebyshev`.
    Distances partial_euclidean;
    Distances partial_manhattan;
    /// From the site to the nearest point of a parallel, written (cos, NaN, sin) of its latitude,
    /// or of a meridian, written (cos, sin, NaN) of its longitude.
    Distances partial_great_circle;
    /// Divides by the largest difference before squaring, as hypot does.
    Distances scaled_euclidean;

    /// These go the shorter way round in columns whose period is above 0, and skip NaN.
    using TorusDistances = void (*)(const double* tiles, std::size_t count, std::size_t dimensions,
                                    const double* site, const double* periods, double* out);
    TorusDistances torus_euclidean;
    TorusDistances torus_manhattan;
    TorusDistances torus_chebyshev;

    /// Replaces each d by weight * (scale * max(d - slack, 0)), the bracket squared `squarings`
    /// times. Unless `scale` is 1 the bracket is capped, so that five squarings stay finite.
    void (*shape)(double* distances, const double* weights, std::size_t count, double slack,
                  double scale, unsigned squarings);

    /// Where `costs` is below `best`, copies it there and sets the label.
    void (*keep_cheapest)(const double* costs, std::size_t count, std::int64_t label, double* best,
                          std::int64_t* labels);

    /// The sum of max(prices - costs, 0).
    double (*surplus)(const double* prices, const double* costs, std::size_t count);

    /// The sum of the weights whose distance is at most `radius`.
    double (*weight_within)(const double* distances, const double* weights, std::size_t count,
                            double radius);

    /// Writes each weight whose distance is at least `radius`, and 0 for the others.
    void (*weights_beyond)(const double* distances, const double* weights, std::size_t count,
                           double radius, double* out);

    /// Subtracts 1 from `tally` wherever `costs` is below `prices`.
    void (*count_served)(const double* prices, const double* costs, std::size_t count,
                         double* tally);

    /// Bit i is set where a[i] < b[i], for up to 64 values.
    std::uint64_t (*less_bits)(const double* a, const double* b, std::size_t count);

    /// What opening a site saves, given each client's best and second best cost. Subtracts from
    /// `closing[owner]` what the site also spares those clients if their owner closes.
    double (*swap_savings)(const double* costs, const double* best, const double* second,
                           const std::uint32_t* owners, std::size_t count, double* closing);

    /// The least absolute value above 0 of any number of values. Sets `holes` if it meets a NaN.
    double (*least_magnitude)(const double* values, std::size_t count, bool* holes);
};

}  // namespace usc::simd
