#include "usc/centers/cost/closed_forms.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>

#include "usc/support/linear_algebra.hpp"
#include "usc/support/parallel.hpp"
#include "usc/support/sum.hpp"

namespace usc::centers {
namespace {

constexpr double root_pi = 1.7724538509055160, root_two = 1.4142135623730951;
// Correlated Gaussians need an eigensystem each: beyond this many steps in all, sampling is used.
constexpr double most_eigen_work = 1e8;

// A normal pdf has 1e-19 of its mass beyond this many standard deviations.
constexpr double normal_reach = 9;
// An error of this many periods covers the circle as evenly as any larger one.
constexpr double most_turns = 64;

// E max(scale * z - gap, 0) for gap >= 0, where z is standard normal or uniform on [-1, 1].
double overshoot(double scale, double gap, bool uniform) {
    if (gap >= (uniform ? 1 : 40) * scale) return 0;
    const double t = gap / scale;
    if (uniform) return scale * (1 - t) * (1 - t) / 4;
    return scale * (std::exp(-t * t / 2) / (root_two * root_pi) - t * std::erfc(t / root_two) / 2);
}

double manhattan(const Objects& objects, size_t i, const double* center) {
    const Densities& pdfs = objects.densities;
    double sum = 0;
    for (size_t j = 0; j < objects.dimensions(); ++j) {
        if (std::isnan(objects.mean(i, j))) continue;
        const double gap = center[j] - pdfs.location(i, j),
                     to_mean = center[j] - objects.mean(i, j);
        sum += gap >= 0 ? to_mean + 2 * overshoot(pdfs.above(i, j), gap, pdfs.uniform[j])
                        : 2 * overshoot(pdfs.below(i, j), -gap, pdfs.uniform[j]) - to_mean;
    }
    return sum;
}

// Writes the center, moved by whole periods to be nearest to the object. Says whether it is then
// nearest to all of the pdf.
bool unroll(const Objects& objects, size_t i, const double* center, double* out) {
    const Densities& pdfs = objects.densities;
    std::copy_n(center, objects.dimensions(), out);
    for (size_t j = 0; j < objects.dimensions(); ++j) {
        const double period = objects.period(j), location = pdfs.location(i, j);
        if (period == 0 || std::isnan(location)) continue;
        const double gap = shorter_way(center[j] - location, period),
                     reach = pdfs.uniform[j] ? 1 : normal_reach;
        if (std::abs(gap) + reach * std::max(pdfs.below(i, j), pdfs.above(i, j)) > period / 2)
            return false;
        out[j] = location + gap;
    }
    return true;
}

// What one side of a pdf adds to the expected square of the shorter way from a center. The location
// is `gap` beyond that center, towards this side. Past each odd number of half turns, the square
// falls short of the straight one by a further 2 * period * (the distance past that place).
double half_square(double gap, double scale, bool uniform, double period) {
    scale = std::min(scale, most_turns * period);
    double sum =
        gap * gap / 2 + 2 * gap * overshoot(scale, 0, uniform) + scale * scale / (uniform ? 6 : 2);
    for (double turn = period / 2 - gap; turn < normal_reach * scale; turn += period)
        sum -= 2 * period * overshoot(scale, turn, uniform);
    return sum;
}

// For Q = |X - center|^2 with mean 1 and Laplace transform M, E sqrt(Q) is
// 1 + integral of (exp(-t) - M(t)) t^(-3/2) dt / (2 sqrt(pi)). With ln t = v - exp(-v - 3) the
// integrand is smooth and falls fast at both ends, so the trapezoid rule is exact to about 1e-10.
class GaussianDistance {
  public:
    explicit GaussianDistance(const Objects& objects)
        : objects_(objects), gaps_(objects.dimensions()), variances_(objects.dimensions()) {
        for (size_t n = 0; n < node_count; ++n) {
            const double v = first_node + step * static_cast<double>(n), squeeze = std::exp(-v - 3);
            const double t = std::exp(v - squeeze);
            nodes_[n] = {t, std::exp(-t), step * (1 + squeeze) / (2 * root_pi * std::sqrt(t))};
        }
    }

    double operator()(size_t i, const double* center) {
        const size_t d = gaps_.size();
        double unit = 0;
        for (size_t j = 0; j < d; ++j) {
            gaps_[j] = zero_if_nan(objects_.mean(i, j) - center[j]);
            unit = std::max({unit, std::abs(gaps_[j]), deviation(i, j)});
        }
        if (unit == 0) return 0;
        double mean_square = 0;
        for (size_t j = 0; j < d; ++j) {
            gaps_[j] /= unit;
            variances_[j] = (deviation(i, j) / unit) * (deviation(i, j) / unit);
            mean_square += gaps_[j] * gaps_[j] + variances_[j];
        }
        if (objects_.densities.factors) rotate_to_principal_axes(i, unit);
        double sum = 1;
        for (const Node* node = nodes_; node < nodes_ + node_count; node += batch) {
            double t[batch], transforms[batch];
            for (size_t b = 0; b < batch; ++b) t[b] = node[b].t / mean_square;
            transform(t, transforms);
            for (size_t b = 0; b < batch; ++b)
                sum += (node[b].exponential - transforms[b]) * node[b].weight;
            if (transforms[batch - 1] * node[batch - 1].weight < 1e-12) break;
        }
        return unit * std::sqrt(mean_square) * sum;
    }

  private:
    static constexpr double first_node = -5.2, step = 0.4;
    static constexpr size_t node_count = 72, batch = 4;

    double deviation(size_t i, size_t j) const { return zero_if_nan(objects_.std(i, j)); }

    // M at a few points side by side. A run of columns shares one division: each factor is below
    // 1e11, so their common denominator cannot overflow.
    void transform(const double* t, double* out) const {
        using Pair = double __attribute__((vector_size(16)));
        constexpr size_t run = 16, pairs = batch / 2;
        const Pair twice[pairs] = {{2 * t[0], 2 * t[1]}, {2 * t[2], 2 * t[3]}};
        Pair product[pairs] = {{1, 1}, {1, 1}}, exponent[pairs] = {};
        for (size_t first = 0; first < gaps_.size(); first += run) {
            Pair above[pairs] = {}, below[pairs] = {{1, 1}, {1, 1}};
            for (size_t j = first; j < std::min(first + run, gaps_.size()); ++j) {
                for (size_t p = 0; p < pairs; ++p) {
                    const Pair spread = 1 + twice[p] * variances_[j];
                    above[p] = above[p] * spread + gaps_[j] * gaps_[j] * below[p];
                    below[p] *= spread;
                }
            }
            for (size_t p = 0; p < pairs; ++p) {
                exponent[p] += above[p] / below[p];
                product[p] *= below[p];
            }
        }
        for (size_t b = 0; b < batch; ++b)
            out[b] = std::exp(-t[b] * exponent[b / 2][b % 2]) / std::sqrt(product[b / 2][b % 2]);
    }

    struct Node {
        double t, exponential, weight;
    };

    void rotate_to_principal_axes(size_t i, double unit) {
        const size_t d = gaps_.size();
        const double* factor = objects_.densities.factor(i);
        Matrix covariance(d, d);
        for (size_t a = 0; a < d; ++a) {
            for (size_t b = 0; b < d; ++b) {
                covariance(a, b) =
                    (deviation(i, a) / unit) * (deviation(i, b) / unit) *
                    std::inner_product(factor + a * d, factor + (a + 1) * d, factor + b * d, 0.0);
            }
        }
        const Eigensystem axes = symmetric_eigensystem(std::move(covariance));
        const std::vector<double> gaps = gaps_;
        for (size_t j = 0; j < d; ++j) {
            gaps_[j] = std::inner_product(gaps.begin(), gaps.end(), axes.vectors.row(j), 0.0);
            variances_[j] = std::max(axes.values[j], 0.0);
        }
    }

    const Objects& objects_;
    std::vector<double> gaps_, variances_;
    Node nodes_[node_count];
};

}  // namespace

std::vector<double> exact_distances(const Objects& objects, Metric metric, MatrixView centers,
                                    const std::int64_t* labels, Run& run) {
    const size_t n = objects.size(), d = objects.dimensions();
    const size_t eigen_work = objects.densities.factors ? d * d * d : 0;
    const bool gaussian =
        metric == Metric::euclidean && objects.gaussian() &&
        static_cast<double>(n) * static_cast<double>(eigen_work) <= most_eigen_work;
    if (!gaussian && (metric != Metric::manhattan || !objects.densities.plain())) return {};
    const size_t block = block_size(16 * d + eigen_work);
    auto distances = large_vector<std::vector<double>>(n);
    const bool wraps = objects.periods != nullptr;
    std::atomic<bool> exact{true};
    parallel_blocks(run, n, block, [&](size_t begin, size_t end, size_t) {
        GaussianDistance euclidean(objects);
        std::vector<double> unrolled(wraps ? d : 0);
        for (size_t i = begin; i < end; ++i) {
            const double* center = centers.row(static_cast<size_t>(labels[i]));
            if (wraps) {
                if (!exact || !unroll(objects, i, center, unrolled.data()))
                    return exact.store(false);
                center = unrolled.data();
            }
            distances[i] = gaussian ? euclidean(i, center) : manhattan(objects, i, center);
        }
    });
    if (!exact) distances.clear();
    return distances;
}

double mean_square_on_torus(const Objects& objects, size_t i, const double* center) {
    const Densities& pdfs = objects.densities;
    double sum = 0;
    for (size_t j = 0; j < objects.dimensions(); ++j) {
        const double period = objects.period(j), to_mean = objects.mean(i, j) - center[j];
        if (std::isnan(to_mean)) continue;
        const double gap = shorter_way(pdfs.location(i, j) - center[j], period);
        sum += period > 0 ? half_square(gap, pdfs.above(i, j), pdfs.uniform[j], period) +
                                half_square(-gap, pdfs.below(i, j), pdfs.uniform[j], period)
                          : to_mean * to_mean + objects.std(i, j) * objects.std(i, j);
    }
    return sum;
}

double sum_by_mass(const Objects& objects, const std::vector<double>& values, Run& run) {
    return parallel_sum(run, values.size(), block_size(1), [&](size_t i) {
        return objects.mass(i) > 0 ? objects.mass(i) * values[i] : 0.0;
    });
}

bool has_fourth_powers(const Objects& objects, const Space& space) {
    return space.metric() == Metric::euclidean && !space.geometry().wide && !objects.periods &&
           !objects.discrete() && objects.densities.symmetric() && objects.densities.plain() &&
           !objects.densities.factors;
}

void fourth_powers(const Objects& objects, size_t i, const Space& space, const Matrix& centers,
                   std::vector<double>& scratch, double* out) {
    const size_t d = objects.dimensions();
    scratch.resize(2 * d);
    double *mean = scratch.data(), *variances = mean + d;
    space.embed(objects.mean.row(i), mean);
    double variance = 0, of_squares = 0;
    for (size_t j = 0; j < d; ++j) {
        variances[j] = std::pow(space.embed_cost(zero_if_nan(objects.std(i, j)), 0), 2);
        variance += variances[j];
        // The variance of a squared error.
        of_squares += (objects.densities.uniform[j] ? 0.8 : 2.0) * variances[j] * variances[j];
    }
    const bool holes = space.geometry().holes;
    for (size_t c = 0; c < centers.rows; ++c) {
        double squares = 0, along = 0;
        for (size_t j = 0; j < d; ++j) {
            const double gap =
                holes ? zero_if_nan(mean[j] - centers(c, j)) : mean[j] - centers(c, j);
            squares += gap * gap;
            along += gap * gap * variances[j];
        }
        out[c] =
            squares * (squares + 2 * variance) + 4 * along + (variance * variance + of_squares);
    }
}

void label_clear_cases(const Objects& objects, size_t begin, size_t end, const Space& space,
                       const Matrix& centers, double margin, std::int64_t* labels) {
    const size_t count = end - begin, d = objects.dimensions();
    Cloud means(space.geometry(), d, numbers_below(count + 1), false);
    std::vector<double> place(d), nearest(count, HUGE_VAL), second = nearest;
    for (size_t i = 0; i < count; ++i) {
        space.embed(objects.mean.row(begin + i), place.data());
        means.set(i, place.data(), 1);
    }
    Column distances(padded(count));
    for (size_t c = 0; c < centers.rows; ++c) {
        means.distances(centers.row(c), 0, distances.size(), distances.data());
        for (size_t i = 0; i < count; ++i) {
            second[i] = std::min(second[i], std::max(nearest[i], distances[i]));
            labels[begin + i] =
                distances[i] < nearest[i] ? static_cast<std::int64_t>(c) : labels[begin + i];
            nearest[i] = std::min(nearest[i], distances[i]);
        }
    }
    // Without convexity, an object may also be nearer to another center than its mean is.
    if (means.wraps()) margin += 1;
    const bool manhattan = space.metric() == Metric::manhattan;
    const double per_unit = space.embed_cost(1, 0);
    for (size_t i = 0; i < count; ++i) {
        double sum = 0;
        for (size_t j = 0; j < d; ++j) {
            const double error = zero_if_nan(objects.std(begin + i, j)) * per_unit;
            sum += manhattan ? error : error * error;
        }

        const double worst = nearest[i] + margin * (manhattan ? sum : std::sqrt(sum));
        if (!(worst * (1 + 1e-9) < second[i])) labels[begin + i] = -1;
    }
}

}  // namespace usc::centers
