#pragma once

#include <arm_neon.h>

#include <cstdint>

namespace usc::simd {
namespace {

using Floats = float __attribute__((vector_size(16)));
using Doubles = double __attribute__((vector_size(16)));
using Words = std::uint64_t __attribute__((vector_size(16)));
using Shorts = std::uint16_t __attribute__((vector_size(16)));
using Bytes = std::uint8_t __attribute__((vector_size(16)));

inline std::uint32_t less_equal_bits(Floats a, Floats b) {
    return vaddvq_u32(vandq_u32(vcleq_f32(a, b), uint32x4_t{1, 2, 4, 8}));
}

inline Words popcount(Words x) {
    return Words(vpaddlq_u32(vpaddlq_u16(vpaddlq_u8(vcntq_u8(uint8x16_t(x))))));
}

inline Floats sqrt(Floats x) { return vsqrtq_f32(x); }
inline Doubles sqrt(Doubles x) { return vsqrtq_f64(x); }
inline Floats rough_multiply_add(Floats a, Floats b, Floats c) { return vfmaq_f32(c, a, b); }

inline Shorts multiply_high(Shorts a, Shorts b) {
    return vuzp2q_u16(Shorts(vmull_u16(vget_low_u16(a), vget_low_u16(b))),
                      Shorts(vmull_high_u16(a, b)));
}

inline Words sum_bytes(Bytes x) { return Words(vpaddlq_u32(vpaddlq_u16(vpaddlq_u8(x)))); }

struct ByteTable {
    uint8x16x4_t low, high;

    explicit ByteTable(const std::uint8_t* table)
        : low(vld1q_u8_x4(table)), high(vld1q_u8_x4(table + 64)) {}
    Bytes operator()(const std::uint8_t* indices) const {
        const Bytes index = vld1q_u8(indices);
        return vqtbx4q_u8(vqtbl4q_u8(low, index), high, index - 64);
    }
};

}  // namespace
}  // namespace usc::simd
