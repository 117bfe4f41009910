// From the model's space back to true values in the user's units.

#include <algorithm>
#include <cmath>

#include "usc/subspace/mixture/model.hpp"
#include "usc/support/random.hpp"

namespace usc::subspace {
namespace {

// The model of the true values: without the errors that the components hold.
std::pair<Space, Mixture> without_errors(const Model& model) {
    Space space = model.space;
    Mixture mixture = model.mixture;
    for (Component& component : mixture) {
        Matrix& covariance = component.covariance;
        const Matrix least = scaled(as_diagonal(covariance), 1e-6);
        // Student's scale is a little below the variance that the errors add to.
        add(covariance, diagonal_matrix(space.absorbed(component.mean)), 2 / component.freedom - 1);
        raise_to(covariance, least);
    }
    for (const size_t j : space.factors.narrows() ? space.factors.kept : all_rows(space.size()))
        space.columns[j].absorbed = 0;
    return {std::move(space), std::move(mixture)};
}

// The part of a narrowed column's noise that is its absorbed errors.
double noise_of_errors(const Space& space, size_t other) {
    const Column& column = space.columns[space.factors.others[other]];
    return std::min(column.absorbed * column.error_factor, space.factors.noise[other]);
}

double original(const Column& column, double y) {
    return column.scale.original(column.warp.inverse(y));
}

// The moments of all columns, from those of the kept ones and the scores.
Component widened(const Component& narrow, const Objects& objects, size_t object,
                  const Space& space) {
    const Factors& factors = space.factors;
    const size_t kept = factors.kept.size();
    Component all{1, Vector(space.columns.size()), Matrix(1, space.columns.size())};
    for (size_t j = 0; j < kept; ++j)
        all.mean[factors.kept[j]] = narrow.mean[j],
        all.covariance(0, factors.kept[j]) = diagonal(narrow.covariance, j);
    for (size_t o = 0; o < factors.others.size(); ++o) {
        const size_t j = factors.others[o];
        const Warp& warp = space.columns[j].warp;
        const Cell plain = read_cell(objects, object, j, space.columns[j]);
        const Cell cell{
            warp(plain.value),
            plain.variance * std::pow(warp.slope(plain.value, std::sqrt(plain.variance)), 2)};
        const double expected = factors.expected(o, narrow.mean.data() + kept),
                     noise = factors.noise[o];
        const double absorbed = noise_of_errors(space, o);
        const double doubt =
            cell.value == cell.value ? (cell.variance + absorbed) / (cell.variance + noise) : 1;
        double of_scores = 0;
        for (size_t f = 0; f < factors.loadings.columns; ++f)
            of_scores +=
                std::pow(factors.loadings(o, f), 2) * diagonal(narrow.covariance, kept + f);
        all.mean[j] = doubt == 1 ? expected : cell.value + doubt * (expected - cell.value);
        all.covariance(0, j) = doubt * (noise - absorbed + doubt * of_scores);
    }
    return all;
}

}  // namespace

Denoised denoise(const Model& model, const Objects& objects, Run& run) {
    const auto pair = without_errors(model);
    const Space& space = pair.first;
    Mixture mixture = pair.second;
    // A row's scores are uncertain even if its values are exact.
    for (Component& component : mixture) {
        for (size_t j = space.factors.kept.size(); space.factors.narrows() && j < space.size(); ++j)
            diagonal(component.covariance, j) +=
                diagonal(space.factors.exact_covariance, j - space.factors.kept.size());
    }
    Denoised all(
        objects.size(), model.columns(),
        !space.factors.narrows() && !is_diagonal(mixture[0].covariance) && !is_exact(objects));
    denoise(
        Reader(objects, space, false), objects.size(), mixture, true, run,
        [&](size_t i, const Component& posterior) {
            all.set(i, space.factors.narrows() ? widened(posterior, objects, i, space) : posterior);
            for (size_t j = 0; j < model.columns(); ++j) {
                // Gauss and Hermite's three points, through the warp.
                const double y = all.mean(i, j), reach = std::sqrt(3.0) * all.std(i, j);
                const Warp& warp = space.columns[j].warp;
                const double middle = warp.inverse(y), up = warp.inverse(y + reach) - middle,
                             down = warp.inverse(y - reach) - middle, shift = (up + down) / 6;
                const bool given = objects.std(i, j) == 0;
                all.mean(i, j) =
                    given ? objects.mean(i, j) : space.columns[j].scale.original(middle + shift);
                all.std(i, j) =
                    given
                        ? 0
                        : space.columns[j].scale.unit *
                              std::sqrt(std::max((up * up + down * down) / 6 - shift * shift, 0.0));
            }
        });
    return all;
}

Matrix draw_values(const Model& model, size_t count, Run& run) {
    const auto pair = without_errors(model);
    const Space& space = pair.first;
    const Factors& factors = space.factors;
    const Matrix narrow = draw_values(pair.second, count, run);
    Matrix values(count, model.columns());
    parallel_blocks(
        run, count, block_size(32 * values.columns), [&](size_t begin, size_t end, size_t) {
            Random random(run.seed(), ~begin);
            Vector noise(factors.others.size());
            for (size_t i = begin; i < end; ++i) {
                random.normals(noise.data(), noise.size());
                if (!factors.narrows()) std::copy_n(narrow.row(i), narrow.columns, values.row(i));
                for (size_t j = 0; j < factors.kept.size(); ++j)
                    values(i, factors.kept[j]) = narrow(i, j);
                for (size_t o = 0; o < noise.size(); ++o)
                    values(i, factors.others[o]) =
                        factors.expected(o, narrow.row(i) + factors.kept.size()) +
                        std::sqrt(factors.noise[o] - noise_of_errors(space, o)) * noise[o];
                for (size_t j = 0; j < values.columns; ++j)
                    values(i, j) = original(space.columns[j], values(i, j));
            }
        });
    return values;
}

}  // namespace usc::subspace
