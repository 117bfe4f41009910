#include "usc/subspace/hypercube/bin_index.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "usc/simd/dispatch.hpp"
#include "usc/support/parallel.hpp"

namespace usc::hypercube {
namespace {

using simd::profile_block;

/// Calls `visit` on the finite ones among about `wanted` evenly spaced values.
template <class Visit>
void visit_some(const double* values, size_t count, size_t wanted, Visit visit) {
    for (size_t i = 0, step = count / wanted | 1; i < count; i += step) {
        if (std::isfinite(values[i])) visit(values[i]);
    }
}

std::int32_t bits_of(float value) {
    std::int32_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    return bits;
}

}  // namespace

Binning::Binning(const double* values, size_t count, double width) {
    std::vector<double> some;
    visit_some(values, count, 16, [&](double value) { some.push_back(value); });
    if (some.empty()) some.push_back(0);
    std::sort(some.begin(), some.end());
    center_ = some[some.size() / 2];
    // The grid reaches 1,000 units to either side, which must cover most values at any width.
    const double unit =
        std::max(width, some[some.size() * 3 / 4] / 32 - some[some.size() / 4] / 32);
    inverse_unit_ = std::min(1 / unit, std::numeric_limits<double>::max());

    std::array<std::uint16_t, cell_count> counts{};
    std::uint32_t seen = 1;
    visit_some(values, count, 2048, [&](double value) {
        ++counts[cell(value)];
        ++seen;
    });
    const std::uint32_t share = (std::uint32_t{missing} << 20) / seen;
    std::uint32_t below = 0;
    for (size_t i = 0; i < counts.size(); ++i) {
        // Counting half of a cell gives a common value a bin to itself.
        bin_of_cell_[i] = static_cast<std::uint8_t>((2 * below + counts[i]) * share >> 21);
        below += counts[i];
    }
    bin_of_cell_[cell_count] = missing;
}

inline std::uint16_t Binning::cell(double value) const {
    // The top bits of a float are its logarithm: 256 cells for each doubling, from 4 units on.
    const auto offset = static_cast<float>((value - center_) * inverse_unit_);
    const std::int32_t bits = bits_of(std::abs(offset) + 4);
    const std::int32_t steps = std::min((bits - bits_of(4)) >> 15, cell_count / 2 - 1);
    const std::int32_t signed_steps = steps ^ (bits_of(offset + 0.0f) >> 31);
    const bool is_missing = bits > bits_of(std::numeric_limits<float>::infinity());
    return static_cast<std::uint16_t>(is_missing ? cell_count : cell_count / 2 + signed_steps);
}

void Binning::cells_of(const double* values, size_t count, std::uint16_t* out) const {
    for (size_t i = 0; i < count; ++i) out[i] = cell(values[i]);
}

BinIndex::BinIndex(const Samples& samples, const Model& model, Run& run)
    : model_(model),
      depth_(samples.depth()),
      active_(round_up(samples.size(), profile_block), 0),
      binnings_(samples.dimensions()),
      bins_(padded_size() * depth_ * samples.dimensions()),
      weight_stride_(samples.weighting() == Weighting::equal ? 0 : profile_block) {
    std::fill_n(active_.begin(), samples.size(), 255);
    fill_weights(samples);
    parallel_blocks(run, samples.dimensions(), block_size(2 * samples.total()),
                    [&](size_t begin, size_t end, size_t) {
                        for (size_t j = begin; j < end; ++j) fill_column(samples, j, run);
                    });
}

void BinIndex::fill_column(const Samples& samples, size_t column, Run& run) {
    const double* values = samples.column(column);
    const Binning& binning = binnings_[column] =
        Binning(values, samples.total(), model_.widths[column]);
    const Buffer<std::uint16_t> cells(profile_block * depth_);
    for (size_t first = 0; first < samples.size(); first += profile_block) {
        if (first % (64 * profile_block) == 0) run.checkpoint();
        const size_t last = std::min(samples.size(), first + profile_block);
        binning.cells_of(values + samples.begin(first), samples.begin(last) - samples.begin(first),
                         cells.data());
        std::uint8_t* block = &bins_[(column * padded_size() + first) * depth_];
        std::fill_n(block, profile_block * depth_, Binning::missing);
        const std::uint16_t* cell = cells.data();
        for (size_t i = first; i < last; ++i) {
            for (size_t s = 0, count = samples.count(i); s < count; ++s)
                block[s * profile_block + i - first] = binning.bin_of(*cell++);
        }
    }
}

void BinIndex::fill_weights(const Samples& samples) {
    const auto fixed_point = [](double weight) {
        return static_cast<std::uint16_t>(std::min(65535.0, std::ceil(weight * 65536)));
    };
    if (weight_stride_ == 0)
        return weights_.assign(profile_block, fixed_point(samples.weight(0, 0)));
    weights_.assign(padded_size() * depth_, 0);
    for (size_t i = 0; i < samples.size(); ++i) {
        const size_t lane = i % profile_block;
        std::uint16_t* own =
            &weights_[(i - lane) * depth_ + lane % 2 * (profile_block / 2) + lane / 2];
        for (size_t s = 0; s < samples.count(i); ++s)
            own[s * profile_block] = fixed_point(samples.weight(i, s));
    }
}

NearTable BinIndex::table(const Medoid& medoid, size_t column) const {
    const Binning& binning = binnings_[column];
    const double width = model_.widths[column];
    std::array<std::int32_t, simd::bin_count> steps{};
    for (size_t a = 0; a < medoid.weights.size(); ++a) {
        const double value = medoid.values(column, a);
        if (!std::isfinite(value)) continue;
        // A little further than the width, because a difference can round down to it.
        const double reach = width * (1 + 1e-15);
        const auto weight =
            static_cast<std::int32_t>(medoid.weights[a] * (simd::profile_one << 20) + 0.999);
        const auto bin = [&](double place) -> size_t {
            return binning.bin_of(binning.cell(place));
        };
        const size_t first = bin(value - reach), end = bin(value + reach) + 1;
        steps[first] += weight, steps[end] -= weight;
        const double period = model_.period(column), image = image_of(value, period);
        if (!(period > 0 && std::abs(image) - reach <= period / 2)) continue;
        // The bins at the other end, without those that are counted already.
        const size_t from = image < 0 ? 0 : std::max(end, bin(image - reach)),
                     to = image < 0 ? std::min(first, bin(image + reach) + 1) : Binning::missing;
        steps[from] += weight, steps[to] -= weight;
    }
    NearTable table;
    std::int32_t sum = (1 << 20) - 1;
    for (size_t bin = 0; bin < table.size(); ++bin)
        table[bin] = static_cast<std::uint8_t>((sum += steps[bin]) >> 20);
    return table;
}

void BinIndex::profile(const NearTable& table, size_t medoid, size_t column, size_t begin,
                       size_t end, std::uint8_t* out) const {
    const simd::ProfileInput input{
        &bins_[(column * padded_size() + begin) * depth_],
        &weights_[begin / profile_block * depth_ * weight_stride_],
        weight_stride_,
        &active_[begin],
        table.data(),
        (end - begin) / profile_block,
        depth_,
        static_cast<std::uint16_t>(model_.threshold * 256 * simd::profile_one),
        model_.binary()};
    simd::kernels<simd::HypercubeKernels>().profile(input, out);
    if (begin <= medoid && medoid < end) out[medoid - begin] = 0;
}

}  // namespace usc::hypercube
