#pragma once

#include <vector>

#include "usc/data/objects.hpp"

namespace usc::centers {

/// Objects that each count as some number of copies. Sums are linear in the probabilities, so the
/// weights become part of those.
class WeightedObjects {
  public:
    /// `weights` is null, or has a finite value >= 0 for each object.
    WeightedObjects(const Objects& all, const double* weights);
    WeightedObjects(const WeightedObjects&) = delete;

    const Objects& objects() const { return objects_; }
    /// What a cost of these objects is to be multiplied by: a power of two that keeps their masses
    /// at 1 or less.
    double scale() const { return scale_; }

  private:
    Objects objects_;
    std::vector<double> presence_, atom_weights_;
    double scale_ = 1;
};

}  // namespace usc::centers
