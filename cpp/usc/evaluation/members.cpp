#include "usc/evaluation/members.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "usc/support/parallel.hpp"

namespace usc::evaluation {

std::vector<size_t> sort_rows_by_label(const std::int64_t* labels, size_t n, std::int64_t* rows,
                                       Run& run) {
    // A block for each thread, since each has a count for every label. Slot 0 is for no label.
    const size_t block = std::max(block_size(1), divide_up(n, run.threads()));
    const auto slot_of = [labels](size_t i) { return static_cast<size_t>(labels[i]) + 1; };
    std::vector<std::vector<size_t>> counts(divide_up(n, block));
    parallel_blocks(run, n, block, [&](size_t begin, size_t end, size_t) {
        std::vector<size_t> own;
        for (size_t i = begin; i < end; ++i) {
            const size_t slot = slot_of(i);
            if (slot > n + 1) throw std::invalid_argument("expected small labels");
            if (slot >= own.size()) own.resize(slot + 1);
            ++own[slot];
        }
        counts[begin / block] = std::move(own);
    });
    size_t slots = 1, total = 0;
    for (const auto& own : counts) slots = std::max(slots, own.size());
    std::vector<size_t> offsets{0};
    for (size_t slot = 1; slot < slots; ++slot) {
        for (auto& own : counts) {
            if (slot < own.size()) total += std::exchange(own[slot], total);
        }
        offsets.push_back(total);
    }
    parallel_blocks(run, n, block, [&](size_t begin, size_t end, size_t) {
        std::vector<size_t> next = counts[begin / block];
        for (size_t i = begin; i < end; ++i) {
            if (labels[i] >= 0) rows[next[slot_of(i)]++] = static_cast<std::int64_t>(i);
        }
    });
    return offsets;
}

}  // namespace usc::evaluation
