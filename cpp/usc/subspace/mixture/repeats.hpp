#pragma once

#include <vector>

#include "usc/data/objects.hpp"

namespace usc::subspace {

/// The sorted rows, less those that only repeat another, as joins and resampling leave them. Each
/// set of copies would be a perfect little cluster. All are kept if the values are so coarse that
/// rows agree by chance, and so is a row that is repeated far more often than the others.
std::vector<size_t> without_repeats(const Objects& objects, std::vector<size_t> rows);

}  // namespace usc::subspace
