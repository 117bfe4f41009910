#include "usc/subspace/mixture/reader.hpp"

#include <algorithm>
#include <cmath>

#include "usc/mixture/standard_source.hpp"
#include "usc/subspace/mixture/modes.hpp"
#include "usc/support/parallel_items.hpp"

namespace usc::subspace {
namespace {

double excess_variance(const Column& column, double error) {
    // The factor keeps rounding from giving equal errors an excess.
    return error * error > column.absorbed * (1 + 1e-9)
               ? (error * error - column.absorbed) * column.error_factor
               : 0;
}

Matrix correlation_of_draws(const Objects& objects, size_t object) {
    const size_t d = objects.dimensions();
    const Atoms& atoms = objects.atoms;
    Matrix correlation(d, d);
    Vector z(d);
    for (size_t atom = atoms.begin(object); atom < atoms.end(object); ++atom) {
        for (size_t j = 0; j < d; ++j) {
            z[j] = (atoms.values(atom, j) - objects.mean(object, j)) / objects.std(object, j);
            if (!(std::abs(z[j]) < 1e6)) z[j] = 0;
        }
        add_outer(correlation, z,
                  objects.mass(object) > 0 ? atoms.weight(object, atom) / objects.mass(object) : 0);
    }
    // One that is within the reach of chance would only keep the columns' shapes from counting.
    const auto count = static_cast<double>(atoms.count(object));
    const double squares =
        dot(correlation.values.data(), correlation.values.data(), d * d) - static_cast<double>(d);
    return squares * count > 2.0 * static_cast<double>(d * d) + 20 ? correlation : Matrix{};
}

}  // namespace

Vector Space::absorbed(const Vector& mean) const {
    Vector variances(size());
    for (size_t j = 0; j < size(); ++j) {
        const Column* column = column_of(j);
        if (!column) {
            variances[j] = diagonal(factors.exact_covariance, j - factors.kept.size());
        } else if (column->absorbed > 0) {
            const double slope =
                column->warp.slope(column->warp.inverse(mean[j]), std::sqrt(column->absorbed));
            variances[j] = column->absorbed * column->error_factor * slope * slope;
        }
        variances[j] += ridge(j);
    }
    return variances;
}

Cell read_cell(const Objects& objects, size_t object, size_t j, const Column& column) {
    const double z = column.scale.standard(objects.mean(object, j));
    const double error =
        objects.precise() ? 0 : column.scale.standard_error(objects.std(object, j));
    return {z, excess_variance(column, error)};
}

Reader::Reader(const Objects& objects, const Space& space, bool dequantize)
    : objects_(objects), space_(space), dequantize_(dequantize), gaussian_(objects.gaussian()) {
    for (size_t j = 0; j < space.columns.size(); ++j) {
        if (space.columns[j].scale.circle.filled) filled_circles_.push_back(j);
    }
}

void Reader::read(size_t object, size_t key, Pdf& pdf) const {
    const size_t d = space_.columns.size();
    const double *mean = objects_.mean.row(object), *std = objects_.std.row(object);
    const bool precise = objects_.precise();
    pdf.values.resize(d);
    pdf.variances.assign(precise ? 0 : d, 0.0);
    pdf.errors = Errors::shared;
    pdf.observations.clear(), pdf.images = 1;
    pdf.log_weights.assign(1, 0.0);
    Random random(0, key);
    double log_jacobian = 0, jacobian = 1;
    for (size_t j = 0; j < d; ++j) {
        const Column& column = space_.columns[j];
        double z = pdf.values[j] = column.scale.standard(mean[j]);
        if (z != z) continue;
        if (!gaussian_ && !precise &&
            (objects_.limit(object, j) || (column.counted && objects_.counted()))) {
            observe(object, j, random, pdf);
            continue;
        }
        if (dequantize_ && column.scale.largest_tie > 0)
            z += column.cell_width(z) * (random.uniform() - 0.5);
        const double error = precise ? 0 : column.scale.standard_error(std[j]);
        const double slope = column.warp.slope(z, error), excess = excess_variance(column, error);
        pdf.values[j] = column.warp(z);
        if (excess > 0) pdf.variances[j] = excess * slope * slope, pdf.errors = Errors::independent;
        log_jacobian -= column.scale.log_unit;
        jacobian *= slope;
        if (jacobian < 1e-200 || jacobian > 1e200) log_jacobian += std::log(jacobian), jacobian = 1;
    }
    pdf.log_weights[0] += jacobian == 1 ? log_jacobian : log_jacobian + std::log(jacobian);
    if (space_.factors.narrows()) return space_.factors.narrow(pdf);
    if (pdf.errors != Errors::shared) shape(object, pdf);
    for (const size_t j : filled_circles_)
        add_images(pdf, j, space_.columns[j].scale.step_across_cut(pdf.values[j]), false);
}

void Reader::observe(size_t object, size_t j, Random& random, Pdf& pdf) const {
    const Column& column = space_.columns[j];
    pdf.errors = Errors::independent;
    const int side = objects_.limit(object, j);
    if (side == 0) {
        Counts::Link link = column.scale.link(objects_.densities.counted.links[j]);
        // The warp has the value 0 and the slope 1 at the origin.
        if (!column.warp.is_identity() && link.logarithmic == 0 && link.offset > 0)
            link = {link.slope / link.offset, std::log(link.offset), 1};
        return observe_count(objects_, object, j, link, pdf);
    }
    const double z = column.scale.standard(objects_.densities.location(object, j)),
                 error = column.scale.standard_error(objects_.measurement_error(object, j));
    Observation& one = pdf.observations.emplace_back(Observation::limit(
        j, side, column.warp(z),
        excess_variance(column, error) * std::pow(column.warp.slope(z, error), 2)));
    // Evenly spread, with the mean of the column's own distribution there.
    one.guess = one.offset + 2 * random.uniform() * (column.warp(pdf.values[j]) - one.offset);
    pdf.values[j] = NAN;
}

void Reader::shape(size_t object, Pdf& pdf) const {
    const size_t d = space_.columns.size();
    std::vector<Shape> shapes;
    for (size_t j = 0; !gaussian_ && j < d; ++j) {
        const double error = std::sqrt(pdf.variances[j]);
        // Each shape multiplies the cost of every pass, and only separate modes hide a cluster from
        // the moments.
        if (objects_.discrete())
            add_shape_of_draws(objects_, object, j, error, dequantize_, shapes);
        else if (!dequantize_)
            add_density_shape(objects_, object, j, error, shapes);
    }
    if (space_.correlated || d <= few_columns) correlate(object, pdf);
    apply_shapes(pdf, shapes, dequantize_ ? 4 * most_pieces : most_pieces);
}

void Reader::correlate(size_t object, Pdf& pdf) const {
    const size_t d = space_.columns.size();
    Matrix sampled;
    if (objects_.discrete() && objects_.atoms.count(object) >= draws_per_column * d)
        sampled = correlation_of_draws(objects_, object);
    if (d == 1 || (sampled.rows == 0 && !objects_.densities.factors)) return;
    // The errors wait behind the fields until those are filled in.
    pdf.variances.resize(triangle(d) + d);
    double *out = pdf.variances.data(), *errors = out + triangle(d);
    for (size_t j = 0; j < d; ++j) errors[j] = std::sqrt(out[j]);
    const double* factor = objects_.densities.factors ? objects_.densities.factor(object) : nullptr;
    for (size_t i = 0; i < d; ++i) {
        for (size_t j = 0; j < i; ++j)
            *out++ = errors[i] * errors[j] *
                     (factor ? dot(factor + i * d, factor + j * d, d) : sampled(i, j));
        *out++ = errors[i] * errors[i];
    }
    pdf.variances.resize(triangle(d));
    pdf.errors = Errors::correlated;
}

Sample::Sample(const Objects& objects, const Space& space, Rows some, Vector their_weights,
               Run& run)
    : rows(std::move(some)),
      weights(std::move(their_weights)),
      points(size(), space.size()),
      variances(points),
      pdfs_(size()) {
    const Reader reader(objects, space, true);
    const size_t d = columns();
    for (size_t j = 0; j < d; ++j)
        steps.push_back(space.column_of(j) ? space.column_of(j)->scale.step : 0);
    parallel_blocks(run, size(), block_size(32 * space.columns.size()),
                    [&](size_t begin, size_t end, size_t) {
                        Pdf pdf;
                        for (size_t i = begin; i < end; ++i) {
                            reader.read(rows[i], i, pdf);
                            set(i, pdf);
                        }
                    });
}

void Sample::set(size_t i, const Pdf& pdf) {
    const size_t d = columns();
    std::fill_n(points.row(i), d, 0.0), std::fill_n(variances.row(i), d, 0.0);
    const size_t fields = error_fields(pdf.errors, d);
    double total = 0;
    for (size_t piece = 0; piece < pdf.size() / pdf.images; ++piece) {
        const double weight = piece ? std::exp(pdf.log_weights[piece] - pdf.log_weights[0]) : 1;
        const double share = weight / (total += weight);
        for (size_t j = 0; j < d; ++j) {
            const double step = pdf.values[piece * d + j] - points(i, j);
            const double own =
                fields == 0 ? 0
                            : pdf.variances[piece * fields + (fields == d ? j : triangle(j) + j)];
            points(i, j) += share * step;
            variances(i, j) += share * (own + (1 - share) * step * step - variances(i, j));
        }
    }
    for (size_t j = 0; j < d; ++j) {
        if (std::isnan(points(i, j))) points(i, j) = 0, variances(i, j) = simd::absent_variance;
    }
    for (const Observation& one : pdf.observations) {
        // A limit's guess counts as a value, but for what the object costs.
        const Site site = one.kind == Observation::Kind::limit
                              ? Site{one.guess, one.error_variance + 1e-12}
                              : site_of(one, 0, 1);
        points(i, one.column) = site.value, variances(i, one.column) = site.variance;
    }
    pdfs_[i] = pdf;
}

bool Sample::is_incomplete() const {
    return std::any_of(pdfs_.begin(), pdfs_.end(), [](const Pdf& pdf) {
        return pdf.images > 1 ||
               (!pdf.observations.empty() && pdf.observations[0].kind == Observation::Kind::limit);
    });
}

double Sample::noisy_share() const {
    double noisy = 0;
    for (size_t i = 0; i < size(); ++i)
        noisy +=
            std::any_of(variances.row(i), variances.row(i + 1), [](double x) { return x > 0; });
    return noisy / static_cast<double>(size());
}

}  // namespace usc::subspace
