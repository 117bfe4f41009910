#include "usc/mixture/gaussian_mixture.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "usc/mixture/copies.hpp"
#include "usc/mixture/weighting.hpp"

namespace usc::mixture {
namespace {

// In standard units. It only keeps the arithmetic sound.
constexpr double least_variance = 1e-12;
// With this many objects for each column a component cannot collapse, so the prior is dropped.
constexpr double ample_objects = 10;

class Subset : public Source {
  public:
    Subset(const Source& whole, const Rows& rows) : whole_(whole), rows_(rows) {}
    size_t columns() const override { return whole_.columns(); }
    const Matrix& shared_errors() const override { return whole_.shared_errors(); }
    void read(size_t object, Pdf& pdf) const override { whole_.read(rows_[object], pdf); }

  private:
    const Source& whole_;
    const Rows& rows_;
};

// A component on tied values could have any density, so none may be narrower than a uniform
// distribution over the lattice's step, or over the range that a point mass would fill.
Matrix variance_floor(const std::vector<Scale>& scales, bool heed_ties) {
    Matrix floor(1, scales.size(), least_variance);
    for (size_t j = 0; heed_ties && j < scales.size(); ++j) {
        const double width = scales[j].step > 0 ? scales[j].step : scales[j].largest_tie;
        floor(0, j) = std::max(least_variance, width * width / 12 - scales[j].common_variance);
    }
    return floor;
}

Component in_standard_units(Component component, const std::vector<Scale>& scales) {
    for (size_t i = 0; i < scales.size(); ++i) {
        component.mean[i] = scales[i].standard(component.mean[i]);
        for (size_t j = 0; j < scales.size(); ++j)
            component.covariance(i, j) =
                component.covariance(i, j) / scales[i].unit / scales[j].unit;
    }
    return component;
}

// The likelihood is the same wherever a component lies, once it is wholly beyond its objects'
// limits. Of those places, this takes the nearest to the column's own estimate for them.
void settle_beyond_limits(GaussianMixture& model, const Objects& objects, const Rows& rows,
                          const Vector& weights, Run& run) {
    constexpr double clearance = 4;
    const StandardSource source(objects, model.scales);
    const Matrix shares = memberships(Subset(source, rows), rows.size(), model.mixture, run);
    for (size_t c = 0; c < model.mixture.size(); ++c) {
        Component& own = model.mixture[c];
        for (size_t j = 0; j < own.mean.size(); ++j) {
            const Scale& scale = model.scales[j];
            double all = 0, sides = 0, estimate = 0, clear = 0;
            for (size_t i = 0; i < rows.size(); ++i) {
                if (shares(i, c) < 0.01 || std::isnan(objects.mean(rows[i], j))) continue;
                const double weight = weights[i] * shares(i, c), side = objects.limit(rows[i], j);
                const double error = scale.standard_error(objects.measurement_error(rows[i], j));
                all += weight, sides += weight * side;
                estimate += weight * scale.standard(objects.mean(rows[i], j));
                clear += weight * (scale.standard(objects.densities.location(rows[i], j)) +
                                   side * clearance *
                                       std::sqrt(diagonal(own.covariance, j) + error * error));
            }
            if (all == 0 || std::abs(sides) < all) continue;
            const double side = sides / all,
                         nearest = std::max(side * estimate, side * clear) / all;
            own.mean[j] = side * std::min(side * own.mean[j], nearest);
        }
    }
}

std::vector<Family> families_for(const GaussianOptions& options, double objects, size_t d) {
    std::vector<Family> families;
    if (options.family) {
        families = {*options.family};
    } else if (!options.init.empty()) {
        families = {Family{}};
    } else {
        const size_t k = options.components.value_or(1);
        if (objects >= static_cast<double>(k * (d + 1))) families.push_back({false, false});
        if (objects >= static_cast<double>(k + d) && options.components != size_t{1})
            families.push_back({false, true});
        if (d > 1 || families.empty()) families.push_back({true, false});
    }
    // Complete shrinkage is the next simpler family.
    for (Family& family : families) {
        if (options.shrinkage == 1.0) family = {family.diagonal || family.tied, true};
    }
    return families;
}

}  // namespace

size_t search_size(size_t columns, size_t components) {
    return std::max({size_t{16384}, 200 * components, 20 * columns});
}

Vector object_weights(const Objects& objects) {
    Vector all(objects.size());
    for (size_t i = 0; i < all.size(); ++i) {
        const bool empty = std::all_of(objects.mean.row(i), objects.mean.row(i + 1),
                                       [](double x) { return std::isnan(x); });
        all[i] = empty ? 0 : objects.mass(i) * objects.copies_of(i);
    }
    return all;
}

Sums expectation(const GaussianMixture& model, const Objects& objects, Run& run) {
    const Table table(StandardSource(objects, model.scales), all_rows(objects.size()),
                      object_weights(objects), run);
    return expectation(table, model.mixture, run);
}

Start find_start(const Objects& objects, const Rows& some, const Vector& their_weights,
                 double total, const GaussianOptions& options, Run& run) {
    // Copies of a row are no evidence for a component of its own.
    const WeightedRows evidence = options.components || !options.init.empty()
                                      ? WeightedRows{some, their_weights, {}}
                                      : weigh(objects, some, 1 << 16);
    const auto [rows, weights] = distinct_objects(objects, evidence.rows, evidence.weights);
    if (rows.empty())
        throw std::invalid_argument("too few objects have both a weight and a measured value");
    const size_t d = objects.dimensions();
    Start start;
    GaussianMixture& model = start.model;
    model.scales = measure_scales(objects, with_copies(rows, weights), run);
    const std::optional<double> shrinkage = options.shrinkage == 1.0 ? 0.0 : options.shrinkage;
    const std::vector<Family> families =
        families_for(options, std::max(static_cast<double>(rows.size()), total), d);
    if (options.init.empty()) {
        // The likelihood alone is unbounded, so even a fit without shrinkage is looked for with
        // some.
        const SearchOptions settings{options.components, families, options.starts,
                                     shrinkage == 0.0 ? std::nullopt : shrinkage,
                                     variance_floor(model.scales, true)};
        const StandardSource source(objects, model.scales);
        Found found = search(Subset(source, rows), weights, settings, run);
        model.mixture = std::move(found.mixture);
        model.family = found.family;
        start.bic = std::move(found.bic);
        if (objects.densities.limits) settle_beyond_limits(model, objects, rows, weights, run);
    } else {
        for (const Component& given : options.init)
            model.mixture.push_back(in_standard_units(given, model.scales));
        model.family = families[0];
        model.family.impose(model.mixture);
    }

    const size_t k = model.mixture.size();
    const double needed = ample_objects * static_cast<double>(model.family.diagonal ? 2 : d + 1);
    const bool ample = model.family.tied ||
                       std::all_of(model.mixture.begin(), model.mixture.end(),
                                   [&](const Component& c) { return c.weight * total >= needed; });
    model.constraints = {model.family.tied,
                         ample && !shrinkage ? 0 : prior_weight(shrinkage, k, d, total),
                         variance_floor(model.scales, options.shrinkage != 0.0)};
    for (Component& component : model.mixture)
        raise_to(component.covariance, variance_floor(model.scales, false));
    if (options.init.empty()) {
        std::stable_sort(
            model.mixture.begin(), model.mixture.end(),
            [](const Component& a, const Component& b) { return a.weight > b.weight; });
    }
    return start;
}

GaussianFit refine(GaussianMixture start, const Pass& pass, const Stopping& stopping) {
    Fit fit = run_em(std::move(start.mixture), pass, start.constraints, stopping);
    start.mixture = std::move(fit.mixture);
    return {std::move(start), fit.sums.log_likelihood, fit.steps, fit.converged};
}

FitInMemory fit_in_memory(const Objects& objects, const Rows& rows, const Vector& weights,
                          const GaussianOptions& options, const Stopping& stopping, Run& run) {
    Vector some;
    for (const size_t row : rows) some.push_back(weights[row]);
    run.plan(1);
    Start start = find_start(objects, rows, some,
                             std::accumulate(weights.begin(), weights.end(), 0.0), options, run);
    GaussianFit fit = [&] {
        const Table table(StandardSource(objects, start.model.scales), all_rows(objects.size()),
                          weights, run);
        return refine(
            std::move(start.model),
            [&](const Mixture& mixture) { return expectation(table, mixture, run); }, stopping);
    }();
    run.advance();
    Labels labels = label_objects(fit.model, objects, run);
    return {std::move(fit), std::move(start.bic), std::move(labels)};
}

Mixture in_user_units(const GaussianMixture& model) {
    const std::vector<Scale>& scales = model.scales;
    Mixture mixture = model.mixture;
    for (Component& component : mixture) {
        component.covariance = as_square(std::move(component.covariance));
        for (size_t j = 0; j < scales.size(); ++j) {
            component.mean[j] = scales[j].original(component.mean[j]);
            for (size_t i = 0; i < scales.size(); ++i)
                component.covariance(i, j) *= scales[i].unit * scales[j].unit;
        }
    }
    return mixture;
}

Labels label_objects(const GaussianMixture& model, const Objects& objects, Run& run) {
    return label_objects(StandardSource(objects, model.scales), objects.size(), model.mixture, run);
}

Matrix memberships(const GaussianMixture& model, const Objects& objects, Run& run) {
    return memberships(StandardSource(objects, model.scales), objects.size(), model.mixture, run);
}

Denoised denoise(const GaussianMixture& model, const Objects& objects, Run& run) {
    const size_t d = model.scales.size();
    Denoised all(objects.size(), d,
                 !is_exact(objects) && (!model.family.diagonal || objects.densities.factors));
    denoise(StandardSource(objects, model.scales), objects.size(), model.mixture, true, run,
            [&](size_t i, const Component& posterior) {
                all.set(i, posterior);
                for (size_t j = 0; j < d; ++j) {
                    const bool given = objects.std(i, j) == 0;
                    all.mean(i, j) =
                        given ? objects.mean(i, j) : model.scales[j].original(all.mean(i, j));
                    all.std(i, j) *= given ? 0 : model.scales[j].unit;
                }
            });
    return all;
}

Matrix draw_values(const GaussianMixture& model, size_t count, Run& run) {
    Matrix values = draw_values(model.mixture, count, run);
    for (size_t i = 0; i < count; ++i) {
        for (size_t j = 0; j < values.columns; ++j)
            values(i, j) = model.scales[j].original(values(i, j));
    }
    return values;
}

}  // namespace usc::mixture
