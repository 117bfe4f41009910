#pragma once

// The vector types and operations that kernels are written in. Include this from simd/kernels/
// only.
//
// Everything in a kernel's source must have internal linkage, and it must call no inline function
// or template from elsewhere (std::min, std::vector): the linker keeps one copy of those, which may
// be the AVX-512 one. The types are the GCC and Clang vector extensions, so arithmetic,
// comparisons, `mask ? a : b` and indexing need no wrapper.

#include <cstddef>
#include <cstdint>

#include "usc/simd/dispatch.hpp"

#include USC_PRIMITIVES

namespace usc::simd {
namespace {

using std::size_t;

constexpr Backend this_backend = Backend::USC_BACKEND;
constexpr size_t float_lanes = sizeof(Floats) / sizeof(float);
constexpr size_t double_lanes = sizeof(Doubles) / sizeof(double);
constexpr size_t word_lanes = sizeof(Words) / sizeof(std::uint64_t);

using Ints = std::int32_t __attribute__((vector_size(sizeof(Floats))));

template <class Vector>
inline Vector load(const void* from) {
    Vector vector;
    __builtin_memcpy(&vector, from, sizeof vector);
    return vector;
}

template <class Vector>
inline void store(void* to, Vector vector) {
    __builtin_memcpy(to, &vector, sizeof vector);
}

template <class Vector, class Scalar>
inline Vector broadcast(Scalar value) {
    return value - Vector{};
}

/// `b` where either is NaN.
template <class T>
inline T min(T a, T b) {
    return a < b ? a : b;
}

/// `b` where either is NaN.
template <class T>
inline T max(T a, T b) {
    return a > b ? a : b;
}

inline Floats abs(Floats x) { return Floats(Ints(x) & 0x7fffffff); }
inline Doubles abs(Doubles x) { return Doubles(Words(x) & 0x7fffffffffffffff); }

}  // namespace
}  // namespace usc::simd
