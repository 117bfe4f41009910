#pragma once

// What a mixture says about each object.

#include <cstdint>
#include <vector>

#include "usc/data/objects.hpp"
#include "usc/mixture/likelihood.hpp"

namespace usc::mixture {

struct Labels {
    std::vector<std::int64_t> labels;  ///< The likeliest component; -1 if nothing was measured.
    Vector degrees;                    ///< Its probability.
    Vector log_likelihoods;
};

Labels label_objects(const Source& source, size_t count, const Mixture& mixture, Run& run);

/// The probability of each component, a row for each object.
Matrix memberships(const Source& source, size_t count, const Mixture& mixture, Run& run);

/// The mean and covariance of the true value behind one of a pdf's Gaussians, if it is from this
/// component, under which the pdf's observations have these sites. The covariance is left empty
/// unless asked for.
Component true_value(const Source& source, const Pdf& pdf, size_t piece, const Component& component,
                     const Site* sites, bool with_covariance);

/// Calls `use(object, posterior)`, on any thread, with the moments of each object's true value.
/// They are diagonal where all the components and the errors are.
void denoise(const Source& source, size_t count, const Mixture& mixture, bool with_covariance,
             Run& run, const std::function<void(size_t, const Component&)>& use);

/// Whether every value is there and has no error.
bool is_exact(const Objects& objects);

/// Gaussians for objects' true values, in the form that users' errors have.
struct Denoised {
    Matrix mean, std;
    Vector correlations;  ///< A square for each object, or empty if they are not kept.

    Denoised(size_t count, size_t columns, bool correlated);
    void set(size_t object, const Component& posterior);
};

/// Draws true values, a row each. Degrees of freedom must be whole numbers.
Matrix draw_values(const Mixture& mixture, size_t count, Run& run);

}  // namespace usc::mixture
