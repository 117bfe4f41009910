#pragma once

#include <optional>

#include "usc/subspace/mixture/reader.hpp"

namespace usc::subspace {

/// What components are shrunk towards: their pooled moments.
struct Pool {
    Vector mean;
    Vector variances;
    Matrix correlation;  ///< Itself shrunk towards a few factors.
    Matrix whitener;     ///< Of the correlation.
    double cost = 0;

    /// The weights of `moments` are counts.
    explicit Pool(const Mixture& moments);
};

struct Estimate {
    Mixture mixture;
    /// The Occam factor of the parameters, in nats.
    double cost = 0;
};

/// Components from their objects' moments, whose weights are counts out of `total`. By empirical
/// Bayes, each one's variances and correlations are pulled towards the pool's as far as their
/// differences from those could be chance.
Estimate shrink(Mixture moments, const Pool& pool, const Space& space, double total);

/// The counts and moments of the true values behind a mixture's sums, with the columns' ridges.
Mixture moments_of(const Mixture& mixture, const Sums& sums, const Space& space);

struct Scored {
    Mixture mixture;
    Sums sums;
    double cost = 0;
    /// The log-likelihood, less the cost, less a share of the entropy of the assignments.
    double score = -HUGE_VAL;

    size_t size() const { return mixture.size(); }
    /// The weight of all objects.
    double total() const;
    Pool pool() const;
};

struct Fitting {
    size_t most_steps = 30;
    double entropy_weight = entropy_share;
    double fewest = fewest_members / 2;  ///< A component with a lower count dies; none at 0.
    /// EM is given up once it cannot reach this score at its present pace.
    double goal = -HUGE_VAL;
    double tolerance = em_tolerance;
    /// For components among others that the table holds: the pool, and the weight of all objects.
    const Pool* pool = nullptr;
    double total = 0;
};

/// EM from components whose weights are shares. It returns the best mixture that it passed.
Scored fit(const Table& table, Mixture start, const Space& space, const Fitting& fitting, Run& run);

/// The moments of some points, each pulled towards them as far as its errors allow. Its weight is
/// their count.
Component moments_of(const Sample& sample, const Rows& places, const Vector& weights,
                     bool diagonal);

}  // namespace usc::subspace
