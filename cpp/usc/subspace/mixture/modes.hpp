#pragma once

#include "usc/data/objects.hpp"
#include "usc/subspace/mixture/constants.hpp"

namespace usc::subspace {

/// Adds the shape of an object's draws in one column, if they are clearly not Gaussian, or with
/// `modes_only` if they lie in separate places. `error` is their standard deviation in units of the
/// column's spread.
void add_shape_of_draws(const Objects& objects, size_t object, size_t column, double error,
                        bool modes_only, std::vector<Shape>& shapes);

}  // namespace usc::subspace
