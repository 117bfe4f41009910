#include "usc/density/pair_test.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <utility>

#include "usc/data/sampling.hpp"
#include "usc/simd/dispatch.hpp"
#include "usc/support/random.hpp"

namespace usc::density {
namespace {

using simd::atoms_per_step;
using simd::draws_per_step;

constexpr size_t most_steps = 2048 / draws_per_step;
// Drawing stops when the count is this many standard deviations from what is needed.
constexpr double clear_deviations = 3.5;
// Fifty pairs that weigh 0.1 * 0.1 each must reach one half, however their sum is rounded.
constexpr double rounding = 1e-12;
// A drawn pair of atoms costs about as much as this many pairs in the kernel.
constexpr size_t drawn_pair_cost = 128;
constexpr double log_odds_against_error = 35;
constexpr size_t steps_between_checkpoints = 1 << 16;

/// The Kullback-Leibler divergence between two coins, for 0 < `expected` < 1.
double divergence(double seen, double expected) {
    const auto term = [](double p, double q) { return p > 0 ? p * std::log(p / q) : 0.0; };
    return term(seen, expected) + term(1 - seen, 1 - expected);
}

}  // namespace

PairTest::PairTest(const Objects& objects, Run& run)
    : objects_(objects),
      run_(run),
      kernels_(simd::kernels<simd::DensityKernels>()),
      shapes_(objects, 2 * most_steps * draws_per_step, run),
      ones_(objects.dimensions(), 1) {
    if (!objects.discrete()) draw_standard_values();
}

void PairTest::draw_standard_values() {
    const size_t d = objects_.dimensions();
    const std::vector<double> zeros(d, 0.0), ones(d, 1.0);
    Objects standard;
    standard.mean = standard.densities.location = {zeros.data(), 1, d};
    standard.densities.below = standard.densities.above = {ones.data(), 1, d};
    standard.densities.uniform = objects_.densities.uniform;
    if (!own_factors()) standard.densities.factors = objects_.densities.factors;

    const size_t rows = own_factors() ? 2 * d : d;
    table_size_ = rows * draws_per_step;
    standard_draws_.resize(2 * most_steps * table_size_);
    std::vector<double> draws(table_size_);
    Random random(run_.seed());
    for (size_t table = 0; table < 2 * most_steps; ++table) {
        run_.checkpoint();
        draw(standard, 0, draws_per_step, random.bits(), draws.data());
        random.normals(draws.data() + d * draws_per_step, (rows - d) * draws_per_step);
        float* out = &standard_draws_[table * table_size_];
        for (size_t j = 0; j < rows; ++j) {
            for (size_t s = 0; s < draws_per_step; ++s)
                *out++ = static_cast<float>(draws[j < d ? s * d + j : j * draws_per_step + s]);
        }
    }
}

bool PairTest::passes(size_t first, size_t second, Radius radius, double probability,
                      Scratch& scratch) const {
    // Draws and rounding must not depend on which of the two asks.
    if (first > second) std::swap(first, second);
    probability *= 1 - rounding;
    const double both_present = objects_.mass(first) * objects_.mass(second);
    if (both_present <= probability) return false;
    if (!objects_.discrete())
        return by_densities(first, second, radius, probability / both_present, scratch);
    const Verdict verdict =
        by_drawn_atoms(first, second, radius, probability / both_present, scratch);
    if (verdict != Verdict::unclear) return verdict == Verdict::yes;
    return by_atoms(first, second, radius, probability, scratch);
}

bool PairTest::by_atoms(size_t first, size_t second, Radius radius, double probability,
                        Scratch& scratch) const {
    const Atoms& atoms = objects_.atoms;
    const size_t d = objects_.dimensions(), begin = atoms.begin(second);
    const simd::AtomRun others{atoms.values.row(begin),
                               atoms.weights ? atoms.weights + begin : nullptr,
                               atoms.weight(second, begin), atoms.count(second)};
    const bool long_steps = atoms.count(first) * others.count * d > steps_between_checkpoints;
    const double equal_weight = atoms.weight(first, atoms.begin(first));
    scratch.points.resize(d * atoms_per_step);
    double near = 0, unseen = objects_.mass(first);
    for (size_t atom = atoms.begin(first); atom < atoms.end(first); atom += atoms_per_step) {
        if (long_steps) run_.checkpoint();
        const size_t count = std::min(atoms_per_step, atoms.end(first) - atom);
        for (size_t a = 0; a < count; ++a) {
            const double* values = atoms.values.row(atom + a);
            for (size_t j = 0; j < d; ++j) scratch.points[j * atoms_per_step + a] = values[j];
        }
        double weights[atoms_per_step];
        kernels_.weigh_near(scratch.points.data(), d, others, radius, weights);
        for (size_t a = 0; a < count; ++a) {
            const double weight = atoms.weights ? atoms.weights[atom + a] : equal_weight;
            near += weight * weights[a];
            unseen -= weight;
        }
        if (near >= probability) return true;
        if (near + unseen * objects_.mass(second) + rounding < probability) return false;
    }
    return false;
}

// Objects with hundreds of atoms have too many pairs to weigh them all each time. A few drawn pairs
// settle most cases, and by Chernoff's bound wrongly in fewer than one of 10^14.
PairTest::Verdict PairTest::by_drawn_atoms(size_t first, size_t second, Radius radius,
                                           double probability, Scratch& scratch) const {
    const size_t d = objects_.dimensions();
    const size_t budget =
        objects_.atoms.count(first) * objects_.atoms.count(second) / drawn_pair_cost;
    Random random(run_.seed(), first * objects_.size() + second);
    size_t drawn = 0, near = 0;
    for (size_t batch = 64; drawn + batch <= budget; batch = std::min<size_t>(drawn, 4096)) {
        run_.checkpoint();
        scratch.draws.resize(2 * batch * d);
        double *a = scratch.draws.data(), *b = a + batch * d;
        draw(objects_, first, batch, random.bits(), a);
        draw(objects_, second, batch, random.bits(), b);
        for (size_t s = 0; s < batch; ++s) {
            near +=
                squared_distance(a + s * d, b + s * d, d, radius) <= radius.scaled * radius.scaled;
        }
        drawn += batch;
        const double share = static_cast<double>(near) / static_cast<double>(drawn);
        if (static_cast<double>(drawn) * divergence(share, probability) > log_odds_against_error)
            return share > probability ? Verdict::yes : Verdict::no;
    }
    return Verdict::unclear;
}

// The kernel knows only normal and uniform pdfs, so an object with a limit or a count gives it
// finished deviations from its location, as if they were standard draws.
simd::DrawnObject PairTest::with_shapes(size_t object, const simd::DrawnObject& drawn, size_t table,
                                        double scale, AlignedVector<float>& deviations) const {
    const Densities& pdfs = objects_.densities;
    const size_t d = objects_.dimensions();
    deviations.resize(d * draws_per_step);
    for (size_t j = 0; j < d; ++j) {
        float* out = &deviations[j * draws_per_step];
        if (const float* shape = shapes_.draws(object, j)) {
            const auto shift = static_cast<float>(
                           (objects_.mean(object, j) - pdfs.location(object, j)) * scale),
                       spread = static_cast<float>(objects_.std(object, j) * scale);
            for (size_t s = 0; s < draws_per_step; ++s)
                out[s] = shift + spread * shape[table * draws_per_step + s];
            continue;
        }
        std::copy_n(drawn.draws + j * draws_per_step, draws_per_step, out);
        if (drawn.factor && !pdfs.uniform[j]) {
            std::fill_n(out, draws_per_step, 0.0f);
            for (size_t k = 0; k < d; ++k) {
                for (size_t s = 0; s < draws_per_step; ++s)
                    out[s] += drawn.factor[j * d + k] * drawn.draws[(d + k) * draws_per_step + s];
            }
        }
        const float below = drawn.below[j], above = drawn.above[j];
        for (size_t s = 0; s < draws_per_step; ++s) out[s] *= out[s] < 0 ? below : above;
    }
    return {ones_.data(), ones_.data(), nullptr, deviations.data()};
}

bool PairTest::by_densities(size_t first, size_t second, Radius radius, double probability,
                            Scratch& scratch) const {
    const Densities& pdfs = objects_.densities;
    const size_t d = objects_.dimensions();
    scratch.parameters.resize(6 * d + 2 * pdfs.factor_stride);
    float* const offset = scratch.parameters.data();
    float* next = offset + d;
    const auto as_floats = [&](const double* values, size_t count, double scale) {
        for (size_t j = 0; j < count; ++j) next[j] = static_cast<float>(values[j] * scale);
        return std::exchange(next, next + count);
    };
    const auto describe = [&](size_t object) {
        simd::DrawnObject drawn{};
        drawn.below = drawn.above = as_floats(pdfs.below.row(object), d, radius.scale);
        if (!pdfs.symmetric()) drawn.above = as_floats(pdfs.above.row(object), d, radius.scale);
        if (own_factors()) drawn.factor = as_floats(pdfs.factor(object), d * d, 1);
        return drawn;
    };
    simd::DrawnObject a = describe(first), b = describe(second);
    const double *from = pdfs.location.row(first), *to = pdfs.location.row(second);
    for (size_t j = 0; j < d; ++j) offset[j] = static_cast<float>((from[j] - to[j]) * radius.scale);
    float* const periods = radius.periods ? next : nullptr;
    for (size_t j = 0; periods && j < d; ++j) {
        offset[j] =
            static_cast<float>(shorter_way(from[j] - to[j], radius.periods[j]) * radius.scale);
        periods[j] =
            static_cast<float>(std::min<double>(radius.periods[j] * radius.scale, FLT_MAX));
    }

    const double clear_square =
        clear_deviations * clear_deviations * probability * (1 - probability) * draws_per_step;
    const bool long_steps = own_factors() && d * d * draws_per_step > steps_between_checkpoints;
    const bool plain = pdfs.plain(first) && pdfs.plain(second);
    double surplus = 0;
    for (size_t step = 0; step < most_steps; ++step) {
        if (long_steps) run_.checkpoint();
        a.draws = &standard_draws_[2 * step * table_size_];
        b.draws = a.draws + table_size_;
        const auto count_near = [&](const simd::DrawnObject& one, const simd::DrawnObject& other) {
            return kernels_.count_near(offset, d, pdfs.uniform, one, other,
                                       static_cast<float>(radius.scaled), periods);
        };
        const size_t near =
            plain ? count_near(a, b)
                  : count_near(
                        with_shapes(first, a, 2 * step, radius.scale, scratch.deviations[0]),
                        with_shapes(second, b, 2 * step + 1, radius.scale, scratch.deviations[1]));
        surplus += static_cast<double>(near) - probability * draws_per_step;
        // The extra count allows for the skew of a rare event's tally.
        if (surplus * surplus > clear_square * static_cast<double>(step + 1) + 1) break;
    }
    return surplus >= 0;
}

}  // namespace usc::density
