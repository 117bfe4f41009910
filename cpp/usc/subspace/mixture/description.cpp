#include "usc/subspace/mixture/description.hpp"

#include <algorithm>
#include <cmath>

#include "usc/mixture/em.hpp"

namespace usc::subspace {
namespace {

// Correlations cost the square of the columns for each member, or the cube if members have errors
// of their own.
constexpr size_t most_correlated_exact = 512, most_correlated_noisy = 32;

// The estimate of the information that doubtful members take is noisy, and must leave some.
constexpr double most_taken = 0.8;

// Some columns of the objects, in standard units, each pdf as one Gaussian.
class Moments : public Source {
  public:
    Moments(const Objects& objects, const Space& space, const Rows& columns)
        : objects_(objects), space_(space), columns_(columns) {}

    size_t columns() const override { return columns_.size(); }
    const Matrix& shared_errors() const override { return none_; }
    Cell cell(size_t object, size_t a) const {
        const Column& column = space_.columns[columns_[a]];
        const double error =
            objects_.precise() ? 0 : column.scale.standard_error(objects_.std(object, columns_[a]));
        return {column.scale.standard(objects_.mean(object, columns_[a])),
                error == error ? error * error * column.error_factor : 0};
    }
    // Without the absorbed errors, which are the same for all.
    void read(size_t object, Pdf& pdf) const override {
        const size_t d = objects_.dimensions();
        const bool correlated = objects_.densities.factors && space_.correlated;
        pdf.values.clear(), pdf.variances.clear(), pdf.log_weights.assign(1, 0.0);
        pdf.errors = correlated ? Errors::correlated : Errors::shared;
        for (size_t a = 0; a < columns(); ++a) {
            const Cell own = cell(object, a);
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
    const Objects& objects_;
    const Space& space_;
    const Rows& columns_;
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

Description describe(const Model::Cluster& cluster, const Space& space, const Objects& objects,
                     const Assignment::Members& members, Run& run) {
    const size_t d = cluster.columns.size();
    const Moments source(objects, space, cluster.columns);
    Description found;
    Vector weights;
    double doubt = 0;
    for (size_t i = 0; i < members.objects.size(); ++i) {
        found.size += weights.emplace_back(members.degrees[i] * objects.mass(members.objects[i]));
        doubt += weights[i] * (1 - members.degrees[i]);
    }
    Component fit = deconvolved(source, members, weights, run);

    std::vector<Information> of_means(d), of_variances(d);
    for (size_t i = 0; i < members.objects.size(); ++i) {
        if (i % 4096 == 0) run.checkpoint();
        for (size_t a = 0; a < d; ++a) {
            const Cell cell = source.cell(members.objects[i], a);
            if (cell.value != cell.value) continue;
            const double p = 1 / std::max(diagonal(fit.covariance, a) + cell.variance -
                                              source.absorbed(a),
                                          cell.variance + 1e-14),
                         pull = p * (cell.value - fit.mean[a]);
            of_means[a].add(objects.mass(members.objects[i]), members.degrees[i], pull, p);
            of_variances[a].add(objects.mass(members.objects[i]), members.degrees[i],
                                (pull * pull - p) / 2, p * p / 2);
        }
    }
    // The share of the size's information that fitting the weight, the center and the spread takes.
    double taken = doubt / (found.size + 1e-300);
    Vector roots(d);
    for (size_t a = 0; a < d; ++a) {
        const Scale& scale = space.columns[cluster.columns[a]].scale;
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
        for (const Information* one : {&of_means[a], &of_variances[a]})
            taken += one->with_size * one->with_size / (doubt * one->complete + 1e-300);
    }
    found.size_error = std::sqrt(doubt / (1 - std::min(taken, most_taken)));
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
    if (static_cast<double>(d) < found.size && raise_to(correlation, Matrix(1, d, 1e-9)) > 0) {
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
    parallel_for(run, all.size(), [&](size_t g, size_t) {
        all[g] = describe(model.clusters[g], model.space, objects, assignment.clusters[g], run);
    });
    return all;
}

}  // namespace usc::subspace
