#pragma once

// Refines a model that was found in a sample on all objects. It needs only sums over objects, so
// they may be in any number of places.

#include <vector>

#include "usc/subspace/mixture/model.hpp"

namespace usc::subspace {

/// How many passes over all objects follow a search in a sample.
constexpr int refinement_passes = 2;

/// The sums for one step. Those of disjoint sets of objects add up, element by element.
std::vector<double> refinement_sums(const Model& model, const Objects& objects, Run& run);

/// Takes the step. Columns and links stay as they are.
void refine(Model& model, const std::vector<double>& sums);

}  // namespace usc::subspace
