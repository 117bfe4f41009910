// The kernels of fdbscan. An item is one column of one pair of points.

#include "usc/simd/density.hpp"

#include <benchmark/benchmark.h>

#include <string>
#include <utility>

#include "usc/simd/dispatch.hpp"
#include "usc/support/aligned.hpp"
#include "usc/support/random.hpp"

namespace {

using namespace usc;
using namespace usc::simd;

constexpr size_t columns = 16;
constexpr Radius radius{1, 1.5};

template <class T>
AlignedVector<T> uniform_values(size_t count) {
    Random random(count);
    AlignedVector<T> values(count);
    for (T& value : values) value = static_cast<T>(random.uniform());
    return values;
}

template <class Call>
void repeat(benchmark::State& state, size_t pairs, Call call) {
    for (auto _ : state) benchmark::DoNotOptimize(call());
    state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(pairs * columns));
}

void near_box(benchmark::State& state, const DensityKernels& kernels) {
    const auto leaf = uniform_values<double>((first_mean_row + columns) * leaf_size);
    const std::vector<double> low(columns, 0.4), high(columns, 0.6);
    repeat(state, leaf_size, [&] {
        return kernels.near_box(leaf.data(), columns, low.data(), high.data(), 0, radius);
    });
}

void screen(benchmark::State& state, const DensityKernels& kernels) {
    const auto leaf = uniform_values<double>((first_mean_row + columns) * leaf_size);
    repeat(state, leaf_size,
           [&] { return kernels.screen(leaf.data(), columns, leaf.data(), radius).certain; });
}

void weigh_near(benchmark::State& state, const DensityKernels& kernels) {
    constexpr size_t atoms = 10;
    const auto points = uniform_values<double>(columns * atoms_per_step);
    const auto others = uniform_values<double>(columns * atoms);
    double weights[atoms_per_step];
    repeat(state, atoms * atoms_per_step, [&] {
        kernels.weigh_near(points.data(), columns, {others.data(), nullptr, 0.1, atoms}, radius,
                           weights);
        return weights[0];
    });
}

void count_near(benchmark::State& state, const DensityKernels& kernels) {
    const auto errors = uniform_values<float>(columns);
    const auto draws = uniform_values<float>(columns * draws_per_step);
    const DrawnObject object{errors.data(), errors.data(), nullptr, draws.data()};
    const bool uniform[columns] = {};
    repeat(state, draws_per_step,
           [&] { return kernels.count_near(errors.data(), columns, uniform, object, object, 2); });
}

[[maybe_unused]] const bool registered = [] {
    for (const auto& [name, measure] : {std::pair{"near_box", &near_box},
                                        {"screen", &screen},
                                        {"weigh_near", &weigh_near},
                                        {"count_near", &count_near}}) {
        for (const Backend backend : available_backends()) {
            const auto title = std::string("density/") + name + "/" + name_of(backend);
            benchmark::RegisterBenchmark(title.c_str(), measure, kernels<DensityKernels>(backend));
        }
    }
    return true;
}();

}  // namespace
