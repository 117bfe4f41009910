#pragma once

#include "usc/support/parallel.hpp"

namespace usc {

/// Calls `body(item)` for each of `count` independent items of about `cost` arithmetic steps each.
template <class Body>
void parallel_items(Run& run, std::size_t count, std::size_t cost, Body&& body) {
    parallel_blocks(run, count, block_size(cost),
                    [&](std::size_t first, std::size_t last, std::size_t) {
                        for (std::size_t item = first; item < last; ++item) body(item);
                    });
}

}  // namespace usc
