// The kernel of subspace_clustering's boxes. An item is one word of one bitset.

#include "usc/simd/boxes.hpp"

#include "limits.hpp"
#include "usc/support/aligned.hpp"

namespace {

using namespace usc;

void count_common(const micro::Trial<simd::BoxKernels>& trial) {
    constexpr size_t words = 32, count = 64;
    const AlignedVector<std::uint64_t> set(words, 0x5555), bitsets(words * count, 0x3333);
    AlignedVector<std::uint64_t> common(count);
    trial.repeat(words * count, {8, 1, 0, 2, 1}, [&] {
        trial.kernels.count_common(set.data(), words, bitsets.data(), count, common.data());
    });
}

[[maybe_unused]] const bool registered = [] {
    micro::add("boxes/count_common", count_common);
    return true;
}();

}  // namespace
