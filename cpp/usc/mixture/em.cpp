#include "usc/mixture/em.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace usc::mixture {
namespace {

// The square of the gain multiplies rounding errors.
constexpr double highest_gain = 1e4;
// The limits on the gain and on SQUAREM's step length grow by this after a success, and shrink by
// it after a failure.
constexpr double trust_factor = 4;

// The weights, means and covariances in one vector, scaled by the roots of their information.
Vector flattened(const Mixture& mixture, const Fit& metric) {
    Vector all;
    for (size_t c = 0; c < mixture.size(); ++c) {
        const Component &own = mixture[c], &at = metric.mixture[c];
        const ComponentSums& sums = metric.sums.components[c];
        const size_t d = own.mean.size();
        const double root = std::sqrt(at.weight);
        Vector scales(d);
        for (size_t j = 0; j < d && sums.count > 0; ++j) {
            const double noisy = sums.pull.empty() ? 0 : diagonal(sums.precision, j);
            scales[j] = std::sqrt(
                std::max(noisy + sums.exact_count / diagonal(at.covariance, j), 0.0) / sums.count);
        }
        all.push_back(root * std::log(std::max(own.weight, 1e-300)));
        for (size_t j = 0; j < d; ++j) all.push_back(root * scales[j] * own.mean[j]);
        for (size_t i = 0; i < own.covariance.rows; ++i) {
            for (size_t j = i; j < d; ++j)
                all.push_back(root * scales[is_diagonal(own.covariance) ? j : i] * scales[j] *
                              own.covariance(i, j));
        }
    }
    return all;
}

// |r| / |v|, for the first difference r and the second difference v of three iterates.
double step_length(const Mixture& first, const Fit& second, const Mixture& third) {
    const Vector middle = flattened(second.mixture, second);
    const Vector r = difference(middle, flattened(first, second));
    const Vector v = difference(difference(flattened(third, second), middle), r);
    const double ratio = dot(r.data(), r.data(), r.size()) / dot(v.data(), v.data(), v.size());
    return ratio > 1 ? std::sqrt(ratio) : 1;
}

// first + 2 s r + s^2 v, which for s = 1 is the third.
Mixture extrapolated(const Mixture& first, const Mixture& second, Mixture third, double s,
                     const Matrix& floor) {
    const double of_first = (1 - s) * (1 - s), of_second = 2 * s * (1 - s);
    double total = 0;
    for (size_t c = 0; c < third.size(); ++c) {
        Component& next = third[c];
        const double weight = next.weight + of_first * (first[c].weight - next.weight) +
                              of_second * (second[c].weight - next.weight);
        total += next.weight = std::max(weight, least_kept * next.weight);
        const Component last = next;
        for (const auto& [earlier, factor] :
             {std::pair{&first[c], of_first}, {&second[c], of_second}}) {
            add(next.mean, difference(earlier->mean, last.mean), factor);
            add(next.covariance.values,
                difference(earlier->covariance.values, last.covariance.values), factor);
        }
        raise_to(next.covariance, scaled(last.covariance, least_kept));
        raise_to(next.covariance, floor);
    }
    for (Component& next : third) next.weight /= total;
    return third;
}

class Ascent {
  public:
    Ascent(Mixture start, const Pass& pass, const Constraints& constraints,
           const Stopping& stopping)
        : pass_(pass),
          constraints_(constraints),
          stopping_(stopping),
          best_(measured(std::move(start))) {
        for (const ComponentSums& own : best_.sums.components) {
            least_gain_ += stopping.tolerance * own.count;
            if (!own.pull.empty()) scoring_ = true;
        }
    }

    Fit run() {
        // A start need not obey the constraints, so its objective is no standard.
        if (may_step()) best_ = measured(maximize(best_.mixture, best_.sums, constraints_));
        while (may_step() && !best_.converged) {
            const double before = best_.objective;
            cycle();
            best_.converged = may_step() && best_.objective - before < least_gain_;
        }
        best_.steps = passes_ - 1;
        return std::move(best_);
    }

  private:
    bool may_step() const { return passes_ <= stopping_.most_steps; }

    Fit measured(Mixture mixture) {
        ++passes_;
        Fit fit{std::move(mixture), {}};
        fit.sums = pass_(fit.mixture);
        fit.objective = fit.sums.log_likelihood - penalty(fit.mixture, constraints_);
        return fit;
    }

    Mixture successor(const Fit& fit) const {
        return maximize(fit.mixture, fit.sums, constraints_, most_gain_);
    }

    bool accept(Fit& fit) {
        if (!(fit.objective >= best_.objective)) return false;
        best_ = std::move(fit);
        return true;
    }

    void step() {
        Fit next = measured(successor(best_));
        if (accept(next)) {
            if (scoring_) most_gain_ = std::min(most_gain_ * trust_factor, highest_gain);
        } else if (most_gain_ > 1 && may_step()) {
            most_gain_ = std::max(1.0, std::sqrt(most_gain_) / trust_factor);
            step();
        }
    }

    void cycle() {
        const Mixture first = best_.mixture;
        const double most_gain = most_gain_;
        step();
        if (!may_step()) return;
        // Three iterates tell a rate of convergence only if one map gave them.
        const Mixture third =
            maximize(best_.mixture, best_.sums, constraints_, std::min(most_gain, most_gain_));
        const double length = std::min(step_length(first, best_, third), longest_);
        Fit leap = measured(extrapolated(first, best_.mixture, third, length, constraints_.floor));
        bool paid = accept(leap);
        if (!may_step()) return;
        if (paid) {
            step();
        } else if (std::isfinite(leap.objective)) {
            // A leap along the slow directions overshoots in the fast ones, which one step mends.
            Fit settled = measured(successor(leap));
            paid = accept(settled);
        }
        if (!paid) {
            longest_ = std::max(1.0, length / trust_factor);
            if (may_step()) step();
        } else if (length == longest_) {
            longest_ *= trust_factor;
        }
    }

    const Pass& pass_;
    const Constraints& constraints_;
    const Stopping stopping_;
    size_t passes_ = 0;
    Fit best_;
    double least_gain_ = 0;
    bool scoring_ = false;
    double most_gain_ = 1, longest_ = trust_factor;
};

}  // namespace

Fit run_em(Mixture start, const Pass& pass, const Constraints& constraints,
           const Stopping& stopping) {
    return Ascent(std::move(start), pass, constraints, stopping).run();
}

}  // namespace usc::mixture
