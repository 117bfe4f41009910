#pragma once

#include <vector>

#include "usc/mixture/mixture.hpp"
#include "usc/mixture/table.hpp"

namespace usc::mixture {

/// A component's sufficient statistics. With r an object's weight times its responsibility and u
/// its robust weight, each is a sum over objects. Those that no object adds to are empty.
struct ComponentSums {
    double count = 0;   ///< r
    double robust = 0;  ///< r u

    // Exact objects, at a distance e from the mean.
    double exact_count = 0;  ///< r
    Vector first;            ///< r u e
    Matrix second;           ///< r u e e'

    // The others, with P the inverse of their total covariance and a = P e.
    Vector pull;               ///< r u a
    Matrix outer;              ///< r u a a'
    Matrix precision;          ///< r P
    Vector squared_precision;  ///< r P_jj^2

    ComponentSums& operator+=(const ComponentSums& other);
};

/// All that a step of EM needs to know of the objects. It adds up over threads and partitions.
struct Sums {
    double log_likelihood = 0;
    double entropy = 0;  ///< Of the responsibilities.
    std::vector<ComponentSums> components;

    Sums& operator+=(const Sums& other);
};

/// The E-step. Responsibilities up to `negligible` are left out of the components' sums. By default
/// that moves no moment by more than about 1e-10.
Sums expectation(const Table& table, const Mixture& mixture, Run& run, double negligible = 1e-12);

}  // namespace usc::mixture
