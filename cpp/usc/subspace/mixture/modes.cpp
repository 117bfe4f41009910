#include "usc/subspace/mixture/modes.hpp"

#include <algorithm>
#include <cmath>

namespace usc::subspace {
namespace {

struct Draw {
    double value, weight;
};

// Parts of a smooth pdf are widened by this, or their sum would ripple.
constexpr double smoothing = 1.5;
// Fewer draws often look like two modes by chance, and a narrower pdf's shape hardly matters.
constexpr size_t fewest_draws = 16;
constexpr double least_error = 0.1;

// Consecutive sorted draws.
struct Stretch {
    const Draw *begin, *end;
    double weight = 0, mean = 0, variance = 0;

    Stretch(const Draw* first = nullptr, const Draw* last = nullptr) : begin(first), end(last) {
        for (const Draw* draw = begin; draw < end; ++draw) {
            weight += draw->weight;
            mean += draw->weight * draw->value;
        }
        if (begin != end) mean /= weight;
        for (const Draw* draw = begin; draw < end; ++draw) {
            variance += draw->weight / weight * (draw->value - mean) * (draw->value - mean);
        }
    }

    // Where a cut removes the most variance, and how much.
    std::pair<double, const Draw*> best_cut() const {
        std::pair<double, const Draw*> best{0.0, nullptr};
        double left = 0, moment = 0;
        for (const Draw* draw = begin; draw + 1 < end; ++draw) {
            left += draw->weight;
            moment += draw->weight * (draw->value - mean);
            const double removed =
                moment * moment * weight / (left * std::max(weight - left, 1e-12));
            if (removed > best.first && draw[1].value > draw->value) best = {removed, draw + 1};
        }
        return best;
    }
};

// Cuts the draws into up to three stretches, as long as that pays for its parameters.
Shape cut_into_modes(const std::vector<Draw>& draws, double sample_size) {
    std::array<Stretch, 3> stretches{Stretch(draws.data(), draws.data() + draws.size())};
    Shape best;
    double best_evidence = 0;
    for (size_t count = 2; count <= stretches.size(); ++count) {
        std::pair<double, const Draw*> cut{0.0, nullptr};
        size_t widest = 0;
        for (size_t s = 0; s + 1 < count; ++s) {
            const auto candidate = stretches[s].best_cut();
            if (candidate.first > cut.first) cut = candidate, widest = s;
        }
        if (!cut.second) break;
        stretches[count - 1] = {cut.second, stretches[widest].end};
        stretches[widest] = {stretches[widest].begin, cut.second};

        double pooled = 0;
        for (size_t s = 0; s < count; ++s) pooled += stretches[s].weight * stretches[s].variance;
        Shape modes;
        double evidence = -static_cast<double>(count - 1) * (1 + 1.5 * std::log(sample_size));
        for (size_t s = 0; s < count; ++s) {
            // One more draw's worth of the pooled variance keeps a lone draw from being a spike.
            const double size = stretches[s].weight * sample_size;
            const double variance = (size * stretches[s].variance + pooled) / (size + 1);
            evidence += size * (std::log(stretches[s].weight) - 0.5 * std::log(variance + 1e-9));
            modes.pieces[modes.count++] = {stretches[s].mean, smoothing * variance + 1e-6,
                                           stretches[s].weight};
        }
        modes.importance = evidence / sample_size;
        if (evidence > best_evidence) best = modes, best_evidence = evidence;
    }
    return best;
}

}  // namespace

void add_shape_of_draws(const Objects& objects, size_t object, size_t column, double error,
                        bool modes_only, std::vector<Shape>& shapes) {
    const Atoms& atoms = objects.atoms;
    if (!(error > least_error) || atoms.count(object) < fewest_draws) return;
    const double mean = objects.mean(object, column), per_unit = 1 / objects.std(object, column);
    const bool weighted = atoms.weights && objects.mass(object) > 0;
    std::vector<Draw> draws;
    double total = 0, squared_weights = 0, skewness = 0, kurtosis = 0;
    for (size_t atom = atoms.begin(object); atom < atoms.end(object); ++atom) {
        const double z = (atoms.values(atom, column) - mean) * per_unit;
        const double weight = weighted ? atoms.weights[atom] / objects.mass(object) : 1.0;
        if (!(std::abs(z) < 1e6 && weight > 1e-12)) continue;
        draws.push_back({z, weight});
        total += weight;
        squared_weights += weight * weight;
        skewness += weight * z * z * z;
        kurtosis += weight * z * z * z * z;
    }
    if (draws.size() < 2) return;
    skewness /= total;
    kurtosis /= total;
    const double sample_size = total * total / squared_weights;
    // Kurtosis less squared skewness is 3 for a Gaussian, and 1 for two sharp modes.
    const bool looks_gaussian = kurtosis - skewness * skewness > 1.55 &&
                                skewness * skewness * sample_size < 54 &&
                                (kurtosis - 3) * (kurtosis - 3) * sample_size < 216;
    if (looks_gaussian || (modes_only && kurtosis - skewness * skewness > 1.2)) return;

    for (Draw& draw : draws) draw.weight /= total;
    std::sort(draws.begin(), draws.end(), [](Draw a, Draw b) {
        return a.value < b.value || (a.value == b.value && a.weight < b.weight);
    });
    Shape shape = cut_into_modes(draws, std::max(sample_size, 2.0));
    if (shape.count == 0) return;
    shape.column = column;
    shape.importance *= error;
    shape.standardize();
    shapes.push_back(shape);
}

}  // namespace usc::subspace
