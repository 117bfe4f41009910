#pragma once

#include "usc/mixture/sums.hpp"

namespace usc::mixture {

/// The step of Bovy, Hogg and Roweis for one component: the mean and covariance that its objects'
/// true values are expected to have. Its weight is their count.
Component expected_moments(const Component& component, const ComponentSums& sums);

/// A component with its objects' usual errors added.
Component as_observed(Component component, const ComponentSums& sums);

/// Lengthens a step of EM to about that of Fisher scoring. EM crawls where a covariance lies far
/// below the errors, since each object then holds only a small part of the information that its
/// true value would. The fixed points stay the same.
class Scoring {
  public:
    /// `prior` counts as so many exact objects. The gain is limited to `most_gain`.
    Scoring(const Matrix& covariance, const ComponentSums& sums, double prior, double most_gain);

    Vector mean(const Vector& from, Vector to) const;
    Matrix covariance(const Matrix& from, Matrix to) const;

  private:
    /// The complete information over the observed one; empty if they are the same.
    Matrix gain_;
    /// For each column, (mean P)^2 / mean P^2: below 1 where a few precise objects decide.
    Vector evenness_;
};

/// No accelerated step may cut a covariance to below this share in any direction.
constexpr double least_kept = 0.1;

/// What the covariances must obey. They are diagonal if those of the start are.
struct Constraints {
    bool tied = false;
    /// Each component has so many more objects, whose covariance T is common to all and is fitted
    /// too. If they are tied, T is diagonal.
    double prior = 0;
    /// A diagonal matrix that no covariance may fall below.
    Matrix floor;
};

/// What the prior takes from the log-likelihood: its weight times the sum of KL(T, covariance).
double penalty(const Mixture& mixture, const Constraints& constraints);

/// The M-step. It never lowers the log-likelihood less the penalty, unless `most_gain` is above 1.
Mixture maximize(const Mixture& mixture, const Sums& sums, const Constraints& constraints,
                 double most_gain = 1);

}  // namespace usc::mixture
