#pragma once

#include <vector>

#include "usc/subspace/mixture/profile.hpp"

namespace usc::subspace {

/// Parts of the mixture that form one body, such as the slices of a slanted or skewed cluster.
struct Group {
    std::vector<size_t> parts;
    Rows rows;
    /// Of all its rows together. Its columns are the relevant ones: those that a user is told.
    Profile profile;

    Group() = default;
    Group(std::vector<size_t> own_parts, Rows own_rows, const Cells& cells);
};

Group united(const Group& a, const Group& b, const Cells& cells);

/// The width of two sets' values taken together, when the second makes up `share` of them.
inline double pooled_width(const ColumnFit& a, const ColumnFit& b, double share) {
    const double distance = a.center - b.center;
    return (1 - share) * a.width + share * b.width + share * (1 - share) * distance * distance;
}

}  // namespace usc::subspace
