#pragma once

#include "usc/subspace/mixture/model.hpp"

namespace usc::subspace {

/// A cluster's true values in the user's units, in the cluster's columns.
struct Description {
    Vector center, center_error;
    Vector spread, spread_error;
    Matrix correlation;  ///< Empty if there are too many columns to fit it.
    /// The expected number of members among the objects, and its standard error.
    double size = 0, size_error = 0;
};

/// One Gaussian, deconvolved from the objects by their degrees. Its errors allow for doubtful
/// members.
std::vector<Description> describe(const Model& model, const Objects& objects,
                                  const Assignment& assignment, Run& run);

}  // namespace usc::subspace
