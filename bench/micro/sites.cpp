// The kernels of k-median and k-center. An item is one client at one site.

#include "usc/simd/sites.hpp"

#include <benchmark/benchmark.h>

#include <string>
#include <utility>

#include "usc/simd/dispatch.hpp"
#include "usc/support/aligned.hpp"
#include "usc/support/random.hpp"

namespace {

using namespace usc;
using namespace usc::simd;

constexpr size_t clients = 1024, centers = 10;

AlignedVector<double> random_column(size_t count, std::uint64_t stream, double scale = 1) {
    Random random(0, stream);
    AlignedVector<double> values(count);
    for (double& value : values) value = scale * random.uniform();
    return values;
}

template <class Call>
void per_client(benchmark::State& state, Call call) {
    for (auto _ : state) {
        call();
        benchmark::ClobberMemory();
    }
    state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(clients));
}

template <SiteKernels::Distances SiteKernels::* metric, size_t dimensions>
void distances(benchmark::State& state, const SiteKernels& kernels) {
    const auto tiles = random_column(clients * dimensions, 0), site = random_column(dimensions, 1);
    AlignedVector<double> out(clients);
    per_client(state, [&] {
        (kernels.*metric)(tiles.data(), clients, dimensions, site.data(), out.data());
    });
}

void shape(benchmark::State& state, const SiteKernels& kernels) {
    AlignedVector<double> ones(clients, 1.0), values = ones;
    per_client(state, [&] { kernels.shape(values.data(), ones.data(), clients, 0, 1, 1); });
}

void keep_cheapest(benchmark::State& state, const SiteKernels& kernels) {
    auto costs = random_column(clients, 0), best = random_column(clients, 1);
    AlignedVector<std::int64_t> labels(clients);
    per_client(state, [&] {
        kernels.keep_cheapest(costs.data(), clients, 1, best.data(), labels.data());
    });
}

void surplus(benchmark::State& state, const SiteKernels& kernels) {
    const auto prices = random_column(clients, 0), costs = random_column(clients, 1);
    per_client(state, [&] {
        benchmark::DoNotOptimize(kernels.surplus(prices.data(), costs.data(), clients));
    });
}

void weight_within(benchmark::State& state, const SiteKernels& kernels) {
    const auto column = random_column(clients, 0), weights = random_column(clients, 1);
    per_client(state, [&] {
        benchmark::DoNotOptimize(
            kernels.weight_within(column.data(), weights.data(), clients, 0.5));
    });
}

// A fifth of the clients prefer the site to their second best, as is usual with ten centers.
void swap_savings(benchmark::State& state, const SiteKernels& kernels) {
    const auto costs = random_column(clients, 0), best = random_column(clients, 1, 0.2);
    const AlignedVector<double> second(clients, 0.2);
    std::vector<std::uint32_t> owners(clients);
    for (size_t i = 0; i < clients; ++i) owners[i] = i % centers;
    double closing[centers] = {};
    per_client(state, [&] {
        benchmark::DoNotOptimize(kernels.swap_savings(costs.data(), best.data(), second.data(),
                                                      owners.data(), clients, closing));
    });
}

[[maybe_unused]] const bool registered = [] {
    const std::pair<const char*, void (*)(benchmark::State&, const SiteKernels&)> cases[] = {
        {"euclidean_2", distances<&SiteKernels::euclidean, 2>},
        {"euclidean_16", distances<&SiteKernels::euclidean, 16>},
        {"manhattan_16", distances<&SiteKernels::manhattan, 16>},
        {"chebyshev_16", distances<&SiteKernels::chebyshev, 16>},
        {"great_circle", distances<&SiteKernels::great_circle, 3>},
        {"shape", shape},
        {"keep_cheapest", keep_cheapest},
        {"surplus", surplus},
        {"weight_within", weight_within},
        {"swap_savings", swap_savings}};
    for (const auto& [name, body] : cases) {
        for (const Backend backend : available_backends()) {
            const std::string title = std::string("sites/") + name + "/" + name_of(backend);
            benchmark::RegisterBenchmark(title.c_str(), body, kernels<SiteKernels>(backend));
        }
    }
    return true;
}();

}  // namespace
