#include "usc/density/extents.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "usc/support/parallel.hpp"

namespace usc::density {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
// Bounds are widened by this, so that rounding never settles a pair that is on the boundary.
constexpr double safety = 1e-9;
// No draw from a continuous pdf is further out than this many standard deviations.
constexpr double furthest_draw = 7;

/// How a pdf lies around its mean, in scaled units. Places with a missing value count as absent.
struct Scatter {
    double mass = 0;
    double mean_square = 0;  ///< Of the distance from the mean.
    double deviation = 0;    ///< At least the standard deviation in every direction.
    double furthest = 0;
    double bias = 0;  ///< How far the stored mean is from the true one.
};

/// Measures discrete pdfs, one at a time.
class AtomGauge {
  public:
    AtomGauge(const Objects& objects, double scale)
        : objects_(objects), d_(objects.dimensions()), scale_(scale) {}

    Scatter operator()(size_t object) {
        const Atoms& atoms = objects_.atoms;
        const double* mean = objects_.mean.row(object);
        const bool keep = d_ >= least_gram_columns && atoms.count(object) <= most_gram_atoms;
        shift_.assign(d_, 0.0);
        steps_.resize((keep ? atoms.count(object) : 1) * d_);
        weights_.clear();
        Scatter scatter;
        for (size_t atom = atoms.begin(object); atom < atoms.end(object); ++atom) {
            const double* values = atoms.values.row(atom);
            double* step = &steps_[weights_.size() * d_];
            for (size_t j = 0; j < d_; ++j) step[j] = (values[j] - mean[j]) * scale_;
            const double weight = atoms.weight(object, atom), square = dot(step, step);
            if (weight == 0 || std::isnan(square)) continue;
            scatter.mass += weight;
            scatter.mean_square += weight * square;
            scatter.furthest = std::max(scatter.furthest, square);
            for (size_t j = 0; j < d_; ++j) shift_[j] += weight * step[j];
            if (keep) weights_.push_back(weight);
        }
        if (scatter.mass == 0) return scatter;
        // Both the trace and the Frobenius norm bound a covariance's largest eigenvalue.
        const double variance = std::fmin(scatter.mean_square, keep ? frobenius_norm() : infinity);
        scatter.deviation = std::sqrt(variance / scatter.mass);
        scatter.bias = std::sqrt(dot(shift_.data(), shift_.data())) / scatter.mass;
        scatter.mean_square /= scatter.mass;
        scatter.furthest = std::sqrt(scatter.furthest);
        return scatter;
    }

  private:
    // The norm is the tighter bound, but pays for itself only in many columns with few atoms.
    static constexpr size_t least_gram_columns = 5;
    static constexpr size_t most_gram_atoms = 64;

    double dot(const double* a, const double* b) const {
        return std::inner_product(a, a + d_, b, 0.0);
    }

    double frobenius_norm() const {
        double sum = 0;
        for (size_t a = 0; a < weights_.size(); ++a) {
            for (size_t b = 0; b <= a; ++b) {
                const double product = dot(&steps_[a * d_], &steps_[b * d_]);
                sum += (a == b ? 1 : 2) * weights_[a] * weights_[b] * product * product;
            }
        }
        return std::sqrt(sum);
    }

    const Objects& objects_;
    size_t d_;
    double scale_;
    std::vector<double> shift_;
    std::vector<double> steps_;  ///< From the mean to each atom that is kept.
    std::vector<double> weights_;
};

Scatter scatter_of_density(const Objects& objects, size_t object, double scale) {
    Scatter scatter;
    for (size_t j = 0; j < objects.dimensions(); ++j) {
        const double deviation = objects.std(object, j) * scale;
        if (std::isnan(deviation)) return {};
        scatter.mean_square += deviation * deviation;
        scatter.deviation = std::max(scatter.deviation, deviation);
    }
    if (objects.densities.factors) scatter.deviation = std::sqrt(scatter.mean_square);
    scatter.mass = objects.mass(object);
    scatter.furthest = scatter.mean_square > 0 ? infinity : 0;
    return scatter;
}

/// The variances of two objects add up along the line between their means, so Cantelli's inequality
/// bounds the gap beyond the radius by a hypotenuse.
double reach_of(const Scatter& scatter, const Objects& objects, double threshold) {
    const double deviations = std::sqrt((1 - threshold) / threshold + safety);
    if (!objects.discrete()) {
        // Limits and counts are skewed, and their tails may be long.
        if (!objects.densities.plain()) return deviations * scatter.deviation;
        // Half of a symmetric difference points away from the other object.
        if (objects.densities.symmetric() && threshold >= 0.5) return 0;
        return std::min(deviations, furthest_draw) * scatter.deviation;
    }
    // Biases and furthest atoms add up in full, so they enter the hypotenuse stretched.
    const double cantelli = deviations * scatter.deviation;
    if (deviations <= 2) return std::fmin(cantelli + 3 * scatter.bias, infinity);
    return std::sqrt(2.0) * std::fmin(scatter.furthest, cantelli + scatter.bias);
}

/// Whether two objects might come within the radius the longer way round some circle.
bool may_meet_both_ways(const Objects& objects, Radius radius) {
    for (size_t j = 0; j < objects.dimensions(); ++j) {
        const double room = (objects.period(j) / 2 - radius.scaled / radius.scale) / 2;
        for (size_t i = 0; objects.period(j) > 0 && !objects.precise() && i < objects.size(); ++i) {
            if (!objects.discrete()) {
                const Densities& pdfs = objects.densities;
                if (furthest_draw * (pdfs.below(i, j) + pdfs.above(i, j)) >= room) return true;
                continue;
            }
            for (size_t atom = objects.atoms.begin(i); atom < objects.atoms.end(i); ++atom) {
                if (std::abs(objects.atoms.values(atom, j) - objects.mean(i, j)) >= room)
                    return true;
            }
        }
    }
    return false;
}

/// Then there is no one line between the means. The gap beyond the radius is at most the distance
/// between the two errors, and Markov's inequality bounds the square of that.
double reach_in_any_direction(const Scatter& scatter, double threshold) {
    const double markov =
        std::sqrt((scatter.mean_square + scatter.bias * scatter.bias) / threshold);
    return std::fmin(markov, infinity);
}

/// Two objects that are each within their margin with the square root of the threshold are both
/// there often enough. Markov's inequality gives such a margin.
double margin_of(const Scatter& scatter, double threshold) {
    const double needed = std::sqrt(threshold) / scatter.mass;
    if (needed >= 1) return needed == 1 ? scatter.furthest : infinity;
    return std::min(scatter.furthest, std::sqrt(scatter.mean_square / (1 - needed)));
}

}  // namespace

Neighbourhood::Neighbourhood(double eps, double probability, const double* periods)
    : threshold(probability) {
    radius.periods = periods;
    radius.scale = std::ldexp(1.0, -std::clamp(std::ilogb(eps), -1022, 1022));
    radius.scaled = eps * radius.scale;
}

std::vector<Extent> measure_extents(const Objects& objects, const Neighbourhood& neighbourhood,
                                    const PairTest& test, Run& run) {
    const auto radius = neighbourhood.radius;
    const double threshold = neighbourhood.threshold;
    const Radius diameter{radius.scale, 2 * radius.scaled * (1 + safety), radius.periods};
    const bool both_ways = may_meet_both_ways(objects, radius);
    const size_t atoms = objects.discrete() ? objects.atoms.values.rows / objects.size() : 1;
    std::vector<Extent> extents(objects.size());
    const auto measure_block = [&](size_t begin, size_t end, size_t) {
        AtomGauge scatter_of_atoms(objects, radius.scale);
        PairTest::Scratch scratch;
        for (size_t i = begin; i < end; ++i) {
            const Scatter scatter = objects.discrete()
                                        ? scatter_of_atoms(i)
                                        : scatter_of_density(objects, i, radius.scale);
            // A neighbour needs the threshold's worth of this pdf in one ball, where two draws from
            // it would then meet. Wide objects would otherwise be candidates for every other.
            if (scatter.mass < threshold * (1 - safety) ||
                (scatter.mean_square > radius.scaled * radius.scaled &&
                 !test.passes(i, i, diameter, threshold * threshold * (1 - safety), scratch))) {
                extents[i].isolated = true;
            } else {
                const double slack = scatter.furthest > 0 ? safety : 0;
                const double reach = both_ways ? reach_in_any_direction(scatter, threshold)
                                               : reach_of(scatter, objects, threshold);
                extents[i].reach = reach * (1 + slack) + slack;
                extents[i].margin = margin_of(scatter, threshold) * (1 + slack) + slack;
            }
        }
    };
    parallel_blocks(run, objects.size(), block_size(4 * atoms * objects.dimensions()),
                    measure_block);
    return extents;
}

}  // namespace usc::density
