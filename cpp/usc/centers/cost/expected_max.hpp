#pragma once

#include <algorithm>
#include <vector>

#include "usc/centers/problem/cloud.hpp"

namespace usc::centers {

/// Hazards of independent events add: none of them happens with probability exp(-sum). The cap
/// stands for certainty, and changes costs by a share of exp(-40) at most.
inline double hazard_of(double probability) {
    return probability < 1 ? std::min(40.0, -std::log1p(-probability)) : 40.0;
}
inline double probability_of(double hazard) { return -std::expm1(-hazard); }

/// Adds up the expected maximum from the far end.
struct FarthestPresent {
    double cost = 0;
    double reached = 0;   ///< The chance that some atom so far is present.
    double survival = 1;  ///< The chance that none is.

    /// Takes an atom with its chance of being present if none so far is. Returns its chance of
    /// being the farthest present.
    double add(double distance, double conditional) {
        const double chance = survival * conditional;
        cost += chance * distance;
        reached += chance;
        // Each form is the accurate one on its side.
        survival = reached < 0.5 ? 1 - reached : survival * (1 - conditional);
        return chance;
    }
};

/// The exact expectation, over all possible worlds, of the largest distance that is present.
///
/// It visits atoms from the far end and adds only positive terms, so it is as accurate for
/// probabilities of 1e-12 as of 1. It sorts no further than some atom is all but sure to appear.
class ExpectedMax {
  public:
    struct Term {
        double distance;
        size_t atom;
        double chance;       ///< That this atom is the farthest present.
        double conditional;  ///< That it is present, if no farther one is.
    };

    static constexpr double rounding = 1e-16;

    /// `tolerance` is the relative error that stopping early may cause.
    explicit ExpectedMax(const Cloud& cloud, double tolerance = rounding);

    /// The cost for these distances of the atoms, with all probabilities times `thinning`.
    /// Atoms no farther than `floor` are left out.
    double operator()(const Column& distances, double thinning = 1, double floor = 0);

    /// The cost of the objects of several clouds together, from the terms of each. It sorts them,
    /// and drops those that cannot matter.
    static FarthestPresent merge(std::vector<Term>& terms);

    /// The terms of the last call, farthest first.
    const std::vector<Term>& terms() const { return terms_; }
    size_t object_of(size_t atom) const { return owners_.empty() ? atom : owners_[atom]; }

  private:
    double sampled_cutoff(const Column& distances) const;

    const Cloud& cloud_;
    double tolerance_;
    std::vector<size_t> owners_;
    std::vector<double> passed_;  // For each object, the probability of its atoms visited so far.
    std::vector<Term> terms_;
    double last_cutoff_ = -1;  // Negative before the first call.
};

}  // namespace usc::centers
