#pragma once

#include <immintrin.h>

#include <cstdint>

namespace usc::simd {
namespace {

using Floats = float __attribute__((vector_size(64)));
using Doubles = double __attribute__((vector_size(64)));
using Words = std::uint64_t __attribute__((vector_size(64)));

inline std::uint32_t less_equal_bits(Floats a, Floats b) {
    return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ);
}

inline Words popcount(Words x) { return Words(_mm512_popcnt_epi64(__m512i(x))); }

// The unmasked forms trip a false warning about uninitialised values in GCC 12.
inline Floats sqrt(Floats x) { return _mm512_maskz_sqrt_ps(0xffff, x); }
inline Doubles sqrt(Doubles x) { return _mm512_maskz_sqrt_pd(0xff, x); }

inline Floats rough_multiply_add(Floats a, Floats b, Floats c) { return _mm512_fmadd_ps(a, b, c); }

}  // namespace
}  // namespace usc::simd
