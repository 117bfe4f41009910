#pragma once

#include "usc/subspace/mixture/shares.hpp"

namespace usc::subspace {

/// Some components, as their objects are observed. The weight of `moments` is their count.
struct Group {
    Group(const Sample& sample, const Scored& fit, const Shares& shares, size_t c);

    /// Takes in the components of another, which is left without any.
    void absorb(Group& other);
    double count() const { return moments.weight; }
    /// The sum of `log_widths`.
    double breadth() const;

    Rows components;
    Component moments;
    /// For each column, the mean over the objects of their components' log standard deviations.
    Vector log_widths;
    /// The variance among the components' centers.
    Vector between;
    /// The share of the objects that have each column.
    Vector coverage;
};

/// How much narrower one group is than another, in the columns where it is several times so.
double sharpness(const Group& narrow, const Group& broad);

/// Whether one component is at the very center of another, as far as that is known. A population
/// whose members differ in scale has a cusp there.
bool could_be_cusp(const Component& narrow, const Component& broad, double broad_count);

/// Whether a lighter group lies inside another, off its center, and is several times narrower in
/// every column.
bool is_peak_in(const Group& narrow, const Group& broad);

inline bool is_compact_in(const Group& narrow, const Group& broad) {
    return sharpness(narrow, broad) > compact_sharpness || is_peak_in(narrow, broad);
}

/// Whether one component is nowhere much broader than another.
bool fits_inside(const Component& narrow, const Component& broad);

/// Whether the objects of one component would pass as objects of another.
bool lies_within(const Component& inner, const Component& outer);

/// Whether two groups are at one place in columns that set both far apart from the data as a whole,
/// and apart in no such column. Whatever else parts them is then a matter of that cluster's shape.
bool share_a_subspace(const Group& a, const Group& b);

}  // namespace usc::subspace
