#include "usc/centers/cost/labelling.hpp"

#include <algorithm>
#include <numeric>

#include "usc/centers/cost/closed_forms.hpp"
#include "usc/centers/weighted_k_means.hpp"
#include "usc/support/parallel.hpp"

namespace usc::centers {
namespace {

constexpr size_t label_draws = 32;

size_t atoms_each(const Objects& objects) {
    return objects.discrete() ? divide_up(objects.atoms.values.rows, objects.size()) : label_draws;
}

Shape label_shape(const Objects& objects, Objective objective) {
    return objective == Objective::center && !objects.precise()
               ? center_label_shape
               : Shape{squarings_of(objective), 0, 1, true};
}

// The center with the least of the values that `measure(object, scratch, values)` writes.
template <class Measure>
Labels labels_by(const Objects& objects, MatrixView centers, Run& run, Measure measure) {
    auto labels = large_vector<Labels>(objects.size());
    parallel_blocks(run, objects.size(), block_size(centers.rows * centers.columns),
                    [&](size_t begin, size_t end, size_t) {
                        std::vector<double> scratch, powers(centers.rows);
                        for (size_t i = begin; i < end; ++i) {
                            measure(i, scratch, powers.data());
                            labels[i] =
                                std::min_element(powers.begin(), powers.end()) - powers.begin();
                        }
                    });
    return labels;
}

void mean_squares_on_torus(const Objects& objects, size_t i, MatrixView centers, double* out) {
    for (size_t c = 0; c < centers.rows; ++c)
        out[c] = mean_square_on_torus(objects, i, centers.row(c));
}

// The root of the squared distance of each mean plus its variance.
void root_mean_squares(const Objects& objects, size_t begin, size_t end, const Space& space,
                       const Matrix& centers, Matrix& out) {
    const MatrixView rows{objects.mean.row(begin), end - begin, objects.dimensions()};
    const Cloud means(space.geometry(), space.embed_centers(rows).view(), nullptr);
    std::vector<double> spreads(rows.rows);
    for (size_t i = begin; i < end; ++i) {
        for (size_t j = 0; j < rows.columns; ++j)
            spreads[i - begin] =
                std::hypot(spreads[i - begin], space.embed_cost(zero_if_nan(objects.std(i, j)), 0));
    }
    Column distances(padded(rows.rows));
    for (size_t c = 0; c < centers.rows; ++c) {
        means.distances(centers.row(c), 0, distances.size(), distances.data());
        for (size_t i = begin; i < end; ++i)
            out(i, c) = std::hypot(distances[i - begin], spreads[i - begin]);
    }
}

Labels best_centers(const Objects& objects, Metric metric, MatrixView centers, Objective objective,
                    Run& run) {
    const bool uneven = has_uneven_holes(objects, run);
    if (objective == Objective::means && metric == Metric::euclidean && !uneven) {
        if (!objects.periods) return nearest_means(objects.mean, copy_of(centers), run);
        if (!objects.discrete()) {
            return labels_by(objects, centers, run, [&](size_t i, auto&, double* out) {
                mean_squares_on_torus(objects, i, centers, out);
            });
        }
    }
    const Space space(metric, objects, centers, 0, run);
    const Discretizer source(objects, space);
    const Matrix embedded = space.embed_centers(centers);
    if (objective == Objective::center && has_fourth_powers(objects, space)) {
        return labels_by(objects, centers, run, [&](size_t i, auto& scratch, double* out) {
            fourth_powers(objects, i, space, embedded, scratch, out);
        });
    }
    const size_t n = objects.size();
    const Shape shape = label_shape(objects, objective);
    auto labels = large_vector<Labels>(n);
    // Only a continuous pdf's fourth moment is bounded by its variance, at 6 times its square.
    const bool by_means = !space.geometry().wide && !objects.precise() &&
                          metric != Metric::haversine && metric != Metric::given &&
                          (!objects.discrete() || (!uneven && shape.squarings == 0));
    const size_t block = block_size(atoms_each(objects) * space.dimensions());
    parallel_blocks(run, n, block, [&](size_t begin, size_t end, size_t) {
        if (by_means) {
            label_clear_cases(objects, begin, end, space, embedded, shape.squarings ? 1.6 : 1.0,
                              labels.data());
        }
        std::vector<size_t> open;
        for (size_t i = begin; i < end; ++i) {
            if (!by_means || labels[i] < 0) open.push_back(i);
        }
        if (open.empty()) return;
        const Cloud part = source.conditional_cloud(open, label_draws, run);
        const Labels own = assign(part, embedded, shape, run).labels;
        for (size_t at = 0; at < open.size(); ++at) labels[open[at]] = own[at];
    });
    return labels;
}

}  // namespace

Labels label_objects(const Objects& objects, Metric metric, MatrixView centers, Objective objective,
                     Run& run) {
    Labels labels = best_centers(objects, metric, centers, objective, run);
    parallel_blocks(run, objects.size(), block_size(4), [&](size_t begin, size_t end, size_t) {
        for (size_t i = begin; i < end; ++i) {
            // Such an object is equally near to all centers, and so has the first.
            if (labels[i] == 0 && nothing_measured(objects.mean.row(i), objects.dimensions()))
                labels[i] = -1;
        }
    });
    return labels;
}

Matrix distances_to_centers(const Objects& objects, Metric metric, MatrixView centers,
                            Objective objective, Run& run) {
    const Space space(metric, objects, centers, 0, run);
    const Discretizer source(objects, space);
    const Matrix embedded = space.embed_centers(centers);
    const unsigned squarings = objects.precise() ? 0 : label_shape(objects, objective).squarings;
    Matrix out = large_matrix(objects.size(), centers.rows);
    const size_t block = padded(block_size(atoms_each(objects) * embedded.values.size()));
    parallel_blocks(run, objects.size(), block, [&](size_t begin, size_t end, size_t) {
        const bool by_moments =
            squarings == 1 && metric == Metric::euclidean && !objects.discrete();
        if (by_moments && objects.periods) {
            for (size_t i = begin; i < end; ++i)
                mean_squares_on_torus(objects, i, centers, out.row(i));
            std::transform(out.row(begin), out.row(end), out.row(begin),
                           [&](double square) { return space.embed_cost(std::sqrt(square), 0); });
        } else if (by_moments) {
            root_mean_squares(objects, begin, end, space, embedded, out);
        } else if (squarings == 2 && has_fourth_powers(objects, space)) {
            std::vector<double> scratch;
            for (size_t i = begin; i < end; ++i)
                fourth_powers(objects, i, space, embedded, scratch, out.row(i));
            std::transform(out.row(begin), out.row(end), out.row(begin),
                           [](double power) { return std::sqrt(std::sqrt(power)); });
        } else {
            std::vector<size_t> rows(end - begin);
            std::iota(rows.begin(), rows.end(), begin);
            const Cloud part = source.conditional_cloud(rows, label_draws, run);
            Column distances(padded(rows.size()));
            for (size_t c = 0; c < centers.rows; ++c) {
                part.power_means(embedded.row(c), squarings, 0, rows.size(), distances.data());
                for (size_t i = begin; i < end; ++i) out(i, c) = distances[i - begin];
            }
        }
        for (size_t i = begin; i < end; ++i) {
            const bool empty = nothing_measured(objects.mean.row(i), objects.dimensions());
            for (size_t c = 0; c < centers.rows; ++c)
                out(i, c) = empty ? NAN : space.restore_cost(out(i, c), 0);
        }
    });
    return out;
}

}  // namespace usc::centers
