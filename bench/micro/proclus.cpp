// The kernels of PROCLUS, on points that fit in the first-level cache. An item is one value.

#include "usc/simd/proclus.hpp"

#include <benchmark/benchmark.h>

#include <numeric>
#include <string>

#include "usc/simd/dispatch.hpp"
#include "usc/support/aligned.hpp"

namespace {

using namespace usc;
using namespace usc::simd;

constexpr size_t points = 128, columns = 16;

// No kernel branches on its values, so constants will do.
void measure(benchmark::State& state, const ProclusKernels& kernels, const std::string& name) {
    const AlignedVector<double> values(points * columns, 1.0), center(columns, 0.5);
    AlignedVector<double> out(points);
    AlignedVector<std::int64_t> labels(points);
    std::vector<size_t> dimensions(columns);
    std::vector<std::uint32_t> rows(points);
    std::iota(dimensions.begin(), dimensions.end(), size_t{0});
    std::iota(rows.begin(), rows.end(), 0u);
    const auto repeat = [&](size_t items, auto call) {
        for (auto _ : state) call();
        state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(items));
    };
    if (name == "segmental_distances") {
        repeat(values.size(), [&] {
            kernels.segmental_distances({values.data(), columns, points},
                                        {center.data(), dimensions.data(), columns}, out.data());
        });
    } else if (name == "keep_nearer") {
        repeat(points,
               [&] { kernels.keep_nearer(values.data(), points, 1, out.data(), labels.data()); });
    } else {
        repeat(values.size(), [&] {
            kernels.mean_differences({values.data(), columns, rows.data(), points}, center.data(),
                                     true, out.data());
        });
    }
}

[[maybe_unused]] const bool registered = [] {
    for (const std::string name : {"segmental_distances", "keep_nearer", "mean_differences"}) {
        for (const Backend backend : available_backends()) {
            const auto title = "proclus/" + name + "/" + name_of(backend);
            benchmark::RegisterBenchmark(title.c_str(), measure, kernels<ProclusKernels>(backend),
                                         name);
        }
    }
    return true;
}();

}  // namespace
