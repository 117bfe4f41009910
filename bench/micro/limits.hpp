#pragma once

// Reports a kernel's speed as a share of what the processor could do with the same operations.
// The rates are those of AMD's Zen 4, and the clock is measured.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <ctime>
#include <string>

#include "usc/simd/dispatch.hpp"

namespace usc::micro {

/// The operations that a kernel cannot avoid, for one lane. Loop control and shuffles do not count.
struct Work {
    double lane_bytes = 0;
    double products = 0;  ///< Multiplications, popcounts and sums of bytes: two a cycle.
    double sums = 0;      ///< Float additions, minima and conversions: two a cycle.
    double others = 0;    ///< Logic, masks and integer sums. All three share four pipes.
    double loads = 0;     ///< Two a cycle.
    double stores = 0;    ///< One a cycle.
    double divider_cycles = 0;

    /// Zen 4 runs a 512-bit operation in two halves, so AVX-512 has the limit of AVX2.
    double cycles(simd::Backend backend) const {
        const bool wide = backend == simd::Backend::avx2 || backend == simd::Backend::avx512;
        const double per_vector = std::max({products / 2, sums / 2, (products + sums + others) / 4,
                                            loads / 2, stores, divider_cycles});
        return per_vector * lane_bytes / (wide ? 32 : 16);
    }
};

constexpr double float_division = 3, float_root = 5, double_root = 8;

/// From a chain of 64-bit multiplications, each of which takes three cycles.
inline double cycles_per_second() {
    static const double rate = [] {
        constexpr int steps = 1 << 20;
        double best = 0;
        for (int trial = 0; trial < 20; ++trial) {
            const auto start = std::chrono::steady_clock::now();
            std::uint64_t x = 3;
            for (int i = 0; i < steps; ++i) {
                x *= x;
                asm volatile("" : "+r"(x));
            }
            const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
            best = std::max(best, 3 * steps / time.count());
        }
        return best;
    }();
    return rate;
}

/// A family's kernels on one back end, and the means to time them.
template <class Family>
struct Trial {
    benchmark::State& state;
    simd::Backend backend;
    const Family& kernels;

    /// Times `call`, which does `work` for each of `items`.
    template <class Call>
    void repeat(double items, const Work& work, Call call) const {
        const std::clock_t start = std::clock();
        for (auto _ : state) {
            call();
            benchmark::ClobberMemory();
        }
        const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
        const double rate =
            items * static_cast<double>(state.iterations()) / (seconds * cycles_per_second());
        state.counters["items_per_cycle"] = rate;
        state.counters["percent_of_limit"] = 100 * rate * work.cycles(backend);
    }
};

/// Registers `measure` for every back end that the processor has.
template <class Family>
void add(const std::string& name, void (*measure)(const Trial<Family>&)) {
    for (const simd::Backend backend : simd::available_backends()) {
        benchmark::RegisterBenchmark((name + "/" + simd::name_of(backend)).c_str(),
                                     [=](benchmark::State& state) {
                                         measure({state, backend, simd::kernels<Family>(backend)});
                                     });
    }
}

}  // namespace usc::micro
