#pragma once

#include <algorithm>
#include <vector>

#include "usc/data/objects.hpp"
#include "usc/support/run.hpp"

namespace usc::subspace {

/// Takes a column from the user's unit and offset to those in which the model works.
struct ColumnScale {
    double offset = 0;
    double unit = 1;
    /// The variance that rounding hides: that of the lattice on which counts lie.
    float resolution = 0;
    /// The two most repeated values, such as zero and a limit, each with a variance for its share.
    struct Pile {
        float value = 0;
        float variance = 0;
    } piles[2];
    /// The variance that nearly all of the column's errors reach.
    float common_variance = 0;
    /// The factor on variances of about that size: below 1 if they exceed the scatter of the means.
    float discount = 1;
    /// The factor on a vague value's likelihood in any cluster: below 1 if members are sharp.
    float vague_odds = 1;
    /// The moments of a uniform distribution over nearly all of the column's values.
    float full_center = 0;
    float full_variance = 1;
    /// Whether the column only repeats another. It describes clusters, but does not find them.
    bool echo = false;

    /// A cluster as narrow as a tie would have an unbounded density, so none may be below this.
    float least_variance(float center) const {
        float least = resolution;
        for (const Pile& pile : piles)
            least =
                std::max(least, pile.variance - (center - pile.value) * (center - pile.value) / 16);
        return least;
    }

    float vague_variance() const { return std::max(0.02f, 16 * common_variance); }
};

std::vector<ColumnScale> measure_scales(const Objects& objects, const std::vector<size_t>& rows,
                                        Run& run);

}  // namespace usc::subspace
