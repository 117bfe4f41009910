#include "usc/data/scan.hpp"

#include <atomic>
#include <cstdint>
#include <cstring>

#include "usc/support/parallel.hpp"

namespace usc {

bool all_finite(const double* values, std::size_t count, Run& run) {
    constexpr std::uint64_t exponent = 0x7ffull << 52, exponent_one = 1ull << 52;
    std::atomic<bool> finite{true};
    parallel_blocks(run, count, 4 * block_size(1), [&](size_t begin, size_t end, size_t) {
        if (!finite) return;
        // Only an exponent of all ones carries into the sign. Compilers vectorise this form.
        std::uint64_t carries = 0;
#pragma GCC unroll 8
        for (size_t i = begin; i < end; ++i) {
            std::uint64_t bits;
            std::memcpy(&bits, values + i, sizeof bits);
            carries |= (bits & exponent) + exponent_one;
        }
        if (carries >> 63) finite = false;
    });
    return finite;
}

}  // namespace usc
