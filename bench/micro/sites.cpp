// The kernels of k-median and k-center. An item is one client at one site.

#include "usc/simd/sites.hpp"

#include "limits.hpp"
#include "usc/support/aligned.hpp"
#include "usc/support/random.hpp"

namespace {

using namespace usc;
using namespace usc::simd;
using Trial = micro::Trial<SiteKernels>;

constexpr size_t clients = 1024, centers = 10;

AlignedVector<double> random_column(size_t count, std::uint64_t stream, double scale = 1) {
    Random random(0, stream);
    AlignedVector<double> values(count);
    for (double& value : values) value = scale * random.uniform();
    return values;
}

// For a column: a difference, its square or magnitude, and a sum or maximum.
constexpr micro::Work plane{8, 2, 4, 0, 2, 1, micro::double_root},
    euclidean{8, 16, 32, 0, 16, 1, micro::double_root}, absolute{8, 0, 32, 16, 16, 1},
    great_circle{8, 34, 36, 2, 3, 1, 2 * micro::double_root};

template <SiteKernels::Distances SiteKernels::* metric, size_t dimensions, const micro::Work& work>
void distances(const Trial& trial) {
    const auto tiles = random_column(clients * dimensions, 0), site = random_column(dimensions, 1);
    AlignedVector<double> out(clients);
    trial.repeat(clients, work, [&] {
        (trial.kernels.*metric)(tiles.data(), clients, dimensions, site.data(), out.data());
    });
}

void shape(const Trial& trial) {
    AlignedVector<double> ones(clients, 1.0), values = ones;
    trial.repeat(clients, {8, 3, 3, 0, 2, 1},
                 [&] { trial.kernels.shape(values.data(), ones.data(), clients, 0, 1, 1); });
}

void keep_cheapest(const Trial& trial) {
    auto costs = random_column(clients, 0), best = random_column(clients, 1);
    AlignedVector<std::int64_t> labels(clients);
    trial.repeat(clients, {8, 0, 2, 1, 3, 2}, [&] {
        trial.kernels.keep_cheapest(costs.data(), clients, 1, best.data(), labels.data());
    });
}

void surplus(const Trial& trial) {
    const auto prices = random_column(clients, 0), costs = random_column(clients, 1);
    trial.repeat(clients, {8, 0, 2, 1, 2}, [&] {
        benchmark::DoNotOptimize(trial.kernels.surplus(prices.data(), costs.data(), clients));
    });
}

void weight_within(const Trial& trial) {
    const auto column = random_column(clients, 0), weights = random_column(clients, 1);
    trial.repeat(clients, {8, 0, 1, 1, 2}, [&] {
        benchmark::DoNotOptimize(
            trial.kernels.weight_within(column.data(), weights.data(), clients, 0.5));
    });
}

// A fifth of the clients prefer the site to their second best, as is usual with ten centers.
void swap_savings(const Trial& trial) {
    const auto costs = random_column(clients, 0), best = random_column(clients, 1, 0.2);
    const AlignedVector<double> second(clients, 0.2);
    std::vector<std::uint32_t> owners(clients);
    for (size_t i = 0; i < clients; ++i) owners[i] = i % centers;
    double closing[centers] = {};
    trial.repeat(clients, {8, 0, 2, 2, 4}, [&] {
        benchmark::DoNotOptimize(trial.kernels.swap_savings(
            costs.data(), best.data(), second.data(), owners.data(), clients, closing));
    });
}

[[maybe_unused]] const bool registered = [] {
    micro::add("sites/euclidean_2", distances<&SiteKernels::euclidean, 2, plane>);
    micro::add("sites/euclidean_16", distances<&SiteKernels::euclidean, 16, euclidean>);
    micro::add("sites/manhattan_16", distances<&SiteKernels::manhattan, 16, absolute>);
    micro::add("sites/chebyshev_16", distances<&SiteKernels::chebyshev, 16, absolute>);
    micro::add("sites/great_circle", distances<&SiteKernels::great_circle, 3, great_circle>);
    micro::add("sites/shape", shape);
    micro::add("sites/keep_cheapest", keep_cheapest);
    micro::add("sites/surplus", surplus);
    micro::add("sites/weight_within", weight_within);
    micro::add("sites/swap_savings", swap_savings);
    return true;
}();

}  // namespace
