#include "usc/subspace/mixture/modes.hpp"

#include <algorithm>
#include <cmath>

namespace usc::subspace {
namespace {

using Draw = ModeFinder::Draw;

// Parts of a smooth pdf are widened by this, or their sum would ripple.
constexpr double smoothing = 1.5;

Modes of_density(const Objects& objects, size_t object, size_t column) {
    const Densities& pdfs = objects.densities;
    const double unit = objects.std(object, column);
    const double below = pdfs.below(object, column) / unit,
                 above = pdfs.above(object, column) / unit;
    Modes found;
    if (!pdfs.uniform[column] && std::abs(below - above) < 0.1) return found;
    // Each side of z in two parts.
    constexpr Modes::Mode normal[] = {{0.44, 0.073, 0.329}, {1.49, 0.19, 0.171}};
    constexpr Modes::Mode uniform[] = {{0.25, 1.0 / 48, 0.25}, {0.75, 1.0 / 48, 0.25}};
    const double location = (pdfs.location(object, column) - objects.mean(object, column)) / unit;
    for (const double side : {-below, above}) {
        for (const auto& part : pdfs.uniform[column] ? uniform : normal) {
            found.add(location + side * part.mean, smoothing * side * side * part.variance,
                      part.weight);
        }
    }
    return found;
}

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
Modes cut_into_modes(const std::vector<Draw>& draws, double sample_size) {
    std::array<Stretch, simd::max_modes - 1> stretches{
        Stretch(draws.data(), draws.data() + draws.size())};
    Modes best;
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
        Modes modes;
        double evidence = -static_cast<double>(count - 1) * (1 + 1.5 * std::log(sample_size));
        for (size_t s = 0; s < count; ++s) {
            // One more draw's worth of the pooled variance keeps a lone draw from being a spike.
            const double size = stretches[s].weight * sample_size;
            const double variance = (size * stretches[s].variance + pooled) / (size + 1);
            evidence += size * (std::log(stretches[s].weight) - 0.5 * std::log(variance + 1e-9));
            modes.add(stretches[s].mean, smoothing * variance, stretches[s].weight);
        }
        if (evidence > best_evidence) best = modes, best_evidence = evidence;
    }
    return best;
}

}  // namespace

Modes ModeFinder::operator()(size_t object, size_t column) {
    if (!(objects_.std(object, column) > 1e-300)) return {};
    return objects_.discrete() ? of_atoms(object, column) : of_density(objects_, object, column);
}

Modes ModeFinder::of_atoms(size_t object, size_t column) {
    const Atoms& atoms = objects_.atoms;
    const double mean = objects_.mean(object, column), per_unit = 1 / objects_.std(object, column);
    const bool weighted = atoms.weights && objects_.mass(object) > 0;
    draws_.clear();
    double total = 0, squared_weights = 0, skewness = 0, kurtosis = 0;
    for (size_t atom = atoms.begin(object); atom < atoms.end(object); ++atom) {
        const double z = (atoms.values(atom, column) - mean) * per_unit;
        const double weight = weighted ? atoms.weights[atom] / objects_.mass(object) : 1.0;
        if (!(std::abs(z) < 1e6 && weight > 1e-12)) continue;
        draws_.push_back({z, weight});
        total += weight;
        squared_weights += weight * weight;
        skewness += weight * z * z * z;
        kurtosis += weight * z * z * z * z;
    }
    if (draws_.size() < 2) return {};
    skewness /= total;
    kurtosis /= total;
    const double sample_size = total * total / squared_weights;
    // Kurtosis less squared skewness is 3 for a Gaussian, and 1 for two sharp modes.
    const bool looks_gaussian = kurtosis - skewness * skewness > 1.55 &&
                                skewness * skewness * sample_size < 54 &&
                                (kurtosis - 3) * (kurtosis - 3) * sample_size < 216;
    if (looks_gaussian && draws_.size() >= simd::max_modes) return {};

    for (Draw& draw : draws_) draw.weight /= total;
    std::sort(draws_.begin(), draws_.end(), [](Draw a, Draw b) {
        return a.value < b.value || (a.value == b.value && a.weight < b.weight);
    });
    Modes found = cut_into_modes(draws_, std::max(sample_size, 2.0));
    if (found.count == 0) return found;
    // A few draws may have missed parts of the pdf, so the plain Gaussian keeps a share.
    const double doubt = 1.0 / static_cast<double>(draws_.size());
    for (size_t m = 0; m < found.count; ++m) found.modes[m].weight *= 1 - doubt;
    found.add(0, 1, doubt);
    return found;
}

}  // namespace usc::subspace
