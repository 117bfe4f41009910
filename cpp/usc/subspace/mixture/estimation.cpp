#include "usc/subspace/mixture/estimation.hpp"

#include <algorithm>
#include <cmath>

#include <utility>

#include "usc/mixture/likelihood.hpp"
#include "usc/mixture/maximization.hpp"
#include "usc/subspace/mixture/correlations.hpp"

namespace usc::subspace {
namespace {

// Student's tails give every row some responsibility, and a smaller one is not worth adding up.
constexpr double negligible = 1e-4;
// There is no line search, so scoring steps stay short.
constexpr double most_gain = 8;
constexpr double least_variance = 1e-12;

double square_norm(const Vector& v) { return dot(v.data(), v.data(), v.size()); }

Matrix rescaled(Matrix a, const Vector& factors) {
    for (size_t i = 0; i < a.rows; ++i) {
        for (size_t j = 0; j < a.columns; ++j)
            a(i, j) *= factors[is_diagonal(a) ? j : i] * factors[j];
    }
    return a;
}

// Each column either has its own parameter or does without, at these costs. Naming m of d columns
// costs the logarithm of the number of ways.
double cost_in_best_subspace(const Vector& with, Vector without) {
    const size_t d = with.size();
    double all = 0;
    for (size_t j = 0; j < d; ++j) all += with[j], without[j] -= with[j];
    std::sort(without.begin(), without.end());
    double best = all, cost = all + std::log(static_cast<double>(d));
    for (size_t dropped = 1; dropped < d; ++dropped) {
        cost += without[dropped - 1] +
                std::log(static_cast<double>(d + 1 - dropped) / static_cast<double>(dropped));
        if (4 * (d - dropped) <= d) best = std::min(best, cost);
    }
    return best;
}

// Returns the cost.
double shrink_component(Component& component, const Pool& pool, const Space& space,
                        double share_of_mean) {
    const size_t d = component.mean.size();
    const auto columns = static_cast<double>(d);
    const double count = component.weight, freedom = std::max(count - 1, 1.0);
    Matrix& covariance = component.covariance =
        scaled(std::move(component.covariance), std::max(count, 1.0) / freedom);
    Vector floor = space.absorbed(component.mean), logs(d), spreads(d), inverses(d);
    for (size_t j = 0; j < d; ++j) {
        const Column* column = space.column_of(j);
        floor[j] = std::max({floor[j], least_variance,
                             column && column->absorbed == 0
                                 ? 0.01 * column->scale.common_variance * column->error_factor
                                 : 0});
        diagonal(covariance, j) = std::max(diagonal(covariance, j) * (1 + 1e-9), floor[j]);
        logs[j] = std::log(diagonal(covariance, j) / pool.variances[j]);
    }
    // The logarithm of a variance has the variance 2 / n + 2 / n^2 + ...
    const double of_variances =
        shrinkage_for(square_norm(logs) / columns / (2 / freedom + 3 / (freedom * freedom)));
    double cost = occam_factor(columns, of_variances);
    for (size_t j = 0; j < d; ++j) {
        spreads[j] = std::sqrt(
            std::max(pool.variances[j] * std::exp((1 - of_variances) * logs[j]), floor[j]));
        inverses[j] = 1 / spreads[j];
    }

    Matrix target = rescaled(pool.correlation, spreads);
    if (is_diagonal(covariance)) {
        covariance = std::move(target);
    } else {
        // Ledoit and Wolf's distance, where the target is the identity.
        Matrix white = sandwich(pool.whitener, rescaled(covariance, inverses));
        for (size_t j = 0; j < d; ++j) white(j, j) -= 1;
        const double shrinkage =
            shrinkage_for(square_norm(white.values) * freedom / (columns * (columns + 1)));
        covariance = scaled(std::move(covariance), 1 - shrinkage);
        add(covariance, target, shrinkage);
        cost += occam_factor(columns * (columns - 1) / 2, shrinkage);
    }

    const Vector offset = product(
        pool.whitener, product(diagonal_matrix(inverses), difference(component.mean, pool.mean)));
    // A mean of its own costs its prior width over its error, and the pool's what it would lose.
    Vector own(d), pooled(d);
    for (size_t j = 0; j < d; ++j) {
        pooled[j] = count * offset[j] * offset[j] / 2;
        own[j] = share_of_mean / 2 *
                 std::log1p(2 * pooled[j] + count * pool.variances[j] * inverses[j] * inverses[j]);
    }
    // The weight, and a term for small samples as in the corrected AIC.
    return cost + share_of_mean * (std::log1p(count) + columns * columns / freedom) / 2 +
           cost_in_best_subspace(own, pooled);
}

}  // namespace

Pool::Pool(const Mixture& moments) {
    double count = 0;
    for (const Component& component : moments) count += component.weight;
    const size_t d = moments[0].mean.size();
    // Means of logarithms and of correlations, so that a few broad components do not speak for all.
    variances.resize(d);
    double freedom = 0;
    Vector inverses(d);
    for (const Component& component : moments) {
        const double own = std::max(component.weight - 1, 1e-3 * component.weight);
        // A variance from n objects is low by 1 / n, and its logarithm by as much again.
        const double bias = 2 / std::max(component.weight - 0.5, 1.0);
        for (size_t j = 0; j < d; ++j) {
            const double variance = std::max(diagonal(component.covariance, j), least_variance);
            variances[j] += own * (std::log(variance) + bias);
            inverses[j] = 1 / std::sqrt(variance);
        }
        add(mean, component.mean, component.weight / count);
        add(correlation, rescaled(component.covariance, inverses), own);
        freedom += own;
    }
    for (double& variance : variances) variance = std::exp(variance / freedom);
    correlation = scaled(std::move(correlation), 1 / freedom);
    cost = shrink_correlations(correlation, freedom);
    whitener = Cholesky(correlation).whitener();
}

Estimate shrink(Mixture moments, const Pool& pool, const Space& space, double total) {
    Estimate estimate{std::move(moments)};
    for (Component& component : estimate.mixture) {
        // The pool's own mean is free, and settles each component's by its share.
        estimate.cost +=
            shrink_component(component, pool, space, std::max(0.0, 1 - component.weight / total));
        component.weight /= total;
    }
    return estimate;
}

Mixture moments_of(const Mixture& mixture, const Sums& sums, const Space& space) {
    Mixture moments;
    for (size_t c = 0; c < mixture.size(); ++c) {
        Component& own = moments.emplace_back(expected_moments(mixture[c], sums.components[c]));
        const Scoring scoring(mixture[c].covariance, sums.components[c], 0, most_gain);
        own.mean = scoring.mean(mixture[c].mean, std::move(own.mean));
        own.covariance = scoring.covariance(mixture[c].covariance, std::move(own.covariance));
        for (size_t j = 0; j < space.size(); ++j) diagonal(own.covariance, j) += space.ridge(j);
    }
    return moments;
}

double Scored::total() const {
    double count = 0;
    for (const ComponentSums& own : sums.components) count += own.count;
    return count;
}

Pool Scored::pool() const {
    Mixture counted = mixture;
    const double count = total();
    for (Component& component : counted) component.weight *= count;
    return Pool(counted);
}

Scored fit(const Table& table, Mixture moments, const Space& space, const Fitting& fitting,
           Run& run) {
    const double total = fitting.pool ? fitting.total : table.total_weight;
    for (Component& component : moments) component.weight *= total;
    Scored best;
    double last = -HUGE_VAL;
    for (size_t step = 0; step < fitting.most_steps; ++step) {
        const size_t before = moments.size();
        double heaviest = 0, count = 0;
        for (Component& component : moments) {
            if (fitting.fewest == 0 && !(component.weight > 1e-9)) component.weight = 1e-9;
        }
        for (const Component& component : moments) heaviest = std::max(heaviest, component.weight);
        const double fewest = fitting.pool ? fitting.fewest : std::min(fitting.fewest, heaviest);
        moments.erase(std::remove_if(moments.begin(), moments.end(),
                                     [&](const Component& c) {
                                         return !(c.weight >= fewest && c.weight > 0);
                                     }),
                      moments.end());
        if (moments.empty()) break;
        for (const Component& component : moments) count += component.weight;

        const std::optional<Pool> own = fitting.pool ? std::nullopt : std::optional(Pool(moments));
        Estimate estimate =
            shrink(std::move(moments), own ? *own : *fitting.pool, space, own ? count : total);
        Scored now{std::move(estimate.mixture), {}, estimate.cost + (own ? own->cost : 0)};
        now.sums = expectation(table, now.mixture, run, negligible);
        // Beside held components, a weight is taken from all objects, in the table or not.
        now.score = now.sums.log_likelihood - now.cost - fitting.entropy_weight * now.sums.entropy -
                    (own ? 0 : count);
        const double likelihood = now.sums.log_likelihood - now.cost,
                     gain = likelihood - std::exchange(last, likelihood);
        const double pace = std::max(gain, now.score - best.score);
        const bool done = (now.size() == before && std::abs(gain) < fitting.tolerance * count &&
                           pace < fitting.tolerance * count) ||
                          (step > 1 && std::max(now.score, best.score) + 8 * std::max(pace, 0.0) <
                                           fitting.goal) ||
                          (step > 2 && pace < 0 && now.size() == before);
        if (!done && step + 1 < fitting.most_steps)
            moments = moments_of(now.mixture, now.sums, space);
        // The start itself may owe its score to moments that its objects do not have.
        if (step == 0 || (step == 1 && std::isfinite(now.score)) || now.score > best.score)
            best = std::move(now);
        if (done) break;
    }
    return best;
}

Component moments_of(const Sample& sample, const Rows& places, const Vector& weights,
                     bool diagonal) {
    const size_t d = sample.columns();
    Component moments{0, Vector(d), Matrix(diagonal ? 1 : d, d), tail_freedom};
    Vector variances(d, 1.0), totals(d), squares(d);
    bool exact = true;
    for (size_t i = 0; i < places.size(); ++i) moments.weight += weights[i];
    for (int step = 0; step < 3 && (step == 0 || !exact); ++step) {
        std::fill(totals.begin(), totals.end(), 1e-30);
        squares = Vector(d);
        Vector sums(d);
        for (size_t i = 0; i < places.size(); ++i) {
            const double *x = sample.points.row(places[i]),
                         *errors = sample.variances.row(places[i]);
            for (size_t j = 0; j < d; ++j) {
                const double trust = errors[j] == 0 ? 1 : variances[j] / (variances[j] + errors[j]);
                const double weight = weights[i] * trust * trust, e = x[j] - moments.mean[j];
                totals[j] += weight, sums[j] += weight * e, squares[j] += weight * e * e;
                exact &= errors[j] == 0;
            }
        }
        for (size_t j = 0; j < d; ++j) {
            moments.mean[j] += sums[j] / totals[j];
            variances[j] = totals[j] < 1e-9
                               ? 1
                               : std::max((squares[j] - sums[j] * sums[j] / totals[j]) / totals[j],
                                          least_variance);
        }
    }
    if (!diagonal) {
        Vector pulled(places.size() * d + simd::panel_rows), zero(d + simd::panel_rows), first(d);
        std::vector<std::uint32_t> all(places.size());
        for (std::uint32_t i = 0; i < places.size(); ++i) {
            all[i] = i;
            for (size_t j = 0; j < d; ++j) {
                const double error = sample.variances(places[i], j),
                             e = sample.points(places[i], j) - moments.mean[j];
                pulled[i * d + j] = error == 0 ? e : e * variances[j] / (variances[j] + error);
            }
        }
        AlignedVector<double> scratch(2 * simd::scatter_rows * round_up(d, simd::panel_rows));
        kernels().add_scatter(pulled.data(), d, all.data(), weights.data(), places.size(),
                              zero.data(), false, scratch.data(), first.data(),
                              moments.covariance.values.data());
        mirror(moments.covariance);
        moments.covariance =
            scaled(std::move(moments.covariance), 1 / std::max(moments.weight, 1e-300));
    }
    for (size_t j = 0; j < d; ++j)
        mixture::diagonal(moments.covariance, j) =
            std::max(mixture::diagonal(moments.covariance, j), variances[j]);
    return moments;
}

}  // namespace usc::subspace
