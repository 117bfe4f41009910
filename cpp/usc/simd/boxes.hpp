#pragma once

#include <cstddef>
#include <cstdint>

namespace usc::simd {

struct BoxKernels {
    /// For each of `count` bitsets (a multiple of 8), counts the bits that it has in common with
    /// `set`. Word w of bitset j is `bitsets[w * count + j]`.
    void (*count_common)(const std::uint64_t* set, std::size_t words, const std::uint64_t* bitsets,
                         std::size_t count, std::uint64_t* common);
};

}  // namespace usc::simd
