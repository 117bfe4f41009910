#pragma once

#include <cstddef>
#include <cstdint>

namespace usc::simd {

/// A radius in units in which its square neither overflows nor vanishes.
struct Radius {
    double scale;   ///< A power of two that multiplies every difference of coordinates.
    double scaled;  ///< The radius times `scale`.
    /// Null, or each column's period or 0. Means must then lie within one period of each other.
    const double* periods = nullptr;
};

/// A bit for each place in a leaf.
using LeafMask = std::uint32_t;
constexpr std::size_t leaf_size = 32;

/// A leaf is a table of `leaf_size` objects, with a row of each of these, then one for each column
/// of their means. Objects are not neighbours if their means are further apart than the radius plus
/// the hypotenuse of their reaches. They are if the means are within the radius less both margins.
enum LeafRow : std::size_t { reach_row, margin_row, first_mean_row };

struct Screening {
    LeafMask possible;
    LeafMask certain;
};

/// Consecutive atoms of one object.
struct AtomRun {
    const double* values;
    const double* weights;  ///< Null if each weighs `equal_weight`.
    double equal_weight;
    std::size_t count;
};
constexpr std::size_t atoms_per_step = 8;

/// One of two objects with continuous pdfs, in scaled units.
struct DrawnObject {
    const float* below;
    const float* above;
    const float* factor;  ///< Its own correlation factor, or null.
    /// A row of `draws_per_step` standard draws for each column. If there is a factor, as many rows
    /// of independent normal draws follow.
    const float* draws;
};
constexpr std::size_t draws_per_step = 32;

/// From this many columns on, searches reach far and cheaper first tests pay.
constexpr std::size_t many_columns = 8;

/// A leaf's sketch has a row for each column, of its means in whole steps of this many to a scaled
/// unit, modulo 2^16. Wrapping can only shorten a distance.
constexpr double sketch_steps = 8192;
/// A sum of squared differences of sketches counts 2^16 as one, and stops at this.
constexpr std::uint16_t most_sketch_squares = 32767;

struct DensityKernels {
    /// The objects of a leaf that may have a neighbour with its mean in a box and at most `reach`.
    LeafMask (*near_box)(const double* leaf, std::size_t columns, const double* low,
                         const double* high, double reach, Radius radius);

    /// The same for one object, given its mean in at least `many_columns`, none of which wraps.
    bool (*lone_near_box)(const double* mean, std::size_t columns, const double* low,
                          const double* high, double own_reach, double reach, Radius radius);

    /// Whether any sum of squares is at most `limit`, between a leaf's sketches and the one whose
    /// rows begin at `object`. Each square is rounded down.
    bool (*any_sketch_near)(const std::uint16_t* leaf, std::size_t columns,
                            const std::uint16_t* object, std::uint16_t limit);

    /// The neighbours in a leaf of the object whose rows begin at `object` in any leaf.
    Screening (*screen)(const double* leaf, std::size_t columns, const double* object,
                        Radius radius);

    /// For each of `atoms_per_step` points, given as a row per column, the weight of the atoms that
    /// are within the radius.
    void (*weigh_near)(const double* points, std::size_t columns, AtomRun atoms, Radius radius,
                       double* weights);

    /// In how many of `draws_per_step` joint draws two objects are within the radius. `offset` is
    /// the first one's location less the second one's. `periods` are scaled, or null.
    std::size_t (*count_near)(const float* offset, std::size_t columns, const bool* uniform,
                              const DrawnObject& first, const DrawnObject& second, float radius,
                              const float* periods);
};

}  // namespace usc::simd
