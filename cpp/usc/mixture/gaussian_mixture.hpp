#pragma once

// Bovy, Hogg and Roweis, "Extreme deconvolution", in the user's units.

#include "usc/mixture/posterior.hpp"
#include "usc/mixture/search.hpp"
#include "usc/mixture/standard_source.hpp"

namespace usc::mixture {

/// A mixture in standard units, with the scales that lead there.
struct GaussianMixture {
    std::vector<Scale> scales;
    Mixture mixture;
    Family family;
    Constraints constraints;

    size_t columns() const { return scales.size(); }
};

struct GaussianOptions {
    std::optional<size_t> components;
    std::optional<Family> family;
    std::optional<size_t> starts;
    std::optional<double> shrinkage;  ///< From 0 to 1.
    Mixture init;                     ///< In the user's units; empty to search.
};

/// How many objects the search looks at.
size_t search_size(size_t columns, size_t components);

/// Each object's copies times its chance of being present, or 0 if it has no measured value.
Vector object_weights(const Objects& objects);

/// The E-step, with those weights.
Sums expectation(const GaussianMixture& model, const Objects& objects, Run& run);

struct Start {
    GaussianMixture model;
    std::map<size_t, double> bic;
};

/// Where EM on a whole population starts, from some of its objects. `weights` has an entry for each
/// of `rows`, and `total` is the weight of the population.
Start find_start(const Objects& objects, const Rows& rows, const Vector& weights, double total,
                 const GaussianOptions& options, Run& run);

struct GaussianFit {
    GaussianMixture model;
    double log_likelihood = 0;
    size_t steps = 0;
    bool converged = false;
};

/// Runs EM by passes that the caller makes.
GaussianFit refine(GaussianMixture start, const Pass& pass, const Stopping& stopping);

struct FitInMemory {
    GaussianFit fit;
    std::map<size_t, double> bic;
    Labels labels;
};

/// Starts on `rows` and refines on all objects. `weights` has an entry for each object.
FitInMemory fit_in_memory(const Objects& objects, const Rows& rows, const Vector& weights,
                          const GaussianOptions& options, const Stopping& stopping, Run& run);

/// The components in the user's units, with square covariances.
Mixture in_user_units(const GaussianMixture& model);

Labels label_objects(const GaussianMixture& model, const Objects& objects, Run& run);

Matrix memberships(const GaussianMixture& model, const Objects& objects, Run& run);

Denoised denoise(const GaussianMixture& model, const Objects& objects, Run& run);

Matrix draw_values(const GaussianMixture& model, size_t count, Run& run);

}  // namespace usc::mixture
