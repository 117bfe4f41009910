#pragma once

#include <utility>

#include "usc/data/objects.hpp"
#include "usc/mixture/table.hpp"

namespace usc::mixture {

Rows in_order_of_values(const Objects& objects, Rows rows);

/// The rows that have any weight, in the order of their values, and with equal objects as one of
/// their total weight. What is found on them depends neither on the order of the rows, nor on
/// whether copies were written out or given as weights.
std::pair<Rows, Vector> distinct_objects(const Objects& objects, const Rows& rows,
                                         const Vector& weights);

/// Each row as often as its weight says and at least once. Large weights are scaled down.
Rows with_copies(const Rows& rows, const Vector& weights);

}  // namespace usc::mixture
