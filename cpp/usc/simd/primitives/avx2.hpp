#pragma once

#include <immintrin.h>

#include <cstdint>

namespace usc::simd {
namespace {

using Floats = float __attribute__((vector_size(32)));
using Doubles = double __attribute__((vector_size(32)));
using Words = std::uint64_t __attribute__((vector_size(32)));
using Shorts = std::uint16_t __attribute__((vector_size(32)));
using Bytes = std::uint8_t __attribute__((vector_size(32)));

inline std::uint32_t less_equal_bits(Floats a, Floats b) {
    return static_cast<std::uint32_t>(_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_LE_OQ)));
}

// AVX2 has no popcount, but can look each half byte up in a table.
inline Words popcount(Words x) {
    const __m256i table =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    const __m256i low = _mm256_shuffle_epi8(table, __m256i(x & 0x0f0f0f0f0f0f0f0f));
    const __m256i high = _mm256_shuffle_epi8(table, __m256i((x >> 4) & 0x0f0f0f0f0f0f0f0f));
    return Words(_mm256_sad_epu8(_mm256_add_epi8(low, high), _mm256_setzero_si256()));
}

inline Floats sqrt(Floats x) { return _mm256_sqrt_ps(x); }
inline Doubles sqrt(Doubles x) { return _mm256_sqrt_pd(x); }
inline Floats rough_multiply_add(Floats a, Floats b, Floats c) { return _mm256_fmadd_ps(a, b, c); }

inline Shorts multiply_high(Shorts a, Shorts b) {
    return Shorts(_mm256_mulhi_epu16(__m256i(a), __m256i(b)));
}

inline Words sum_bytes(Bytes x) {
    return Words(_mm256_sad_epu8(__m256i(x), _mm256_setzero_si256()));
}

// A shuffle reads 16 entries, and gives zero for a negative index. Each part holds its difference
// from the part before, so the parts up to the right one add up to the entry.
struct ByteTable {
    Bytes parts[8];

    explicit ByteTable(const std::uint8_t* table) {
        Bytes before{};
        for (int i = 0; i < 8; ++i) {
            const auto part = Bytes(_mm256_broadcastsi128_si256(
                _mm_loadu_si128(reinterpret_cast<const __m128i*>(table) + i)));
            parts[i] = part ^ before;
            before = part;
        }
    }
    Bytes operator()(const std::uint8_t* indices) const {
        auto index = Bytes(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(indices)));
        Bytes found{};
        for (int i = 0; i < 8; ++i, index -= 16)
            found ^= Bytes(_mm256_shuffle_epi8(__m256i(parts[i]), __m256i(index)));
        return found;
    }
};

}  // namespace
}  // namespace usc::simd
