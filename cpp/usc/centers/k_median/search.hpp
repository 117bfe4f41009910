#pragma once

#include "usc/centers/problem/sites.hpp"

namespace usc::centers {

/// k-median, or k-means if distances are squared. Every client of the cloud must be an object.
struct SumProblem {
    const Cloud& cloud;
    /// Null if centers may be anywhere.
    const Sites* candidates;
    size_t k;
    unsigned squarings;

    Shape shape() const { return {squarings}; }
};

/// The best of `starts` descents. With 0 it spends more where that is cheap. There must be more
/// candidates than k.
Choice search_sums(const SumProblem& problem, size_t starts, Run& run);

}  // namespace usc::centers
