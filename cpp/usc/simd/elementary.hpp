#pragma once

// Logarithms and exponentials of doubles, to a relative error of about 1e-15 and with the same bits
// on every back end. Include this from simd/kernels/ only.

#include "usc/simd/vectors.hpp"

namespace usc::simd {
namespace {

constexpr double ln2 = 0.6931471805599453;
constexpr std::uint64_t bits_of_one = 0x3ff0000000000000;

/// A product of positive numbers that neither overflows nor underflows, as long as it is reduced
/// after every few factors.
struct Product {
    Doubles mantissa = broadcast<Doubles>(1.0);
    Words exponent = {};  // Modulo 2^64.

    /// Brings the mantissa between the roots of 1/2 and 2.
    void reduce() {
        constexpr std::uint64_t bits_of_root_half = 0x3fe6a09e667f3bcd;
        const Words power = ((Words(mantissa) + (bits_of_one - bits_of_root_half)) >> 52) - 1023;
        mantissa = Doubles(Words(mantissa) - (power << 52));
        exponent += power;
    }

    Doubles log() {
        reduce();
        // log m = 2 artanh s
        const Doubles s = (mantissa - 1.0) / (mantissa + 1.0), t = s * s, u = t * t;
        const Doubles even = 2.0 + u * (2.0 / 5 + u * (2.0 / 9 + u * (2.0 / 13 + u * (2.0 / 17))));
        const Doubles odd =
            2.0 / 3 + u * (2.0 / 7 + u * (2.0 / 11 + u * (2.0 / 15 + u * (2.0 / 19))));
        // Only AVX-512 converts 64-bit integers, so they are laid into the mantissa of 1.5 * 2^52.
        const Doubles power = Doubles(exponent + 0x4338000000000000) - 0x1.8p52;
        return power * ln2 + s * (even + t * odd);
    }
};

/// For positive, normal x.
inline Doubles log(Doubles x) { return Product{x, Words{}}.log(); }

/// For x from -700 to 700.
inline Doubles exp(Doubles x) {
    const Doubles shifted = x * (1 / ln2) + 0x1.8p52;
    const Doubles r = x - (shifted - 0x1.8p52) * ln2, t = r * r, u = t * t;
    const Doubles low = (1.0 + r) + t * (1.0 / 2 + r * (1.0 / 6));
    const Doubles middle = (1.0 / 24 + r * (1.0 / 120)) + t * (1.0 / 720 + r * (1.0 / 5040));
    const Doubles high =
        (1.0 / 40320 + r * (1.0 / 362880)) + t * (1.0 / 3628800 + r * (1.0 / 39916800));
    return Doubles(Words(low + u * (middle + u * high)) + (Words(shifted) << 52));
}

}  // namespace
}  // namespace usc::simd
