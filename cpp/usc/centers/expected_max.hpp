#pragma once

#include <algorithm>
#include <vector>

#include "usc/centers/cloud.hpp"

namespace usc::centers {

/// Hazards of independent events add: none of them happens with probability exp(-sum). The cap
/// stands for certainty, and changes costs by a share of exp(-40) at most.
inline double hazard_of(double probability) {
    return probability < 1 ? std::min(40.0, -std::log1p(-probability)) : 40.0;
}
inline double probability_of(double hazard) { return -std::expm1(-hazard); }

/// The exact expectation, over all possible worlds, of the largest distance that is present.
///
/// It visits atoms from the far end and adds only positive terms, so it is as accurate for
/// probabilities of 1e-12 as of 1. It sorts no further than some atom is all but sure to appear.
class ExpectedMax {
  public:
    struct Term {
        double distance;
        size_t atom;
        double chance;  ///< That this atom is the farthest present.
    };

    /// `tolerance` is the relative error that stopping early may cause.
    explicit ExpectedMax(const Cloud& cloud, double tolerance = 1e-16);

    /// The cost for these distances of the atoms, with all probabilities times `thinning`.
    double operator()(const Column& distances, double thinning = 1);

    /// The terms of the last call, farthest first.
    const std::vector<Term>& terms() const { return terms_; }
    size_t object_of(size_t atom) const { return owners_.empty() ? atom : owners_[atom]; }

  private:
    const Cloud& cloud_;
    double tolerance_;
    std::vector<size_t> owners_;
    std::vector<double> passed_;  // For each object, the probability of its atoms visited so far.
    std::vector<Term> terms_;
    double last_cutoff_ = 0;
};

}  // namespace usc::centers
