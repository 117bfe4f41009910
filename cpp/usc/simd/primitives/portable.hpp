#pragma once

#include <cstdint>

namespace usc::simd {
namespace {

using Floats = float __attribute__((vector_size(16)));
using Doubles = double __attribute__((vector_size(16)));
using Words = std::uint64_t __attribute__((vector_size(16)));
using Shorts = std::uint16_t __attribute__((vector_size(16)));
using Bytes = std::uint8_t __attribute__((vector_size(16)));

// This file also documents the primitives that every back end supplies.

/// Bit i is set where a[i] <= b[i], which is false for NaN.
inline std::uint32_t less_equal_bits(Floats a, Floats b) {
    const auto bits = (a <= b) & decltype(a <= b){1, 2, 4, 8};
    return static_cast<std::uint32_t>(bits[0] | bits[1] | bits[2] | bits[3]);
}

/// The number of set bits in each word.
inline Words popcount(Words x) {
    x -= (x >> 1) & 0x5555555555555555;
    x = (x & 0x3333333333333333) + ((x >> 2) & 0x3333333333333333);
    x = (x + (x >> 4)) & 0x0f0f0f0f0f0f0f0f;
    x += x >> 8;
    x += x >> 16;
    return (x + (x >> 32)) & 0x7f;
}

inline Floats sqrt(Floats x) {
    for (int i = 0; i < 4; ++i) x[i] = __builtin_sqrtf(x[i]);
    return x;
}

inline Doubles sqrt(Doubles x) { return Doubles{__builtin_sqrt(x[0]), __builtin_sqrt(x[1])}; }

/// a * b + c, fused where the processor can. Its last bit differs between back ends, so it may only
/// screen candidates for a computation that does not.
inline Floats rough_multiply_add(Floats a, Floats b, Floats c) { return a * b + c; }

/// The upper half of each product.
inline Shorts multiply_high(Shorts a, Shorts b) {
    for (int i = 0; i < 8; ++i)
        a[i] = static_cast<std::uint16_t>((std::uint32_t{a[i]} * b[i]) >> 16);
    return a;
}

/// The sum of the eight bytes of each word.
inline Words sum_bytes(Bytes bytes) {
    Words x = Words((Shorts(bytes) & 0xff) + (Shorts(bytes) >> 8));
    x += x >> 16;
    return (x + (x >> 32)) & 0xffff;
}

/// Looks bytes below 128 up in a table of that many entries.
struct ByteTable {
    const std::uint8_t* entries;

    explicit ByteTable(const std::uint8_t* table) : entries(table) {}
    Bytes operator()(const std::uint8_t* indices) const {
        const auto word = [&](int first) {
            std::uint64_t found = 0;
            for (int i = 0; i < 8; ++i)
                found |= std::uint64_t{entries[indices[first + i]]} << (8 * i);
            return found;
        };
        return Bytes(Words{word(0), word(8)});
    }
};

}  // namespace
}  // namespace usc::simd
