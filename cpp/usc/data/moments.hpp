#pragma once

#include "usc/data/objects.hpp"
#include "usc/support/run.hpp"

namespace usc {

/// Writes each object's mean and standard deviation per column, over the atoms that have a value
/// there. The atoms of an object that is never present count equally.
void moments(const Atoms& atoms, size_t objects, double* mean, double* std, Run& run);

/// Writes each object's mean and standard deviation per column.
void moments(const Densities& densities, double* mean, double* std, Run& run);

}  // namespace usc
