// The kernels of subspace_clustering, on a column in cache. An item is one value, unless stated.

#include "usc/simd/likelihood.hpp"

#include "limits.hpp"
#include "usc/support/aligned.hpp"
#include "usc/support/random.hpp"

namespace {

using namespace usc;
using namespace usc::simd;
using Trial = micro::Trial<LikelihoodKernels>;

constexpr size_t rows = 1024;

AlignedVector<float> uniform_values(size_t count, std::uint64_t stream) {
    Random random(0, stream);
    AlignedVector<float> values(count);
    for (float& value : values) value = static_cast<float>(0.1 + random.uniform());
    return values;
}

const auto means = uniform_values(rows * max_modes, 0),
           variances = uniform_values(rows * max_modes, 1),
           weights = uniform_values(rows * max_modes, 2), backgrounds = uniform_values(rows, 3);

CellColumn column(size_t modes) {
    return {rows, modes, means.data(), variances.data(), weights.data(), backgrounds.data()};
}

/// So many Student densities, and then further products and sums.
constexpr micro::Work densities(double count, double products, double sums) {
    return {4,
            10 * count + products,
            4 * count + sums,
            0,
            2 * count,
            1,
            count * (micro::float_division + micro::float_root)};
}

void inverse_density(const Trial& trial) {
    const std::vector<Bump> bumps(8, {0.5f, 0.1f, 0.125f});
    AlignedVector<float> out(rows);
    trial.repeat(rows, densities(8, 8, 8), [&] {
        trial.kernels.inverse_density(column(1), bumps.data(), bumps.size(), 0, out.data());
    });
}

template <size_t modes>
void add_gains(const Trial& trial) {
    AlignedVector<float> scores(rows);
    trial.repeat(rows, densities(modes, 6 + modes, 8 + modes),
                 [&] { trial.kernels.add_gains(column(modes), 0.5f, 0.1f, scores.data()); });
}

template <size_t modes>
void column_sums(const Trial& trial) {
    trial.repeat(rows, densities(modes, 9 + 7 * modes, 10 + 8 * modes), [&] {
        benchmark::DoNotOptimize(
            trial.kernels.column_sums(column(modes), 0.5f, 0.1f, weights.data()));
    });
}

/// An item is one row, in four coupled columns.
void add_copula(const Trial& trial) {
    constexpr size_t count = 4;
    std::vector<ScoredColumn> columns;
    for (size_t a = 0; a < count; ++a)
        columns.push_back({&means[a * rows], &variances[a * rows], 0.5f, 0.1f});
    const auto whitener = uniform_values(count * count, 5);
    AlignedVector<float> scores(rows);
    const micro::Work work{
        4, 28, 32, 0, 10, 1, count * (micro::float_division + micro::float_root)};
    trial.repeat(rows, work, [&] {
        trial.kernels.add_copula(columns.data(), count, rows, whitener.data(), 0, weights.data(),
                                 scores.data());
    });
}

/// An item is one score.
void normalize(const Trial& trial) {
    constexpr size_t count = 8, few_rows = 256;
    auto scores = uniform_values(count * few_rows, 4);
    AlignedVector<float> totals(few_rows);
    trial.repeat(count * few_rows, {4, 8, 13, 2, 3, 2},
                 [&] { trial.kernels.normalize(scores.data(), count, few_rows, totals.data()); });
}

/// An item is one word of one bitset.
void count_common(const Trial& trial) {
    constexpr size_t words = 32, count = 64;
    const AlignedVector<std::uint64_t> set(words, 0x5555), bitsets(words * count, 0x3333);
    AlignedVector<std::uint64_t> common(count);
    trial.repeat(words * count, {8, 1, 0, 2, 1}, [&] {
        trial.kernels.count_common(set.data(), words, bitsets.data(), count, common.data());
    });
}

[[maybe_unused]] const bool registered = [] {
    micro::add("likelihood/inverse_density", inverse_density);
    micro::add("likelihood/add_gains", add_gains<1>);
    micro::add("likelihood/add_gains_modes", add_gains<max_modes>);
    micro::add("likelihood/column_sums", column_sums<1>);
    micro::add("likelihood/column_sums_modes", column_sums<max_modes>);
    micro::add("likelihood/add_copula", add_copula);
    micro::add("likelihood/normalize", normalize);
    micro::add("likelihood/count_common", count_common);
    return true;
}();

}  // namespace
