#pragma once

#include "usc/subspace/hypercube/scoring.hpp"

namespace usc::hypercube {

/// A column that may be added to a subspace, and the support that the subspace then has.
struct Extension {
    std::uint32_t column;
    Ticks support;
};
using Extensions = std::vector<Extension>;

inline bool stronger(const Extension& a, const Extension& b) {
    return a.support != b.support ? a.support > b.support : a.column < b.column;
}

inline size_t shared_prefix(const Columns& a, const Columns& b) {
    return static_cast<size_t>(std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first -
                               a.begin());
}

}  // namespace usc::hypercube
