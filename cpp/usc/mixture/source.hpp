#pragma once

#include <array>
#include <vector>

#include "usc/mixture/covariance.hpp"
#include "usc/mixture/observation.hpp"
#include "usc/simd/mixture.hpp"

namespace usc::mixture {

using simd::Errors;

constexpr size_t triangle(size_t size) { return size * (size + 1) / 2; }

/// How many numbers describe one row's errors.
constexpr size_t error_fields(Errors errors, size_t columns) {
    return errors == Errors::shared        ? 0
           : errors == Errors::independent ? columns
                                           : triangle(columns);
}

/// One object's pdf as a mixture of Gaussians, in the model's units. An atom is one without errors.
struct Pdf {
    Errors errors = Errors::shared;
    Vector values;       ///< A row for each Gaussian. NaN is a missing value.
    Vector variances;    ///< A row of `error_fields` for each.
    Vector log_weights;  ///< They include the Jacobian of the change of units.
    /// Limits and counts. Their columns are missing among the values.
    std::vector<Observation> observations = {};
    /// The Gaussians are so many times as many as the pdf has: after its own come their images
    /// across the cuts of circles.
    size_t images = 1;

    size_t size() const { return log_weights.size(); }
};

/// Objects as a mixture reads them.
class Source {
  public:
    virtual ~Source() = default;
    virtual size_t columns() const = 0;
    /// The covariance of `Errors::shared`; empty if such values are exact.
    virtual const Matrix& shared_errors() const = 0;
    /// Any thread may call it.
    virtual void read(size_t object, Pdf& pdf) const = 0;
};

/// The error covariance of one of a pdf's Gaussians; empty if it is exact.
Matrix error_covariance(const Source& source, const Pdf& pdf, size_t piece);

/// One column's pdf as a few Gaussians, in units of its own mean and standard deviation.
struct Shape {
    struct Piece {
        double mean, variance, weight;
    };
    size_t column = 0;
    /// How much is lost by taking it as one Gaussian; only the order matters.
    double importance = 0;
    size_t count = 0;
    std::array<Piece, 4> pieces;

    /// Shifts and scales the pieces to the mean 0 and the variance 1.
    void standardize();
};

/// Turns a pdf of one Gaussian, with errors of its own, into the product of its columns' shapes.
/// The most important go first, for as long as there are at most `limit` Gaussians. Columns whose
/// errors are correlated with others stay Gaussian, so the mean and covariance never change.
void apply_shapes(Pdf& pdf, std::vector<Shape>& shapes, size_t limit);

/// Adds each Gaussian's image one `step` away in a column, and if asked that on the other side.
/// Only the first four or five columns get any, since each multiplies the cost.
void add_images(Pdf& pdf, size_t column, double step, bool both_ways);

}  // namespace usc::mixture
