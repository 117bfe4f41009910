#pragma once

#include <map>
#include <optional>

#include "usc/mixture/starts.hpp"

namespace usc::mixture {

/// The form of the covariances.
struct Family {
    bool diagonal = false;
    bool tied = false;

    double parameters(size_t k, size_t d) const;
    /// Gives a mixture's covariances this form.
    void impose(Mixture& mixture) const;
};

/// Without a given number, no more components are tried.
constexpr size_t most_by_bic = 200;

struct SearchOptions {
    std::optional<size_t> components;  ///< By BIC if not given.
    std::vector<Family> families;      ///< BIC chooses among them.
    std::optional<size_t> starts;
    /// The share of the common covariance in that of a component of average size, below 1.
    std::optional<double> shrinkage;
    Matrix floor;
};

/// The weight of the prior for k components and a total weight of objects. Without a given
/// shrinkage it is the least that keeps a component from collapsing on d + 1 objects.
double prior_weight(std::optional<double> shrinkage, size_t k, size_t d, double total);

struct Found {
    Mixture mixture;
    Family family;
    /// The lowest BIC that the sample had with each number of components that was tried.
    std::map<size_t, double> bic;
};

/// Searches for the best mixture of all a source's objects by starts, splits and merges. It leaves
/// the last digits to a further run of EM.
Found search(const Source& source, const Vector& weights, const SearchOptions& options, Run& run);

}  // namespace usc::mixture
