// The k-means kernels on one tile in cache. Names end in the dimensions, then the centers.

#include "usc/simd/means.hpp"

#include <vector>

#include "limits.hpp"
#include "usc/support/aligned.hpp"
#include "usc/support/random.hpp"

namespace {

using namespace usc;
using namespace usc::simd;
using Trial = micro::Trial<MeansKernels>;
constexpr size_t tile = MeansKernels::tile_points;

AlignedVector<double> normals(size_t count, std::uint64_t seed) {
    AlignedVector<double> values(count);
    Random(seed).normals(values.data(), count);
    return values;
}

struct Problem {
    Problem(size_t dimensions, size_t count)
        : d(dimensions), k(count), values(normals(tile * d, 1)), centers(normals(k * d, 2)) {}

    PointRows points() const { return {values.data(), nullptr, tile, d, 1, 1}; }

    size_t d, k;
    AlignedVector<double> values, centers;
};

// An item is one multiply-add in single precision.
template <size_t d, size_t k>
void screen(const Trial& trial) {
    const Problem problem(d, k);
    std::vector<float> negated(k * d), half_norms(k);
    for (size_t i = 0; i < k * d; ++i) {
        negated[i] = static_cast<float>(-problem.centers[i]);
        half_norms[i / d] += negated[i] * negated[i] / 2;
    }
    const std::vector<double> origin(d);
    const RoughCenters rough{origin.data(), 1, negated.data(), half_norms.data(), k};
    AlignedVector<float> scratch(tile * d);
    std::int32_t labels[tile];
    trial.repeat(tile * k * d, {4, 1 + 5.0 / k, 2.0 / d + 4.0 / k, 3.0 / d}, [&] {
        benchmark::DoNotOptimize(
            trial.kernels.screen(problem.points(), rough, scratch.data(), labels));
    });
}

// An item is one value.
template <size_t d, size_t k>
void accumulate(const Trial& trial) {
    const Problem problem(d, k);
    Random random(3);
    std::int32_t labels[tile];
    for (auto& label : labels) label = static_cast<std::int32_t>(random.below(k));
    AlignedVector<double> sums(k * (d + 2));
    trial.repeat(tile * d, {8, 3, 3, 0, 3, 1}, [&] {
        trial.kernels.accumulate(problem.points(), problem.centers.data(), labels, sums.data(),
                                 nullptr);
    });
}

// An item is one squared difference in double precision.
template <size_t d, size_t k>
void decide(const Trial& trial) {
    const Problem problem(d, k);
    const size_t padded = round_up(k, MeansKernels::panel_points);
    const auto panels = normals(padded * d, 4);
    std::int32_t labels[tile];
    trial.repeat(tile * padded * d, {8, 1, 2 + 1.0 / d, 2.0 / d, 1}, [&] {
        for (auto& label : labels) label = MeansKernels::undecided;
        trial.kernels.decide(problem.points(), panels.data(), padded, labels);
    });
}

// An item is one squared difference in double precision.
template <size_t d, size_t k>
void squared_distances(const Trial& trial) {
    const Problem problem(d, k);
    double distances[tile];
    trial.repeat(tile * d, {8, 1, 2, 0, 1, 1.0 / d}, [&] {
        trial.kernels.squared_distances(problem.centers.data(), problem.values.data(), tile, d,
                                        distances);
    });
}

[[maybe_unused]] const bool registered = [] {
    micro::add("means/screen_2_100", screen<2, 100>);
    micro::add("means/screen_16_10", screen<16, 10>);
    micro::add("means/screen_100_100", screen<100, 100>);
    micro::add("means/decide_2_100", decide<2, 100>);
    micro::add("means/decide_16_10", decide<16, 10>);
    micro::add("means/decide_100_100", decide<100, 100>);
    micro::add("means/accumulate_2_100", accumulate<2, 100>);
    micro::add("means/accumulate_16_10", accumulate<16, 10>);
    micro::add("means/accumulate_100_100", accumulate<100, 100>);
    micro::add("means/squared_distances_2_100", squared_distances<2, 100>);
    micro::add("means/squared_distances_16_10", squared_distances<16, 10>);
    micro::add("means/squared_distances_100_100", squared_distances<100, 100>);
    return true;
}();

}  // namespace
