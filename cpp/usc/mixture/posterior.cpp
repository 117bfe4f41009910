#include "usc/mixture/posterior.hpp"

#include <algorithm>
#include <cmath>

#include "usc/support/random.hpp"

namespace usc::mixture {
namespace {

// A less likely component moves an object's posterior by less than a millionth of its distance.
constexpr double negligible = 1e-9;

Component given_values(const Component& component, const double* values, const Matrix& errors,
                       bool with_covariance) {
    const size_t d = component.mean.size();
    Component posterior{1, Vector(values, values + d), {}};
    if (errors.rows == 0 &&
        std::none_of(values, values + d, [](double x) { return std::isnan(x); })) {
        if (with_covariance) posterior.covariance = Matrix(1, d);
        return posterior;
    }
    const Matrix v = errors.rows > 1 ? as_square(component.covariance) : component.covariance;
    Matrix s(v.rows, d);
    add(s, errors);
    for (size_t j = 0; j < d; ++j) {
        if (!std::isnan(values[j])) continue;
        posterior.mean[j] = component.mean[j];
        for (size_t i = 0; !is_diagonal(s) && i < d; ++i) s(i, j) = s(j, i) = 0;
        diagonal(s, j) = simd::absent_variance;
    }
    Matrix total = v;
    add(total, s);
    const Cholesky root(std::move(total));
    // x - S a and V P S equal mean + V a and V - V P V, and leave exact values exact.
    add(posterior.mean, product(s, root.solve(difference(posterior.mean, component.mean))), -1);
    if (!with_covariance) return posterior;
    Matrix& b = posterior.covariance = product(v, product(root.inverse(), s));
    for (size_t i = 0; i < b.rows; ++i) {
        for (size_t j = 0; j < i; ++j) b(i, j) = b(j, i) = s(i, i) < s(j, j) ? b(j, i) : b(i, j);
    }
    return posterior;
}

}  // namespace

Labels label_objects(const Source& source, size_t count, const Mixture& mixture, Run& run) {
    Labels all{std::vector<std::int64_t>(count), Vector(count), Vector(count)};
    for_each_block(
        source, count, mixture, run, [&](const Block& block, const Responsibilities& found) {
            for (size_t i = 0; i < block.places.size(); ++i) {
                size_t best = 0;
                double highest = -1;
                for (size_t c = 0; c < mixture.size(); ++c) {
                    const double degree = found.of_object(block, i, c);
                    best = degree > highest ? c : best;
                    highest = std::max(highest, degree);
                }
                const bool empty = !block.has_observations(block.offsets[i]) &&
                                   std::all_of(&block.measured[block.offsets[i]],
                                               block.measured.data() + block.offsets[i + 1],
                                               [](double measured) { return measured == 0; });
                all.labels[block.places[i]] = empty ? -1 : static_cast<std::int64_t>(best);
                all.degrees[block.places[i]] = std::min(highest, 1.0);
                all.log_likelihoods[block.places[i]] = empty ? 0 : found.log_likelihoods()[i];
            }
        });
    return all;
}

Matrix memberships(const Source& source, size_t count, const Mixture& mixture, Run& run) {
    Matrix table(count, mixture.size());
    for_each_block(
        source, count, mixture, run, [&](const Block& block, const Responsibilities& found) {
            for (size_t i = 0; i < block.places.size(); ++i) {
                for (size_t c = 0; c < mixture.size(); ++c)
                    table(block.places[i], c) = std::min(found.of_object(block, i, c), 1.0);
            }
        });
    return table;
}

Component true_value(const Source& source, const Pdf& pdf, size_t piece, const Component& component,
                     const Site* sites, bool with_covariance) {
    const size_t d = source.columns();
    const double* values = &pdf.values[piece * d];
    Matrix errors = error_covariance(source, pdf, piece);
    if (pdf.observations.empty()) return given_values(component, values, errors, with_covariance);
    Vector filled(values, values + d);
    if (errors.rows == 0) errors = Matrix(1, d);
    for (const Observation& one : pdf.observations) {
        for (size_t i = 0; !is_diagonal(errors) && i < d; ++i)
            errors(i, one.column) = errors(one.column, i) = 0;
        filled[one.column] = sites->value, diagonal(errors, one.column) = sites->variance;
        ++sites;
    }
    return given_values(component, filled.data(), errors, with_covariance);
}

void denoise(const Source& source, size_t count, const Mixture& mixture, bool with_covariance,
             Run& run, const std::function<void(size_t, const Component&)>& use) {
    const size_t d = source.columns();
    for_each_block(
        source, count, mixture, run, [&](const Block& block, const Responsibilities& found) {
            Pdf pdf;
            for (size_t i = 0; i < block.places.size(); ++i) {
                if (d > 16) run.checkpoint();
                source.read(block.places[i], pdf);
                Component all{0, Vector(d), Matrix(1, d)};
                for (size_t piece = 0; piece < pdf.size(); ++piece) {
                    const size_t row = block.offsets[i] + piece;
                    const size_t first =
                        pdf.observations.empty() ? 0 : block.first_observation[row];
                    for (size_t c = 0; c < mixture.size(); ++c) {
                        const double share = found.row_shares()[row] * found.of(c)[row];
                        if (share < negligible) continue;
                        Component one = true_value(source, pdf, piece, mixture[c],
                                                   found.sites(c) + first, with_covariance);
                        one.weight = share;
                        // From an image back to where the object was seen.
                        const size_t own = piece % (pdf.size() / pdf.images);
                        for (size_t j = 0; own < piece && j < d; ++j) {
                            const double step = pdf.values[piece * d + j] - pdf.values[own * d + j];
                            one.mean[j] -= step == step ? step : 0;
                        }
                        if (!with_covariance)
                            one.covariance = Matrix(1, d);
                        else if (!is_diagonal(mixture[c].covariance) &&
                                 (pdf.size() > 1 || pdf.errors != Errors::shared ||
                                  source.shared_errors().rows > 0 || !block.complete))
                            one.covariance = as_square(std::move(one.covariance));
                        all = all.weight == 0 ? std::move(one) : merged(all, one);
                    }
                }
                use(block.places[i], all);
            }
        });
}

bool is_exact(const Objects& objects) {
    return objects.precise() && std::none_of(objects.mean.row(0), objects.mean.row(objects.size()),
                                             [](double x) { return std::isnan(x); });
}

Denoised::Denoised(size_t count, size_t columns, bool correlated)
    : mean(count, columns),
      std(count, columns),
      correlations(correlated ? count * columns * columns : 0) {}

void Denoised::set(size_t object, const Component& posterior) {
    const size_t d = mean.columns;
    const Matrix& covariance = posterior.covariance;
    std::copy_n(posterior.mean.begin(), d, mean.row(object));
    double* errors = std.row(object);
    for (size_t j = 0; j < d; ++j) errors[j] = std::sqrt(std::max(diagonal(covariance, j), 0.0));
    for (size_t i = 0; !correlations.empty() && i < d; ++i) {
        double* row = &correlations[(object * d + i) * d];
        for (size_t j = 0; !is_diagonal(covariance) && j < d; ++j) {
            const double both = errors[i] * errors[j];
            row[j] = both > 0 ? std::clamp(covariance(i, j) / both, -1.0, 1.0) : 0;
        }
        row[i] = 1;
    }
    if (correlations.empty() || is_diagonal(covariance)) return;
    // Errors that differ by more than a float's digits can leave it indefinite.
    double* own = &correlations[object * d * d];
    Matrix padded(d, d);
    std::copy_n(own, d * d, padded.values.begin());
    add(padded, Matrix(1, d, 2e-9));
    if (raise_to(padded, Matrix(1, d, 1e-9)) == 0) return;
    for (size_t i = 0; i < d; ++i) {
        for (size_t j = 0; j < i; ++j)
            own[i * d + j] = own[j * d + i] = padded(i, j) / std::sqrt(padded(i, i) * padded(j, j));
    }
}

Matrix draw_values(const Mixture& mixture, size_t count, Run& run) {
    const size_t d = mixture[0].mean.size();
    std::vector<Cholesky> roots;
    Vector cumulative;
    for (const Component& component : mixture) {
        roots.emplace_back(component.covariance);
        cumulative.push_back(component.weight + (cumulative.empty() ? 0 : cumulative.back()));
    }
    Matrix values(count, d);
    parallel_blocks(run, count, block_size(d * d + 64), [&](size_t begin, size_t end, size_t) {
        Random random(run.seed(), begin);
        Vector z(d), chi;
        for (size_t i = begin; i < end; ++i) {
            const auto c =
                static_cast<size_t>(std::upper_bound(cumulative.begin(), cumulative.end() - 1,
                                                     random.uniform() * cumulative.back()) -
                                    cumulative.begin());
            random.normals(z.data(), d);
            const Vector offset = product(roots[c].factor(), z);
            chi.resize(static_cast<size_t>(mixture[c].freedom));
            random.normals(chi.data(), chi.size());
            const double tail =
                chi.empty()
                    ? 1
                    : std::sqrt(mixture[c].freedom / dot(chi.data(), chi.data(), chi.size()));
            for (size_t j = 0; j < d; ++j) values(i, j) = mixture[c].mean[j] + tail * offset[j];
        }
    });
    return values;
}

}  // namespace usc::mixture
