#pragma once

#include "usc/subspace/mixture/constants.hpp"

namespace usc::subspace {

/// How a table that is too wide for covariance matrices is narrowed. Some columns are kept. The
/// others are mean + loadings * scores + independent noise, and only their scores are clustered
/// (the mixture of common factor analysers of Baek, McLachlan and Flack).
struct Factors {
    Rows kept;
    Rows others;
    // For each of the others.
    Vector mean, noise;
    Matrix loadings;
    /// The factorised precision of the scores of a complete, exact row, and their error variances.
    Matrix exact_covariance;
    double exact_log_determinant = 0;
    /// The variance that every component adds to each score; see `bend_share`.
    Vector ridges;

    bool narrows() const { return !others.empty(); }
    size_t size() const { return kept.size() + loadings.columns; }

    /// Turns a pdf with one Gaussian and independent errors into that of the kept columns and the
    /// scores. Its weight takes in the density of what the scores leave.
    void narrow(Pdf& pdf) const;
    /// Puts sites in the places of the others' limits and counts, and renumbers the kept ones'.
    void replace_observations(Pdf& pdf) const;
    /// The others' expected values, given the scores.
    double expected(size_t other, const double* scores) const {
        return mean[other] + dot(loadings.row(other), scores, loadings.columns);
    }
};

/// `values` has NaN for whatever is missing or vague.
Factors find_factors(const Matrix& values, size_t most_kept, Run& run);

}  // namespace usc::subspace
