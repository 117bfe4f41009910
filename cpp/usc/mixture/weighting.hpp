#pragma once

// What copies of a row count for, whether they are written out or given as weights. Copies are no
// independent evidence, and each set of them would be a perfect little cluster.

#include <algorithm>
#include <cmath>

#include "usc/data/objects.hpp"
#include "usc/mixture/table.hpp"

namespace usc::mixture {

struct Weighting {
    /// The copies that count as one object, and the most that a row counts with.
    double unit = 1, most = HUGE_VAL;

    double of(const Objects& objects, size_t row) const {
        return objects.mass(row) * std::min(objects.copies_of(row), most) / unit;
    }
};

struct WeightedRows {
    Rows rows;
    Vector weights;
    /// Gives any other row a weight on the same scale.
    Weighting weighting;
};

/// The rows in the order of their values, with weights that add up to Kish's effective sample size.
/// Copies do count in full, as rows of their own, where values are so coarse that rows agree by
/// chance, and where one row is repeated far more often than the others. There are at most about
/// `most_rows` of those.
WeightedRows weigh(const Objects& objects, Rows rows, size_t most_rows);

}  // namespace usc::mixture
