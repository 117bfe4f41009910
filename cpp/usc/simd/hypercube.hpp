#pragma once

#include <cstddef>
#include <cstdint>

namespace usc::simd {

/// Objects whose bins lie side by side.
constexpr std::size_t profile_block = 64;
constexpr std::size_t bin_count = 128;
/// What stands for a probability of 1 in a profile.
constexpr std::uint8_t profile_one = 200;

/// One column's binned samples, and what a medoid makes of each bin.
struct ProfileInput {
    const std::uint8_t* bins;  ///< [block][sample][object]
    /// Probabilities times 2^16, as [block][sample][even objects, then odd ones].
    const std::uint16_t* weights;
    std::size_t weight_stride;   ///< `profile_block`, or 0 if one row serves for all.
    const std::uint8_t* active;  ///< For each object 255, or 0 to leave it out.
    const std::uint8_t* table;   ///< For each bin, at least the chance that the medoid is near.
    std::size_t blocks;
    std::size_t samples;
    std::uint16_t threshold;  ///< In 256ths of a profile's unit. Objects below it get 0.
    bool binary;              ///< Whether all others get `profile_one`.
};

/// Objects whose words of pair bits lie side by side.
constexpr std::size_t mask_group = 8;

constexpr std::size_t max_misses = 255;

/// A mask is [group][plane][object]. Bit `b * medoid_samples + a` of an object's planes stands for
/// its sample b and the medoid's sample a.
struct MaskShape {
    std::size_t groups;
    std::size_t planes;
    std::size_t samples;
    std::size_t medoid_samples;
};

/// Where each object's samples lie in a column. Both are [object], padded with zeros to whole
/// groups.
struct SampleRanges {
    const std::uint64_t* starts;
    const std::uint64_t* counts;
};

/// How an object's pair bits become its degree, in whole ticks.
struct PairWeights {
    /// Ticks for one pair, as [object]; null if that is 1.
    const double* scales;
    /// If set, a pair weighs the product of these instead.
    const double* sample_weights;  ///< [group][sample][object]
    const double* medoid_weights;
    std::uint64_t threshold;  ///< Objects below it get 0.
    std::uint64_t fixed;      ///< What all others get, unless it is 0.
};

struct HypercubeKernels {
    /// Writes a byte for each object: at least its degree in this one column.
    void (*profile)(const ProfileInput& input, std::uint8_t* out);

    /// For each of `count` other profiles, the sum of the smaller of its and `row`'s bytes. `size`
    /// is a multiple of `profile_block`.
    void (*overlaps)(const std::uint8_t* row, const std::uint8_t* const* others, std::size_t count,
                     std::size_t size, std::uint64_t* sums);

    /// Writes the smaller of each two bytes.
    void (*minimum)(const std::uint8_t* a, const std::uint8_t* b, std::size_t size,
                    std::uint8_t* out);

    /// Writes the mask of the pairs within `width`. It reads `shape.samples` values from each
    /// start, and ignores those past the count.
    void (*mark_near)(const MaskShape& shape, SampleRanges ranges, const double* column,
                      const double* medoid, double width, std::uint64_t* out);

    /// The sum of the degrees that the pairs in both masks give. Also writes each object's to
    /// `degrees`, unless that is null.
    std::uint64_t (*support)(const MaskShape& shape, const PairWeights& weights,
                             const std::uint64_t* a, const std::uint64_t* b,
                             std::uint64_t* degrees);

    /// Clears the bits of `row` that more than `misses` of the masks lack; `misses` is at most
    /// `max_misses`. `size` is a multiple of `mask_group`, here and below.
    void (*drop_rare)(const std::uint64_t* const* masks, std::size_t count, std::size_t misses,
                      std::size_t size, std::uint64_t* row);

    void (*intersect)(const std::uint64_t* a, const std::uint64_t* b, std::size_t size,
                      std::uint64_t* out);
};

}  // namespace usc::simd
