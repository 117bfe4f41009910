#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>

#include "usc/support/aligned.hpp"
#include "usc/support/run.hpp"

namespace usc {

/// How many threads a request for `requested` gets; 0 asks for OpenMP's default.
std::size_t usable_threads(std::size_t requested);

bool built_with_openmp();

/// Calls `body(task, worker)` for each task below `tasks`, with a checkpoint before each.
///
/// `worker` is below `run.threads()` and picks scratch space. Which worker gets which task depends
/// on timing, so results must not: write per task, and merge in task order. The first exception is
/// rethrown here. A single task, or a call from inside another, runs on the current thread as
/// worker 0.
void parallel_for(Run& run, std::size_t tasks,
                  const std::function<void(std::size_t task, std::size_t worker)>& body);

/// Calls `body(begin, end, worker)` on consecutive blocks of `block` items out of `count`.
template <class Body>
void parallel_blocks(Run& run, std::size_t count, std::size_t block, Body&& body) {
    parallel_for(run, divide_up(count, block), [&](std::size_t task, std::size_t worker) {
        body(task * block, std::min(count, (task + 1) * block), worker);
    });
}

/// A block size that is worth a thread, for items of about `cost` arithmetic steps each. It does
/// not depend on the thread count, so sums over such blocks do not either.
constexpr std::size_t block_size(std::size_t cost) {
    return std::max<std::size_t>(1, 65536 / std::max<std::size_t>(1, cost));
}

}  // namespace usc
