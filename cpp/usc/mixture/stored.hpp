#pragma once

// The stored form of a Gaussian mixture. The quoted names and their meanings are part of the file
// format (docs/saving.md), so changing one takes a new format version.

#include "usc/mixture/gaussian_mixture.hpp"
#include "usc/support/fields.hpp"

namespace usc::mixture {

constexpr auto fields(Of<Circle>) {
    return all_fields(field("period", &Circle::period), field("cut", &Circle::cut),
                      field("filled", &Circle::filled));
}

constexpr auto fields(Of<Scale>) {
    return all_fields(field("center", &Scale::center), field("unit", &Scale::unit),
                      field("log_unit", &Scale::log_unit), field("step", &Scale::step),
                      field("largest_tie", &Scale::largest_tie),
                      field("common_variance", &Scale::common_variance),
                      field("circle", &Scale::circle));
}

constexpr auto fields(Of<Component>) {
    return all_fields(field("weight", &Component::weight), field("mean", &Component::mean),
                      field("covariance", &Component::covariance),
                      field("freedom", &Component::freedom));
}

constexpr auto fields(Of<Family>) {
    return all_fields(field("diagonal", &Family::diagonal), field("tied", &Family::tied));
}

constexpr auto fields(Of<Constraints>) {
    return all_fields(field("tied", &Constraints::tied), field("prior", &Constraints::prior),
                      field("floor", &Constraints::floor));
}

constexpr auto fields(Of<GaussianMixture>) {
    return all_fields(field("scales", &GaussianMixture::scales),
                      field("components", &GaussianMixture::mixture),
                      field("family", &GaussianMixture::family),
                      field("constraints", &GaussianMixture::constraints));
}

// Sums only travel between processes, and are in no file.
constexpr auto fields(Of<ComponentSums>) {
    using S = ComponentSums;
    return all_fields(field("count", &S::count), field("robust", &S::robust),
                      field("exact_count", &S::exact_count), field("first", &S::first),
                      field("second", &S::second), field("pull", &S::pull),
                      field("outer", &S::outer), field("precision", &S::precision),
                      field("squared_precision", &S::squared_precision));
}

constexpr auto fields(Of<Sums>) {
    return all_fields(field("log_likelihood", &Sums::log_likelihood),
                      field("entropy", &Sums::entropy), field("components", &Sums::components));
}

/// Throws `std::invalid_argument`, with the problem, unless the condition holds.
void expect(bool condition, const char* problem);

bool all_finite(const Vector& values);

/// Whether a square or diagonal matrix of this size is positive definite, but for rounding.
bool is_covariance(const Matrix& matrix, size_t size);

/// Each throws `std::invalid_argument` for what no fit gives, and so no method is ready for.
void validate(const Scale& scale);
void validate(const Mixture& mixture, size_t size);
void validate(const GaussianMixture& model);

}  // namespace usc::mixture
