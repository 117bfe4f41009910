#include "usc/support/buffer.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace usc {

void prefer_huge_pages([[maybe_unused]] void* block, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
    constexpr std::size_t huge_page = 2 << 20;
    if (bytes >= 2 * huge_page && std::align(huge_page, huge_page, block, bytes)) {
        madvise(block, bytes - bytes % huge_page, MADV_HUGEPAGE);
    }
#endif
}

}  // namespace usc
