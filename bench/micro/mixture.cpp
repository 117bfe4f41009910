// The kernels of the mixtures, on a block in cache. An item is one row under one component.

#include "usc/simd/mixture.hpp"

#include "limits.hpp"
#include "usc/mixture/source.hpp"
#include "usc/support/aligned.hpp"
#include "usc/support/random.hpp"

namespace {

using namespace usc;
using namespace usc::simd;
using Trial = micro::Trial<MixtureKernels>;
using Array = AlignedVector<double>;

constexpr size_t rows = 264;
constexpr double double_division = 5;

Array uniform_values(size_t count, double scale = 1) {
    Random random(0, count);
    Array values(count);
    for (double& value : values) value = scale * random.uniform();
    return values;
}

struct Problem {
    size_t d;
    Errors errors;
    // Errors this small keep every sum with the identity positive definite.
    Array fields = uniform_values(rows * (d + mixture::error_fields(errors, d)) + panel_rows, 0.01);
    Array mean = Array(d + panel_rows), matrix = Array(d * d), weights = uniform_values(rows);
    Array scratch = Array(64 * (d + 16) * (d + 16)), first = Array(rows), second = Array(rows);

    Problem(size_t columns, Errors kind) : d(columns), errors(kind) {
        for (size_t j = 0; j < d; ++j) matrix[j * d + j] = 1;
    }
    Panels panels() const { return {fields.data(), rows / panel_rows, d, errors}; }
    Gaussian component() const { return {mean.data(), matrix.data(), false}; }
};

/// So many products that are each added to something.
constexpr micro::Work pairs(double count, double divisions = 0) {
    return {8, count, count, 0, 0, 0, divisions * double_division};
}

template <size_t d, Errors errors>
void distances(const Trial& trial) {
    Problem p(d, errors);
    const auto work = errors == Errors::shared ? pairs(d * (d + 3) / 2.0)
                                               : pairs(d * (d + 1) * (d + 8) / 6.0 + 10, d + 1);
    trial.repeat(rows, work, [&] {
        trial.kernels.distances(p.panels(), p.component(), p.scratch.data(), p.first.data(),
                                p.second.data());
    });
}

template <size_t d>
void add_scores(const Trial& trial) {
    Problem p(d, Errors::correlated);
    Array outer(d * d), precision(d * d);
    trial.repeat(rows, pairs(d * (d + 1) * (d + 6) / 2.0, d), [&] {
        trial.kernels.add_scores(p.panels(), p.component(), p.weights.data(), p.weights.data(),
                                 p.scratch.data(),
                                 {p.first.data(), outer.data(), precision.data(), p.second.data()});
    });
}

template <size_t d>
void add_scatter(const Trial& trial) {
    Problem p(d, Errors::shared);
    std::vector<std::uint32_t> all(rows);
    for (std::uint32_t i = 0; i < rows; ++i) all[i] = i;
    Array scatter(d * d);
    trial.repeat(rows, pairs(d * (d + 5) / 2.0), [&] {
        trial.kernels.add_scatter(p.fields.data(), d, all.data(), p.weights.data(), rows,
                                  p.mean.data(), false, p.scratch.data(), p.first.data(),
                                  scatter.data());
    });
}

void normalize(const Trial& trial) {
    constexpr size_t count = 10;
    Array scores = uniform_values(count * rows), totals(rows), entropies(rows);
    trial.repeat(count * rows, {8, 17, 20, 4, 3, 2}, [&] {
        trial.kernels.normalize(scores.data(), count, rows, totals.data(), entropies.data());
    });
}

template <size_t d>
void add_all() {
    const std::string size = "_" + std::to_string(d);
    micro::add("mixture/exact_distances" + size, distances<d, Errors::shared>);
    micro::add("mixture/add_scatter" + size, add_scatter<d>);
    micro::add("mixture/factored_distances" + size, distances<d, Errors::correlated>);
    micro::add("mixture/add_scores" + size, add_scores<d>);
}

[[maybe_unused]] const bool registered = [] {
    add_all<5>();
    add_all<16>();
    micro::add("mixture/normalize", normalize);
    return true;
}();

}  // namespace
