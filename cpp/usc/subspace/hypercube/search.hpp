#pragma once

#include <optional>

#include "usc/subspace/hypercube/leads.hpp"

namespace usc::hypercube {

/// A medoid's best subspace within one lead.
struct Finding {
    Rank rank = 0;
    Ticks support = 0;
    Columns dimensions;
    Members members;
};

struct SearchResult {
    std::optional<Finding> finding;
    bool exhaustive = true;  ///< False if the search stopped at the work limit.
    size_t subspaces = 0;    ///< How many it measured.
};

/// Finds the best subspace whose rank is at least `floor`. Of equals it takes the one whose sorted
/// columns come first. `budget` is how many subspaces it may measure.
SearchResult search(const Problem& problem, const Lead& lead, Rank floor, size_t budget);

}  // namespace usc::hypercube
