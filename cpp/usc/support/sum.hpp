#pragma once

#include <numeric>
#include <vector>

#include "usc/support/parallel.hpp"

namespace usc {

/// The sum of `term(i)` below `count`, in blocks, so that it does not depend on the thread count.
template <class Term>
double parallel_sum(Run& run, std::size_t count, std::size_t block, Term term) {
    std::vector<double> sums(divide_up(count, block));
    parallel_blocks(run, count, block, [&](std::size_t begin, std::size_t end, std::size_t) {
        double sum = 0;
        for (std::size_t i = begin; i < end; ++i) sum += term(i);
        sums[begin / block] = sum;
    });
    return std::accumulate(sums.begin(), sums.end(), 0.0);
}

}  // namespace usc
