#pragma once

#include <arm_neon.h>

#include <cstdint>

namespace usc::simd {
namespace {

using Floats = float __attribute__((vector_size(16)));
using Doubles = double __attribute__((vector_size(16)));
using Words = std::uint64_t __attribute__((vector_size(16)));

inline std::uint32_t less_equal_bits(Floats a, Floats b) {
    return vaddvq_u32(vandq_u32(vcleq_f32(a, b), uint32x4_t{1, 2, 4, 8}));
}

inline Words popcount(Words x) {
    return Words(vpaddlq_u32(vpaddlq_u16(vpaddlq_u8(vcntq_u8(uint8x16_t(x))))));
}

inline Floats sqrt(Floats x) { return vsqrtq_f32(x); }
inline Doubles sqrt(Doubles x) { return vsqrtq_f64(x); }
inline Floats rough_multiply_add(Floats a, Floats b, Floats c) { return vfmaq_f32(c, a, b); }

}  // namespace
}  // namespace usc::simd
