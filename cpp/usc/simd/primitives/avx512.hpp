#pragma once

#include <immintrin.h>

#include <cstdint>

namespace usc::simd {
namespace {

using Floats = float __attribute__((vector_size(64)));
using Doubles = double __attribute__((vector_size(64)));
using Words = std::uint64_t __attribute__((vector_size(64)));
using Shorts = std::uint16_t __attribute__((vector_size(64)));
using Bytes = std::uint8_t __attribute__((vector_size(64)));

inline std::uint32_t less_equal_bits(Floats a, Floats b) {
    return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ);
}

inline Words popcount(Words x) { return Words(_mm512_popcnt_epi64(__m512i(x))); }

// The unmasked forms trip a false warning about uninitialised values in GCC 12.
inline Floats sqrt(Floats x) { return _mm512_maskz_sqrt_ps(0xffff, x); }
inline Doubles sqrt(Doubles x) { return _mm512_maskz_sqrt_pd(0xff, x); }

inline Floats rough_multiply_add(Floats a, Floats b, Floats c) { return _mm512_fmadd_ps(a, b, c); }

inline Shorts multiply_high(Shorts a, Shorts b) {
    return Shorts(_mm512_mulhi_epu16(__m512i(a), __m512i(b)));
}

inline Words sum_bytes(Bytes x) {
    return Words(_mm512_sad_epu8(__m512i(x), _mm512_setzero_si512()));
}

// Without VBMI only 16-bit lanes can be permuted, so each holds the entries i and i + 64.
struct ByteTable {
    __m512i halves[2];

    explicit ByteTable(const std::uint8_t* table) {
        const auto widen = [&](int part) {
            return Shorts(_mm512_cvtepu8_epi16(
                _mm256_loadu_si256(reinterpret_cast<const __m256i*>(table) + part)));
        };
        for (int i = 0; i < 2; ++i) halves[i] = __m512i(widen(i) | widen(i + 2) << 8);
    }
    Bytes operator()(const std::uint8_t* indices) const {
        const auto index = Shorts(_mm512_loadu_si512(indices));
        const auto even = Shorts(_mm512_permutex2var_epi16(halves[0], __m512i(index), halves[1]));
        const auto odd =
            Shorts(_mm512_permutex2var_epi16(halves[0], __m512i(index >> 8), halves[1]));
        const auto low = Bytes((even & 0xff) | odd << 8), high = Bytes(even >> 8 | (odd & 0xff00));
        return Bytes(index) < 64 ? low : high;
    }
};

}  // namespace
}  // namespace usc::simd
