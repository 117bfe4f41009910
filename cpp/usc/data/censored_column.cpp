#include "usc/data/censored_column.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "usc/data/limits.hpp"

namespace usc {
namespace {

using Values = std::vector<double>;

// The parametric fit counts for this many rows in the estimate.
constexpr double prior_rows = 4;
// A likelihood ratio of 20, and the 5% point of Kolmogorov's statistic.
constexpr double decisive_log_ratio = 3, largest_misfit = 1.36;

double normal_below(double z) { return std::erfc(-z / std::sqrt(2.0)) / 2; }
double log_normal_density(double z) { return -z * z / 2 - 0.9189385332046727; }
double log_normal_below(double z) {
    if (z > -30) return std::log(normal_below(z));
    return log_normal_density(z) - std::log(-z - 1 / z + 2 / (z * z * z));
}

/// Evenly spaced order statistics, each of which stands for `weight` rows.
struct Thinned {
    Values values;
    double weight = 0;

    explicit Thinned(const Values& sorted) : values(std::min<size_t>(sorted.size(), 512)) {
        const size_t count = values.size();
        for (size_t k = 0; k < count; ++k)
            values[k] = sorted[(2 * k + 1) * sorted.size() / (2 * count)];
        if (count) weight = static_cast<double>(sorted.size()) / static_cast<double>(count);
    }
};

/// A normal distribution of the values or of their logarithms, fitted by maximum likelihood.
class CensoredNormal {
  public:
    CensoredNormal(const CensoredColumn& column, bool of_logarithms) : logs_(of_logarithms) {
        choose_units(column);
        for (const double x : column.detections) {
            const double t = standard(x);
            count_ += 1, sum_ += t, squares_ += t * t;
            log_jacobian_ -= std::log(unit_) + (logs_ ? std::log(x) : 0);
        }
        for (const double side : {-1.0, 1.0}) {
            const Thinned thinned(side < 0 ? column.upper_limits : column.lower_limits);
            for (const double x : thinned.values)
                limits_.push_back({standard(x), side, thinned.weight});
        }
        maximize();
    }

    double score(double x) const { return precision_ * standard(x) - shift_; }
    double value(double score) const {
        const double y = origin_ + unit_ * (score + shift_) / precision_;
        return logs_ ? std::exp(std::clamp(y, -690.0, 690.0)) : std::clamp(y, -1e307, 1e307);
    }
    double log_likelihood() const { return objective(shift_, precision_, 0) + log_jacobian_; }

  private:
    struct Limit {
        double value, side, weight;
    };

    double mapped(double x) const { return logs_ ? std::log(x) : x; }
    double standard(double x) const { return (mapped(x) - origin_) / unit_; }

    /// The mean and the mean absolute deviation of detections and limits alike.
    void choose_units(const CensoredColumn& column) {
        Values all;
        for (const Values* part : {&column.detections, &column.upper_limits, &column.lower_limits})
            for (const double x : *part) all.push_back(mapped(x));
        const auto n = static_cast<double>(all.size());
        for (const double y : all) origin_ += (y - all[0]) / n;
        origin_ += all[0];
        for (const double y : all) unit_ += std::abs(y - origin_) / n;
        if (!(unit_ > 0)) unit_ = logs_ || origin_ == 0 ? 1 : std::abs(origin_);
    }

    /// The log-likelihood, with `added` detections of mean 0 and variance 1.
    double objective(double shift, double precision, double added) const {
        double total = (count_ + added) * (std::log(precision) + log_normal_density(shift)) +
                       precision * (shift * sum_ - precision * (squares_ + added) / 2);
        for (const auto& [t, side, weight] : limits_)
            total += weight * log_normal_below(side * (shift - precision * t));
        return total;
    }

    /// Newton's method; the objective is concave in these parameters (Olsen, "Note on the
    /// uniqueness of the maximum likelihood estimator for the Tobit model"). One added detection
    /// gives it a maximum even if there are no others.
    void maximize() {
        const double count = count_ + 1, squares = squares_ + 1;
        double best = objective(shift_, precision_, 1);
        for (int iteration = 0; iteration < 100; ++iteration) {
            double by_shift = precision_ * sum_ - count * shift_;
            double by_precision = count / precision_ + shift_ * sum_ - precision_ * squares;
            // The negated Hessian is [a b; b c].
            double a = count, b = -sum_, c = count / (precision_ * precision_) + squares;
            for (const auto& [t, side, weight] : limits_) {
                const double z = side * (shift_ - precision_ * t);
                const double hazard = std::exp(log_normal_density(z) - log_normal_below(z));
                const double curvature = weight * std::clamp(hazard * (hazard + z), 0.0, 1.0);
                by_shift += weight * side * hazard;
                by_precision -= weight * side * hazard * t;
                a += curvature, b -= curvature * t, c += curvature * t * t;
            }
            const double to_shift = (c * by_shift - b * by_precision) / (a * c - b * b),
                         to_precision = (a * by_precision - b * by_shift) / (a * c - b * b);
            if (!(by_shift * to_shift + by_precision * to_precision > 1e-12 * count)) return;
            for (double step = 1;; step /= 2) {
                if (step < 1e-9) return;
                const double shift = shift_ + step * to_shift,
                             precision = precision_ + step * to_precision;
                const double reached = precision > 0 ? objective(shift, precision, 1) : -HUGE_VAL;
                if (!(reached > best)) continue;
                best = reached, shift_ = shift, precision_ = precision;
                break;
            }
        }
    }

    bool logs_;
    double origin_ = 0, unit_ = 0;
    double count_ = 0, sum_ = 0, squares_ = 0, log_jacobian_ = 0;
    std::vector<Limit> limits_;
    // The mean over the deviation, and one over the deviation, in the units above.
    double shift_ = 0, precision_ = 1;
};

/// Probabilities of cells: 2i is the point `edges[i]`, and 2i + 1 reaches from there to the next.
class SelfConsistent {
  public:
    SelfConsistent(const CensoredColumn& column, const CensoredNormal& prior) {
        const Thinned detections(column.detections), upper(column.upper_limits),
            lower(column.lower_limits);
        for (size_t k = 0; k < quantile_count; ++k)
            edges_.push_back(prior.value(quantile_score(k)));
        for (const Thinned* part : {&detections, &upper, &lower})
            edges_.insert(edges_.end(), part->values.begin(), part->values.end());
        if (!upper.values.empty()) add_tail(prior, column.upper_limits.front(), -1);
        if (!lower.values.empty()) add_tail(prior, column.lower_limits.back(), 1);
        std::sort(edges_.begin(), edges_.end());
        edges_.erase(std::unique(edges_.begin(), edges_.end()), edges_.end());

        prior_.assign(2 * edges_.size() - 1, 0.0);
        for (size_t i = 0; i + 1 < edges_.size(); ++i) {
            const double start = prior.score(edges_[i]), end = prior.score(edges_[i + 1]);
            const double mass = start > 0 ? normal_below(-start) - normal_below(-end)
                                          : normal_below(end) - normal_below(start);
            prior_[2 * i + 1] = std::max(mass, least_mass);
        }
        iterate(rows_at(detections), rows_at(upper), rows_at(lower));
    }

    /// Kolmogorov's statistic, for the distance from the prior.
    double misfit() const {
        double gap = 0, largest = 0;
        for (size_t cell = 0; cell < mass_.size(); ++cell)
            largest = std::max(largest, std::abs(gap += mass_[cell] - prior_[cell]));
        return largest * std::sqrt(rows_);
    }

    void write(double* quantiles) const {
        size_t cell = 0;
        double before = 0;
        for (size_t k = 0; k < quantile_count; ++k) {
            const double level = normal_below(quantile_score(k));
            while (cell + 1 < mass_.size() && before + mass_[cell] < level) before += mass_[cell++];
            const double start = edges_[cell / 2], end = edges_[(cell + 1) / 2];
            const double within = (level - before) / std::max(mass_[cell], least_mass);
            quantiles[k] = std::min(end, start + std::min(within, 1.0) * (end - start));
        }
    }

  private:
    static constexpr double least_mass = 1e-200;

    /// Cells beyond the outermost limit, which the prior's own quantiles may not reach.
    void add_tail(const CensoredNormal& prior, double limit, double side) {
        const double score = prior.score(limit), decay = std::max(1.0, side * score);
        edges_.push_back(limit);
        for (const double step : {0.25, 0.5, 1.0, 2.0, 4.0})
            edges_.push_back(prior.value(score + side * step / decay));
    }

    Values rows_at(const Thinned& part) const {
        Values rows(prior_.size());
        for (const double x : part.values) {
            const auto edge = std::lower_bound(edges_.begin(), edges_.end(), x) - edges_.begin();
            rows[2 * static_cast<size_t>(edge)] += part.weight;
        }
        return rows;
    }

    /// EM: each limit shares its row among the cells beyond it, in proportion to their mass.
    void iterate(const Values& detected, const Values& upper, const Values& lower) {
        const size_t cells = prior_.size();
        Values next(cells), claim(cells);
        const auto share_out = [&](const Values& limits, auto from_far_end) {
            double beyond = 0, claims = 0;
            for (size_t k = 0; k < cells; ++k) {
                const size_t cell = from_far_end(k);
                claim[k] = limits[cell] > 0 && beyond > 0 ? limits[cell] / beyond : 0;
                beyond += mass_[cell];
            }
            for (size_t k = cells; k-- > 0; claims += claim[k])
                next[from_far_end(k)] += claims * mass_[from_far_end(k)];
        };
        mass_ = prior_;
        for (int iteration = 0; iteration < 200; ++iteration) {
            for (size_t cell = 0; cell < cells; ++cell)
                next[cell] = detected[cell] + prior_rows * prior_[cell];
            share_out(upper, [](size_t k) { return k; });
            share_out(lower, [&](size_t k) { return cells - 1 - k; });
            rows_ = std::max(prior_rows, std::accumulate(next.begin(), next.end(), 0.0));
            double change = 0;
            for (size_t cell = 0; cell < cells; ++cell) {
                change += std::abs(next[cell] / rows_ - mass_[cell]);
                mass_[cell] = next[cell] / rows_;
            }
            if (change < 1e-6) return;
        }
    }

    Values edges_, prior_, mass_;
    double rows_ = 0;
};

}  // namespace

void fit_quantiles(CensoredColumn column, bool logarithms, double* quantiles) {
    bool positive = !logarithms;
    for (Values* part : {&column.detections, &column.upper_limits, &column.lower_limits}) {
        std::sort(part->begin(), part->end());
        positive = positive && (part->empty() || part->front() > 0);
    }
    const CensoredNormal normal(column, false);
    const SelfConsistent estimate(column, normal);
    if (!positive) return estimate.write(quantiles);

    const CensoredNormal log_normal(column, true);
    const double log_ratio = normal.log_likelihood() - log_normal.log_likelihood();
    // Most columns with no value under zero cannot have one, so it takes clear evidence to put any
    // there: the normal must be far likelier, and must fit.
    const bool is_normal =
        column.upper_limits.empty() && !column.lower_limits.empty()
            ? log_ratio > 0
            : log_ratio > decisive_log_ratio && estimate.misfit() < largest_misfit;
    if (is_normal) return estimate.write(quantiles);
    const SelfConsistent positive_estimate(column, log_normal);
    positive_estimate.write(quantiles);
    if (column.lower_limits.empty() || positive_estimate.misfit() < largest_misfit) return;

    // A log-normal that does not fit, as when one group lies near zero, still keeps values
    // positive. But its long tail would put them many times beyond a lower limit.
    Values tail(quantile_count);
    estimate.write(tail.data());
    for (size_t k = 0; k < quantile_count; ++k)
        quantiles[k] = std::min(quantiles[k], std::max(column.lower_limits.back(), tail[k]));
}

}  // namespace usc
