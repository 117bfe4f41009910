// The hypercube kernels on 1,024 objects of 10 samples, which is one task of the algorithm.

#include "usc/simd/hypercube.hpp"

#include "limits.hpp"
#include "usc/support/aligned.hpp"
#include "usc/support/random.hpp"

namespace {

using namespace usc;
using namespace usc::simd;
using Trial = micro::Trial<HypercubeKernels>;
using std::uint64_t;
using std::uint8_t;

constexpr size_t objects = 1024, samples = 10, pairs = objects * samples * samples, columns = 16;
constexpr MaskShape shape{objects / mask_group, 2, samples, samples};
constexpr size_t words = objects * shape.planes;
constexpr double word_per_pair = 8.0 * words / pairs;

template <class T>
AlignedVector<T> random_values(size_t count, size_t bound) {
    Random random(count);
    AlignedVector<T> values(count);
    for (T& value : values) value = static_cast<T>(random.below(bound));
    return values;
}

template <class T>
std::vector<const T*> rows_of(const AlignedVector<T>& values) {
    std::vector<const T*> rows;
    for (size_t j = 0; j < columns; ++j) rows.push_back(&values[j * values.size() / columns]);
    return rows;
}

/// An item is one sample's look-up.
void profile(const Trial& trial) {
    const auto bins = random_values<uint8_t>(objects * samples, bin_count);
    const auto table = random_values<uint8_t>(bin_count, profile_one);
    const AlignedVector<std::uint16_t> weights(profile_block, 65536 / samples);
    AlignedVector<uint8_t> active(objects, 255), out(objects);
    const ProfileInput input{bins.data(),   weights.data(), 0,
                             active.data(), table.data(),   objects / profile_block,
                             samples,       5120,           false};
    trial.repeat(bins.size(), {1, 3, 0, 4, 3}, [&] { trial.kernels.profile(input, out.data()); });
}

/// An item is one object in one pair of columns.
void overlaps(const Trial& trial) {
    const auto profiles = random_values<uint8_t>(objects * columns, profile_one);
    const auto rows = rows_of(profiles);
    uint64_t sums[columns];
    trial.repeat(profiles.size(), {1, 1, 0, 2, 1.25},
                 [&] { trial.kernels.overlaps(rows[0], rows.data(), columns, objects, sums); });
}

/// From here on, an item is one pair of samples in one column.
void mark_near(const Trial& trial) {
    const auto values = random_values<double>(objects * samples, 100);
    AlignedVector<uint64_t> starts(objects), counts(objects, samples), out(words);
    for (size_t i = 0; i < objects; ++i) starts[i] = i * samples;
    trial.repeat(pairs, {8, 0, 2, 2}, [&] {
        trial.kernels.mark_near(shape, {starts.data(), counts.data()}, values.data(), values.data(),
                                6, out.data());
    });
}

template <bool weighted>
void support(const Trial& trial) {
    const auto masks = random_values<uint64_t>(2 * words, ~size_t{0});
    const auto factors = random_values<double>(objects * samples, 100);
    const PairWeights weights{nullptr, weighted ? factors.data() : nullptr, factors.data(), 10, 0};
    const micro::Work work =
        weighted ? micro::Work{8, 0, 1, 1} : micro::Work{word_per_pair, 1, 0, 3.5, 2};
    trial.repeat(pairs, work, [&] {
        benchmark::DoNotOptimize(
            trial.kernels.support(shape, weights, &masks[0], &masks[words], nullptr));
    });
}

void drop_rare(const Trial& trial) {
    const auto masks = random_values<uint64_t>(columns * (words + mask_group), ~size_t{0});
    const auto rows = rows_of(masks);
    AlignedVector<uint64_t> row(words, ~uint64_t{0});
    trial.repeat(pairs * columns, {word_per_pair, 0, 0, 4.5, 1},
                 [&] { trial.kernels.drop_rare(rows.data(), columns, 7, words, row.data()); });
}

[[maybe_unused]] const bool registered = [] {
    micro::add("hypercube/profile", profile);
    micro::add("hypercube/overlaps", overlaps);
    micro::add("hypercube/mark_near", mark_near);
    micro::add("hypercube/support", support<false>);
    micro::add("hypercube/weighted_support", support<true>);
    micro::add("hypercube/drop_rare", drop_rare);
    return true;
}();

}  // namespace
