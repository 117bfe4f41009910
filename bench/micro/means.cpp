// The k-means kernels on one tile in cache. Arguments are the dimensions, then the centers.

#include "usc/simd/means.hpp"

#include <benchmark/benchmark.h>

#include <string>
#include <vector>

#include "usc/simd/dispatch.hpp"
#include "usc/support/aligned.hpp"
#include "usc/support/random.hpp"

namespace {

using std::size_t;
using usc::simd::MeansKernels;
constexpr size_t tile = MeansKernels::tile_points;

usc::AlignedVector<double> normals(size_t count, std::uint64_t seed) {
    usc::AlignedVector<double> values(count);
    usc::Random(seed).normals(values.data(), count);
    return values;
}

struct Problem {
    explicit Problem(const benchmark::State& state)
        : d(state.range(0)),
          k(state.range(1)),
          values(normals(tile * d, 1)),
          centers(normals(k * d, 2)) {}

    usc::simd::PointRows points() const { return {values.data(), nullptr, tile, d, 1, 1}; }

    size_t d, k;
    usc::AlignedVector<double> values, centers;
};

// An item is one multiply-add in single precision.
void screen(benchmark::State& state, const MeansKernels* kernels) {
    const Problem problem(state);
    const size_t d = problem.d, k = problem.k;
    std::vector<float> negated(k * d), half_norms(k);
    for (size_t i = 0; i < k * d; ++i) {
        negated[i] = static_cast<float>(-problem.centers[i]);
        half_norms[i / d] += negated[i] * negated[i] / 2;
    }
    const std::vector<double> origin(d);
    const usc::simd::RoughCenters rough{origin.data(), 1, negated.data(), half_norms.data(), k};
    usc::AlignedVector<float> scratch(tile * d);
    std::int32_t labels[tile];
    for (auto _ : state) {
        benchmark::DoNotOptimize(kernels->screen(problem.points(), rough, scratch.data(), labels));
    }
    state.SetItemsProcessed(state.iterations() * tile * k * d);
}

void accumulate(benchmark::State& state, const MeansKernels* kernels) {
    const Problem problem(state);
    usc::Random random(3);
    std::int32_t labels[tile];
    for (auto& label : labels) label = static_cast<std::int32_t>(random.below(problem.k));
    usc::AlignedVector<double> sums(problem.k * (problem.d + 2));
    for (auto _ : state) {
        kernels->accumulate(problem.points(), problem.centers.data(), labels, sums.data(), nullptr);
    }
    state.SetBytesProcessed(state.iterations() * tile * problem.d * sizeof(double));
}

// An item is one squared difference in double precision.
void decide(benchmark::State& state, const MeansKernels* kernels) {
    const Problem problem(state);
    const size_t padded = usc::round_up(problem.k, MeansKernels::panel_points);
    const auto panels = normals(padded * problem.d, 4);
    std::int32_t labels[tile];
    for (auto _ : state) {
        for (auto& label : labels) label = MeansKernels::undecided;
        kernels->decide(problem.points(), panels.data(), padded, labels);
    }
    state.SetItemsProcessed(state.iterations() * tile * padded * problem.d);
}

// An item is one squared difference in double precision.
void squared_distances(benchmark::State& state, const MeansKernels* kernels) {
    const Problem problem(state);
    double distances[tile];
    for (auto _ : state) {
        kernels->squared_distances(problem.centers.data(), problem.values.data(), tile, problem.d,
                                   distances);
    }
    state.SetItemsProcessed(state.iterations() * tile * problem.d);
}

[[maybe_unused]] const bool registered = [] {
    for (const auto backend : usc::simd::available_backends()) {
        const auto add = [&](const std::string& name, auto body) {
            const std::string title = "means/" + name + "/" + usc::simd::name_of(backend);
            benchmark::RegisterBenchmark(title.c_str(), body,
                                         &usc::simd::kernels<MeansKernels>(backend))
                ->Args({2, 100})
                ->Args({16, 10})
                ->Args({100, 100});
        };
        add("screen", screen);
        add("decide", decide);
        add("accumulate", accumulate);
        add("squared_distances", squared_distances);
    }
    return true;
}();

}  // namespace
