#include "usc/mixture/standard_source.hpp"

#include <algorithm>
#include <cmath>

namespace usc::mixture {
namespace {

// Below these, a pdf's shape changes no likelihood by more than a few hundredths.
constexpr double least_asymmetry = 0.2, least_error = 0.05;

bool all_errors_equal(const Objects& objects) {
    if (objects.densities.factors && objects.densities.factor_stride != 0) return false;
    const size_t d = objects.dimensions();
    for (size_t i = 0; i < objects.size(); ++i) {
        for (size_t j = 0; j < d; ++j) {
            if (objects.std(i, j) != objects.std(0, j) && !std::isnan(objects.mean(i, j)))
                return false;
        }
    }
    return std::none_of(objects.std.row(0), objects.std.row(1),
                        [](double x) { return std::isnan(x); });
}

// Two Gaussians for each half of z: the moments of its parts below and above one standard deviation
// of a normal z, or half of a uniform one.
constexpr Shape::Piece normal_half[] = {{0.4599, 0.0797, 0.3413}, {1.5251, 0.1991, 0.1587}};
constexpr Shape::Piece uniform_half[] = {{0.25, 1.0 / 48, 0.25}, {0.75, 1.0 / 48, 0.25}};
// Their variances are multiplied by this, or their sum would ripple.
constexpr double smoothing = 2;

}  // namespace

void add_density_shape(const Objects& objects, size_t object, size_t column, double error,
                       std::vector<Shape>& shapes) {
    if (!(error > least_error) || objects.limit(object, column) || objects.counted()) return;
    const Densities& pdfs = objects.densities;
    const double unit = objects.std(object, column);
    const double below = pdfs.below(object, column) / unit,
                 above = pdfs.above(object, column) / unit;
    if (!pdfs.uniform[column] && std::abs(above - below) < least_asymmetry) return;
    Shape shape{column, error, 0, {}};
    for (const double side : {-below, above}) {
        for (const Shape::Piece& piece : pdfs.uniform[column] ? uniform_half : normal_half)
            shape.pieces[shape.count++] = {side * piece.mean,
                                           smoothing * side * side * piece.variance, piece.weight};
    }
    shape.standardize();
    shapes.push_back(shape);
}

void observe_count(const Objects& objects, size_t object, size_t column, const Counts::Link& link,
                   Pdf& pdf) {
    const Counts& given = objects.densities.counted;
    const Observation one = Observation::counted(column, given.counts(object, column),
                                                 given.exposure(object, column), link);
    Site site{NAN, 0};
    if (one.count < large_count)
        pdf.observations.push_back(one);
    else
        site = site_of_large_count(one, pdf.log_weights[0]);
    pdf.values[column] = site.value, pdf.variances[column] = site.variance;
}

StandardSource::StandardSource(const Objects& objects, std::vector<Scale> scales)
    : objects_(objects), scales_(std::move(scales)), gaussian_(objects.gaussian()) {
    for (size_t j = 0; j < scales_.size(); ++j) {
        if (scales_[j].circle.filled) filled_circles_.push_back(j);
    }
    if (!gaussian_ || objects.size() == 0 || !all_errors_equal(objects)) return;
    Pdf first;
    read_errors(0, first);
    shared_errors_ = error_covariance(*this, first, 0);
    shared_ = true;
}

void StandardSource::read(size_t object, Pdf& pdf) const {
    pdf.observations.clear(), pdf.images = 1;
    read_on_line(object, pdf);
    for (const size_t j : filled_circles_)
        add_images(pdf, j, scales_[j].step_across_cut(pdf.values[j]), true);
}

void StandardSource::read_on_line(size_t object, Pdf& pdf) const {
    const size_t d = columns();
    const double* mean = objects_.mean.row(object);
    double jacobian = 0;
    for (size_t j = 0; j < d; ++j) jacobian -= mean[j] == mean[j] ? scales_[j].log_unit : 0;
    pdf.errors = Errors::shared;
    pdf.log_weights.assign(1, jacobian);
    if (objects_.discrete() && objects_.atoms.count(object) > 1) return read_atoms(object, pdf);

    pdf.values.resize(d);
    for (size_t j = 0; j < d; ++j) pdf.values[j] = scales_[j].standard(mean[j]);
    if (objects_.discrete() || shared_) return;
    read_errors(object, pdf);
    if (gaussian_) return;
    std::vector<Shape> shapes;
    for (size_t j = 0; j < d; ++j) {
        const Scale& scale = scales_[j];
        const int side = objects_.limit(object, j);
        add_density_shape(objects_, object, j, objects_.std(object, j) / scale.unit, shapes);
        if (mean[j] != mean[j] || !(side || objects_.counted())) continue;
        // These have a probability, and not a density.
        pdf.log_weights[0] += scale.log_unit;
        if (objects_.counted()) {
            observe_count(objects_, object, j, scale.link(objects_.densities.counted.links[j]),
                          pdf);
        } else {
            const double error = scale.standard_error(objects_.measurement_error(object, j));
            pdf.observations.push_back(Observation::limit(
                j, side, scale.standard(objects_.densities.location(object, j)), error * error));
            pdf.values[j] = NAN;
        }
    }
    apply_shapes(pdf, shapes, most_pieces);
}

void StandardSource::read_atoms(size_t object, Pdf& pdf) const {
    const Atoms& atoms = objects_.atoms;
    const double jacobian = pdf.log_weights[0], mass = objects_.mass(object);
    const bool weighted = atoms.weights && mass > 0;
    const double equal = jacobian - std::log(static_cast<double>(atoms.count(object)));
    pdf.values.clear();
    pdf.log_weights.clear();
    for (size_t atom = atoms.begin(object); atom < atoms.end(object); ++atom) {
        if (weighted && atoms.weights[atom] == 0) continue;
        pdf.log_weights.push_back(weighted ? jacobian + std::log(atoms.weights[atom] / mass)
                                           : equal);
        for (size_t j = 0; j < columns(); ++j) {
            const Scale& scale = scales_[j];
            const double z = scale.standard(atoms.values(atom, j));
            // An object's atoms stay together, on one side of a cut.
            pdf.values.push_back(
                scale.circle.period == 0
                    ? z
                    : nearest_image(z, scale.standard(objects_.mean(object, j)), scale.period()));
        }
    }
}

void StandardSource::read_errors(size_t object, Pdf& pdf) const {
    const size_t d = columns();
    const double* std = objects_.std.row(object);
    const bool correlated = objects_.densities.factors && d > 1;
    pdf.errors = correlated ? Errors::correlated : Errors::independent;
    // The errors wait behind the fields until those are filled in.
    const size_t fields = error_fields(pdf.errors, d);
    pdf.variances.resize(fields + d);
    double *out = pdf.variances.data(), *errors = out + fields;
    for (size_t i = 0; i < d; ++i) {
        errors[i] = std[i] == std[i] ? scales_[i].standard_error(std[i]) : 0;
        for (size_t j = 0; correlated && j < i; ++j) {
            const double* factor = objects_.densities.factor(object);
            *out++ = errors[i] * errors[j] * dot(factor + i * d, factor + j * d, d);
        }
        *out++ = errors[i] * errors[i];
    }
    pdf.variances.resize(fields);
}

}  // namespace usc::mixture
