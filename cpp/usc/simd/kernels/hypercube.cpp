#include "usc/simd/hypercube.hpp"

#include "usc/simd/vectors.hpp"

namespace usc::simd {
namespace {

using std::uint16_t;
using std::uint64_t;
using std::uint8_t;
using SignedWords = std::int64_t __attribute__((vector_size(sizeof(Words))));

uint64_t total(Words words) {
    uint64_t sum = 0;
    for (size_t i = 0; i < word_lanes; ++i) sum += words[i];
    return sum;
}

void profile(const ProfileInput& given, uint8_t* out) {
    const ProfileInput input = given;  // Stores of bytes could otherwise alias it.
    const ByteTable table(input.table);
    // Each product below is rounded down, and the result has to stay an upper bound.
    const Shorts slack = Shorts{} + static_cast<uint16_t>(input.samples + 1);
    const Shorts one = Shorts{} + profile_one;
    const Shorts least = input.binary ? one : Shorts{};
    const auto to_byte = [&](Shorts sum) {
        return sum >= input.threshold ? max(min((sum + 255) >> 8, one), least) : Shorts{};
    };
    for (size_t block = 0; block < input.blocks; ++block) {
        for (size_t lane = 0; lane < profile_block; lane += sizeof(Bytes)) {
            const uint8_t* bins = input.bins + block * input.samples * profile_block + lane;
            const uint16_t* weights =
                input.weights + block * input.samples * input.weight_stride + lane / 2;
            Shorts even = slack, odd = slack;
            for (size_t b = 0; b < input.samples; ++b) {
                const auto near = Shorts(table(bins));
                even += multiply_high(near << 8, load<Shorts>(weights));
                odd += multiply_high(near & 0xff00, load<Shorts>(weights + profile_block / 2));
                bins += profile_block;
                weights += input.weight_stride;
            }
            const size_t first = block * profile_block + lane;
            store(out + first,
                  (to_byte(even) | to_byte(odd) << 8) & load<Shorts>(input.active + first));
        }
    }
}

template <size_t Count>
inline void overlaps_by(const uint8_t* row, const uint8_t* const* others, size_t size,
                        uint64_t* sums) {
    Words sum[Count] = {};
    for (size_t i = 0; i < size; i += sizeof(Bytes)) {
        const auto own = load<Bytes>(row + i);
        for (size_t k = 0; k < Count; ++k)
            sum[k] += sum_bytes(min(own, load<Bytes>(others[k] + i)));
    }
    for (size_t k = 0; k < Count; ++k) sums[k] = total(sum[k]);
}

void overlaps(const uint8_t* row, const uint8_t* const* others, size_t count, size_t size,
              uint64_t* sums) {
    size_t done = 0;
    for (; done + 4 <= count; done += 4) overlaps_by<4>(row, others + done, size, sums + done);
    for (; done < count; ++done) overlaps_by<1>(row, others + done, size, sums + done);
}

void minimum(const uint8_t* a, const uint8_t* b, size_t size, uint8_t* out) {
    for (size_t i = 0; i < size; i += sizeof(Bytes))
        store(out + i, min(load<Bytes>(a + i), load<Bytes>(b + i)));
}

struct SingleBits {
    uint64_t at[64];
    constexpr SingleBits() : at() {
        for (size_t i = 0; i < 64; ++i) at[i] = uint64_t{1} << i;
    }
};
constexpr SingleBits single_bits;

/// Bit a says whether `medoid[a]` is near, for at most 64 of them.
inline Words near_bits(Doubles values, const double* medoid, size_t count, double width) {
    Words bits{};
#pragma GCC unroll 2
    for (size_t a = 0; a < count; ++a)
        bits = abs(values - medoid[a]) <= width ? bits | single_bits.at[a] : bits;
    return bits;
}

void mark_near(const MaskShape& given, SampleRanges ranges, const double* column,
               const double* medoid, double width, uint64_t* out) {
    const MaskShape shape = given;
    for (size_t group = 0; group < shape.groups; ++group) {
        // The objects are scattered, so the processor cannot foresee them.
        const uint64_t* ahead = ranges.starts + min(group + 2, shape.groups - 1) * mask_group;
        for (size_t i = 0; i < mask_group; ++i) {
            __builtin_prefetch(column + ahead[i]);
            __builtin_prefetch(column + ahead[i] + shape.samples - 1);
        }
        for (size_t lane = 0; lane < mask_group; lane += word_lanes) {
            const double* own[word_lanes];
            for (size_t i = 0; i < word_lanes; ++i)
                own[i] = column + ranges.starts[group * mask_group + lane + i];
            auto left = load<SignedWords>(ranges.counts + group * mask_group + lane);
            uint64_t* plane = out + group * shape.planes * mask_group + lane;
            Words word{};
            size_t filled = 0;
            for (size_t b = 0; b < shape.samples; ++b, left -= 1) {
                Doubles sample{};
                for (size_t i = 0; i < word_lanes; ++i) sample[i] = own[i][b];
                sample = left > 0 ? sample : broadcast<Doubles>(__builtin_nan(""));
                for (size_t a = 0; a < shape.medoid_samples; a += 64) {
                    const size_t count = min<size_t>(64, shape.medoid_samples - a);
                    const Words bits = near_bits(sample, medoid + a, count, width);
                    word |= bits << filled;
                    filled += count;
                    if (filled < 64) continue;
                    store(plane, word);
                    plane += mask_group;
                    filled -= 64;
                    word = filled > 0 ? bits >> (count - filled) : Words{};
                }
            }
            if (filled > 0) store(plane, word);
        }
    }
}

// Adding 2^52 rounds a double to a whole number, which is then the low part of its bits.
constexpr uint64_t bits_of_2_to_52 = 0x4330000000000000;
inline Words rounded(Doubles x) { return Words(x + 0x1p52) - bits_of_2_to_52; }
inline Doubles as_doubles(Words x) { return Doubles(x | bits_of_2_to_52) - 0x1p52; }

/// `Planes` is their number if that is known, or else 0.
template <size_t Planes>
inline Words common_pairs(const uint64_t* a, const uint64_t* b, size_t planes) {
    Words count{};
    for (size_t i = 0; i < (Planes ? Planes : planes) * mask_group; i += mask_group)
        count += popcount(load<Words>(a + i) & load<Words>(b + i));
    return count;
}

inline Doubles common_weight(const MaskShape& shape, const double* sample_weights,
                             const double* medoid_weights, const uint64_t* a, const uint64_t* b) {
    Doubles sum{};
    for (size_t sample = 0, bit = 0; sample < shape.samples; ++sample) {
        Doubles near{};
        for (size_t i = 0; i < shape.medoid_samples;) {
            const size_t at = bit / 64 * mask_group,
                         count = min(64 - bit % 64, shape.medoid_samples - i);
            const Words word = (load<Words>(a + at) & load<Words>(b + at)) >> (bit % 64);
            for (size_t k = 0; k < count; ++k)
                near = (word & single_bits.at[k]) != 0 ? near + medoid_weights[i + k] : near;
            i += count;
            bit += count;
        }
        sum += near * load<Doubles>(sample_weights + sample * mask_group);
    }
    return sum;
}

/// `ticks(group, lane, word)` gives the degrees of a vector of objects before the threshold.
template <class Ticks>
inline uint64_t sum_degrees(const MaskShape shape, const PairWeights weights, uint64_t* degrees,
                            Ticks ticks) {
    const auto below = static_cast<std::int64_t>(weights.threshold) - 1;
    const uint64_t kept = weights.fixed ? 0 : ~uint64_t{0};
    Words sum{};
    for (size_t group = 0; group < shape.groups; ++group) {
        for (size_t lane = 0; lane < mask_group; lane += word_lanes) {
            const Words raw = ticks(group, lane, group * shape.planes * mask_group + lane);
            const Words degree = SignedWords(raw) > below ? (raw & kept) | weights.fixed : Words{};
            if (degrees) store(degrees + group * mask_group + lane, degree);
            sum += degree;
        }
    }
    return total(sum);
}

template <size_t Planes>
uint64_t counted_support(const MaskShape shape, const PairWeights weights, const uint64_t* a,
                         const uint64_t* b, uint64_t* degrees) {
    if (!weights.scales) {
        return sum_degrees(shape, weights, degrees, [&](size_t, size_t, size_t word) {
            return common_pairs<Planes>(a + word, b + word, shape.planes);
        });
    }
    return sum_degrees(shape, weights, degrees, [&](size_t group, size_t lane, size_t word) {
        return rounded(as_doubles(common_pairs<Planes>(a + word, b + word, shape.planes)) *
                       load<Doubles>(weights.scales + group * mask_group + lane));
    });
}

uint64_t support(const MaskShape& shape, const PairWeights& weights, const uint64_t* a,
                 const uint64_t* b, uint64_t* degrees) {
    if (weights.sample_weights) {
        return sum_degrees(shape, weights, degrees, [&](size_t group, size_t lane, size_t word) {
            const double* own = weights.sample_weights + group * shape.samples * mask_group + lane;
            return rounded(common_weight(shape, own, weights.medoid_weights, a + word, b + word));
        });
    }
    if (shape.planes == 1) return counted_support<1>(shape, weights, a, b, degrees);
    if (shape.planes == 2) return counted_support<2>(shape, weights, a, b, degrees);
    return counted_support<0>(shape, weights, a, b, degrees);
}

/// Counts the misses of all bits at once, in a vector for each binary digit. The counters start so
/// that one miss too many overflows them.
template <size_t Digits>
void drop_rare_by(const uint64_t* const* masks, size_t count, size_t misses, size_t size,
                  uint64_t* row) {
    for (size_t i = 0; i < size; i += word_lanes) {
        Words digits[Digits], kept = load<Words>(row + i);
        for (size_t k = 0; k < Digits; ++k) digits[k] = Words{} - (~misses >> k & 1);
        for (size_t m = 0; m < count; m += 2) {
            const Words a = ~load<Words>(masks[m] + i),
                        b = m + 1 < count ? ~load<Words>(masks[m + 1] + i) : Words{};
            Words carry = (a & b) | (digits[0] & (a ^ b));
            digits[0] ^= a ^ b;
            for (size_t k = 1; k < Digits; ++k) {
                digits[k] ^= carry;
                carry &= ~digits[k];
            }
            kept &= ~carry;
        }
        store(row + i, kept);
    }
}

void drop_rare(const uint64_t* const* masks, size_t count, size_t misses, size_t size,
               uint64_t* row) {
    if (misses < 8) return drop_rare_by<3>(masks, count, misses, size, row);
    if (misses < 32) return drop_rare_by<5>(masks, count, misses, size, row);
    drop_rare_by<8>(masks, count, misses, size, row);
}

void intersect(const uint64_t* a, const uint64_t* b, size_t size, uint64_t* out) {
    for (size_t i = 0; i < size; i += word_lanes)
        store(out + i, load<Words>(a + i) & load<Words>(b + i));
}

}  // namespace

template <>
const HypercubeKernels& compiled_kernels<HypercubeKernels, this_backend>() {
    static constexpr HypercubeKernels table{profile, overlaps,  minimum,  mark_near,
                                            support, drop_rare, intersect};
    return table;
}

}  // namespace usc::simd
