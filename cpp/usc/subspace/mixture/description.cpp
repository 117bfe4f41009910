#include "usc/subspace/mixture/description.hpp"

#include <algorithm>
#include <cmath>

#include "usc/mixture/em.hpp"
#include "usc/mixture/weighting.hpp"

namespace usc::subspace {
namespace {

// Correlations cost the square of the columns for each member, or the cube if members have errors
// of their own.
constexpr size_t most_correlated_exact = 512, most_correlated_noisy = 32;

// The estimate of the information that doubtful members take is noisy, and must leave some.
constexpr double most_taken = 0.8;

constexpr double fewest_detections = 3;

// Some columns of the objects, in standard units, each pdf as one Gaussian.
class Moments : public Source {
  public:
    Moments(const Objects& objects, const Space& space, const Rows& columns, const Rows& members,
            const Vector& weights)
        : objects_(objects),
          space_(space),
          columns_(columns),
          middles_(columns.size()),
          estimated_(columns.size()) {
        for (size_t a = 0; (objects.periods || objects.densities.limits) && a < columns.size();
             ++a) {
            const size_t j = columns[a];
            CircularMean middle(scale(a).period());
            double detections = 0;
            for (size_t i = 0; i < members.size(); ++i) {
                const double z = scale(a).standard(objects.mean(members[i], j));
                middle.add(z, weights[i]);
                detections += z == z && !objects.limit(members[i], j) ? weights[i] : 0;
            }
            middles_[a] = middle.value();
            estimated_[a] = objects.densities.limits && detections < fewest_detections;
        }
    }

    size_t columns() const override { return columns_.size(); }
    const Matrix& shared_errors() const override { return none_; }
    Cell cell(size_t object, size_t a) const {
        const Column& column = space_.columns[columns_[a]];
        const double error =
            objects_.precise() ? 0 : column.scale.standard_error(objects_.std(object, columns_[a]));
        const double z = column.scale.standard(objects_.mean(object, columns_[a]));
        return {
            column.scale.circle.filled ? nearest_image(z, middles_[a], column.scale.period()) : z,
            error == error ? error * error * column.error_factor : 0};
    }
    // With a limit or count as the value and error that have its effect on this Gaussian.
    Cell cell(size_t object, size_t a, double mean, double variance) const {
        const std::optional<Observation> one = observation(object, a);
        if (!one) return cell(object, a);
        double log_weight = 0;
        const Site site = one->count < large_count ? site_of(*one, mean, variance)
                                                   : site_of_large_count(*one, log_weight);
        return {site.value, site.variance + absorbed(a)};
    }
    const Scale& scale(size_t a) const { return space_.columns[columns_[a]].scale; }
    /// Whether there are too few detections to fit, so that the limits' own pdfs must do.
    bool is_estimated(size_t a) const { return estimated_[a]; }
    // Without the absorbed errors, which are the same for all.
    void read(size_t object, Pdf& pdf) const override {
        const size_t d = objects_.dimensions();
        const bool correlated = objects_.densities.factors && space_.correlated;
        pdf.values.clear(), pdf.variances.clear(), pdf.log_weights.assign(1, 0.0);
        pdf.errors = correlated ? Errors::correlated : Errors::shared;
        pdf.observations.clear();
        for (size_t a = 0; a < columns(); ++a) {
            const std::optional<Observation> one = observation(object, a);
            const bool observed = one && one->count < large_count;
            if (observed) pdf.observations.push_back(*one);
            const Cell own = observed ? Cell{NAN, 0} : cell(object, a, 0, 1);
            for (size_t b = 0; correlated && b < a; ++b) {
                const double* factor = objects_.densities.factor(object);
                pdf.variances.push_back(std::sqrt(own.variance * pdf.variances[triangle(b) + b]) *
                                        dot(factor + columns_[a] * d, factor + columns_[b] * d, d));
            }
            pdf.values.push_back(own.value);
            pdf.variances.push_back(
                own.variance > absorbed(a) * (1 + 1e-9) ? own.variance - absorbed(a) : 0);
            if (!correlated && pdf.variances.back() > 0) pdf.errors = Errors::independent;
        }
    }
    double absorbed(size_t a) const {
        return space_.columns[columns_[a]].absorbed * space_.columns[columns_[a]].error_factor;
    }

  private:
    std::optional<Observation> observation(size_t object, size_t a) const {
        const size_t j = columns_[a];
        const Counts& counted = objects_.densities.counted;
        if (objects_.counted() && !std::isnan(objects_.mean(object, j)))
            return Observation::counted(a, counted.counts(object, j), counted.exposure(object, j),
                                        scale(a).link(counted.links[j]));
        if (!objects_.limit(object, j) || estimated_[a]) return std::nullopt;
        const double error = scale(a).standard_error(objects_.measurement_error(object, j));
        return Observation::limit(
            a, objects_.limit(object, j), scale(a).standard(objects_.densities.location(object, j)),
            std::max(error * error * space_.columns[j].error_factor - absorbed(a), 0.0));
    }

    const Objects& objects_;
    const Space& space_;
    const Rows& columns_;
    Vector middles_;
    std::vector<bool> estimated_;
    const Matrix none_;
};

// The sandwich estimate of one parameter's variance, where doubt about the members takes its share
// of the information (Louis's identity).
struct Information {
    double complete = 0, missing = 0, scatter = 0, with_size = 0;

    void add(double weight, double degree, double score, double expected) {
        complete += weight * degree * expected;
        missing += weight * degree * (1 - degree) * score * score;
        scatter += weight * degree * degree * score * score;
        with_size += weight * degree * (1 - degree) * score;
    }
    double observed() const {
        return std::max(complete - missing, (1 - most_taken) * complete) + 1e-300;
    }
    // The scores of a few objects, or of equal ones, may scatter less than their errors say.
    double error() const { return std::sqrt(std::max(scatter, observed() / 2)) / observed(); }
};

Component deconvolved(const Moments& source, const Assignment::Members& members,
                      const Vector& weights, Run& run) {
    const size_t d = source.columns();
    const Table table(source, members.objects, weights, run);
    size_t noisy = 0;
    for (const Block& block : table.blocks)
        noisy += block.errors == Errors::shared ? 0 : block.rows();
    const Constraints constraints{false, 0, Matrix(1, d, 1e-14)};
    const Pass pass = [&](const Mixture& mixture) { return expectation(table, mixture, run); };
    const auto steps = [&](size_t most) { return Stopping{noisy == 0 ? 1 : most, 1e-4}; };
    Mixture one = run_em({{1, Vector(d), Matrix(1, d, 1.0)}}, pass, constraints, steps(30)).mixture;
    if (d > (4 * noisy > table.size ? most_correlated_noisy
             : noisy > 0            ? 4 * most_correlated_noisy
                                    : most_correlated_exact))
        return one[0];
    one[0].covariance = as_square(std::move(one[0].covariance));
    return run_em(std::move(one), pass, constraints, steps(d > 8 ? 6 : 30)).mixture[0];
}

// The root mean square of the members' errors in one column.
double usual_error(const Moments& source, const Rows& members, const Vector& weights, size_t a) {
    double sum = 0, total = 1e-300;
    for (size_t i = 0; i < members.size(); ++i)
        sum += weights[i] * source.cell(members[i], a).variance, total += weights[i];
    return std::sqrt(sum / total);
}

Description describe(const Model::Cluster& cluster, const Model& model, const Objects& objects,
                     const Assignment::Members& members, double total, Run& run) {
    const size_t d = cluster.columns.size();
    // Weights that are shares, and not counts, say nothing about the number of objects.
    const Weighting weighting{std::min(model.weight_unit, 1.0)};
    Description found;
    Vector weights;
    double doubt = 0;
    for (size_t i = 0; i < members.objects.size(); ++i) {
        found.size +=
            weights.emplace_back(members.degrees[i] * weighting.of(objects, members.objects[i]));
        doubt += weights[i] * (1 - members.degrees[i]);
    }
    const Moments source(objects, model.space, cluster.columns, members.objects, weights);
    Component fit = deconvolved(source, members, weights, run);

    std::vector<Information> of_means(d), of_variances(d);
    for (size_t i = 0; i < members.objects.size(); ++i) {
        if (i % 4096 == 0) run.checkpoint();
        const double weight = weighting.of(objects, members.objects[i]);
        for (size_t a = 0; a < d; ++a) {
            const Cell cell =
                source.cell(members.objects[i], a, fit.mean[a], diagonal(fit.covariance, a));
            if (cell.value != cell.value) continue;
            const double p = 1 / std::max(diagonal(fit.covariance, a) + cell.variance -
                                              source.absorbed(a),
                                          cell.variance + 1e-14),
                         pull = p * (cell.value - fit.mean[a]);
            of_means[a].add(weight, members.degrees[i], pull, p);
            of_variances[a].add(weight, members.degrees[i], (pull * pull - p) / 2, p * p / 2);
        }
    }
    // The share of the size's information that fitting the weight, the center and the spread takes.
    double taken = doubt / (found.size + 1e-300);
    Vector roots(d);
    for (size_t a = 0; a < d; ++a) {
        const Scale& scale = source.scale(a);
        // Fitting the center takes one object's worth of the scatter.
        const double fitted = diagonal(fit.covariance, a) +
                              (found.size > 2 ? 1 / of_means[a].observed() : 0) -
                              source.absorbed(a);
        const double variance = fitted > 1e-13 && fitted < 1e60 ? fitted : 0,
                     error = std::min(of_variances[a].error(), 1e60);
        roots[a] = std::sqrt(variance);
        found.center.push_back(scale.original(fit.mean[a]));
        found.center_error.push_back(scale.unit * std::min(of_means[a].error(), 1e30));
        found.spread.push_back(scale.unit * roots[a]);
        found.spread_error.push_back(
            scale.unit *
            (std::sqrt(variance + error) - std::sqrt(std::max(variance - error, 0.0))) /
            (variance > error ? 2 : 1 + variance / error));
        if (source.is_estimated(a)) {
            const double width = scale.unit * usual_error(source, members.objects, weights, a);
            found.spread[a] = std::hypot(found.spread[a], width);
            found.center_error[a] = std::hypot(found.center_error[a], width);
            found.spread_error[a] = std::hypot(found.spread_error[a], width);
        }
        for (const Information* one : {&of_means[a], &of_variances[a]})
            taken += one->with_size * one->with_size / (doubt * one->complete + 1e-300);
    }
    // The density of the other objects at the cluster has a weight, means and variances too.
    const double others = std::max(total / weighting.unit - found.size, doubt + 1);
    const double left = 1 - std::min(taken, most_taken),
                 of_others = static_cast<double>(2 * d + 1) * std::pow(doubt / left, 2) / others;
    found.size_error = weighting.unit * std::sqrt(doubt / left + of_others);
    found.size *= weighting.unit;
    if (is_diagonal(fit.covariance)) return found;
    Matrix& correlation = found.correlation = std::move(fit.covariance);
    for (size_t a = 0; a < d; ++a) {
        for (size_t b = 0; b < d; ++b)
            correlation(a, b) = a == b ? 1
                                : roots[a] * roots[b] > 0
                                    ? correlation(a, b) / (roots[a] * roots[b])
                                    : 0;
    }
    // Taking the errors out may have left it indefinite.
    if (static_cast<double>(d) < found.size / weighting.unit &&
        raise_to(correlation, Matrix(1, d, 1e-9)) > 0) {
        for (size_t a = 0; a < d; ++a) roots[a] = std::sqrt(correlation(a, a));
        for (size_t cell = 0; cell < d * d; ++cell)
            correlation.values[cell] /= roots[cell / d] * roots[cell % d];
    }
    return found;
}

}  // namespace

std::vector<Description> describe(const Model& model, const Objects& objects,
                                  const Assignment& assignment, Run& run) {
    std::vector<Description> all(model.clusters.size());
    double total = 0;
    for (size_t i = 0; i < objects.size(); ++i) total += Weighting().of(objects, i);
    parallel_for(run, all.size(), [&](size_t g, size_t) {
        all[g] = describe(model.clusters[g], model, objects, assignment.clusters[g], total, run);
    });
    return all;
}

}  // namespace usc::subspace
