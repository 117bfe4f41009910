#pragma once

#include "usc/subspace/mixture/estimation.hpp"

namespace usc::subspace {

/// A sample with a place for every object, so that valleys and widths can be measured in it.
struct Completion {
    Sample sample;
    /// The moments of the objects that were placed by each component.
    Mixture start;
};

/// Draws the values beyond limits, and chooses among the images on circles, from the posterior.
/// Beyond a column's last detection the data says nothing about the shape of the density, so values
/// there keep only their order, and are spread evenly: they can show neither a peak nor a valley.
Completion complete(const Sample& sample, const Table& table, const Scored& fit, Run& run);

}  // namespace usc::subspace
