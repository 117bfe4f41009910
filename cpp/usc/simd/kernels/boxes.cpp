#include "usc/simd/boxes.hpp"

#include "usc/simd/vectors.hpp"

namespace usc::simd {
namespace {

void count_common(const std::uint64_t* set, size_t words, const std::uint64_t* bitsets,
                  size_t count, std::uint64_t* common) {
    for (size_t j = 0; j < count; j += word_lanes) {
        Words total{};
        for (size_t w = 0; w < words; ++w)
            total += popcount(load<Words>(bitsets + w * count + j) & set[w]);
        store(common + j, total);
    }
}

}  // namespace

template <>
const BoxKernels& compiled_kernels<BoxKernels, this_backend>() {
    static constexpr BoxKernels table{count_common};
    return table;
}

}  // namespace usc::simd
