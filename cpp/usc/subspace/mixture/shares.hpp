#pragma once

#include "usc/subspace/mixture/estimation.hpp"

namespace usc::subspace {

/// A mixture's responsibilities on a sample, without the smallest.
struct Shares {
    struct Members {
        Rows places;
        Vector degrees;
        Vector weights;  ///< The degrees times the objects' weights.
        double count = 0;
    };
    /// Two components that share objects.
    struct Overlap {
        size_t first, second;
        double common;   ///< The weighted sum of the products of their responsibilities.
        double entropy;  ///< What uniting them would take from the entropy of the assignments.
    };

    Shares(const Sample& sample, const Table& table, const Mixture& mixture, Run& run);

    std::vector<Members> members;
    std::vector<Overlap> overlaps;
    /// Each object's likeliest component.
    std::vector<std::int64_t> labels;
    /// For each component, what the log-likelihood would lose without it, before any refitting.
    Vector losses;
};

}  // namespace usc::subspace
