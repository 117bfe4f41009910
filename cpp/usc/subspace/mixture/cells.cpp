#include "usc/subspace/mixture/cells.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "usc/subspace/mixture/modes.hpp"
#include "usc/support/parallel.hpp"

namespace usc::subspace {
namespace {

using simd::max_modes;
using simd::missing_variance;

constexpr size_t moment_planes = 3;

// These bounds keep the kernels' products within single precision.
float as_mean(double z) { return static_cast<float>(std::clamp(z, -1e7, 1e7)); }
float as_variance(double variance) { return static_cast<float>(std::min(variance, 1e15)); }

// Errors far above the column's usual ones always count in full.
double discounted(double variance, const ColumnScale& scale) {
    if (scale.discount == 1 || variance == 0) return variance;
    const double relative = variance / (64 * scale.common_variance);
    return variance * (1 - (1 - scale.discount) / (1 + relative * relative));
}

// Floats sort as these integers do.
std::uint32_t sort_key(float value) {
    std::uint32_t bits;
    std::memcpy(&bits, &value, sizeof bits);
    return bits >> 31 ? ~bits : bits | 0x80000000;
}

}  // namespace

Cells::Cells(const Objects& objects, std::vector<size_t> rows,
             const std::vector<ColumnScale>& scales, Run& run)
    : objects_(&objects),
      scales_(&scales),
      objects_of_rows_(std::move(rows)),
      stride_(round_up(size(), simd::cell_lanes)),
      presence_(stride_),
      planes_(columns()) {
    for (size_t i = 0; i < size(); ++i) presence_[i] = static_cast<float>(objects.mass(object(i)));
    read(run);
}

void Cells::read(Run& run) {
    // Eight columns share a cache line of the input.
    parallel_blocks(run, columns(), size() < 256 ? 64 : 8,
                    [&](size_t first, size_t last, size_t) { fill_columns(first, last, run); });
}

void Cells::fill_columns(size_t first, size_t last, Run& run) {
    for (size_t j = first; j < last; ++j) {
        planes_[j].assign(moment_planes * stride_, 0.0f);
        std::fill_n(planes_[j].data() + stride_, stride_, missing_variance);
    }
    for (size_t i = 0; i < size(); ++i) {
        const double *mean = objects_->mean.row(object(i)), *std = objects_->std.row(object(i));
        for (size_t j = first; j < last; ++j) {
            if (std::isnan(mean[j])) continue;
            const double error = std::min(std[j] / scale(j).unit, 1e8);
            planes_[j][i] = as_mean((mean[j] - scale(j).offset) / scale(j).unit);
            planes_[j][stride_ + i] = as_variance(discounted(error * error, scale(j)));
        }
    }
    if (objects_->precise() || objects_->gaussian()) return;

    ModeFinder find_modes(*objects_);
    for (size_t i = 0; i < size(); ++i) {
        if (i % 64 == 0) run.checkpoint();
        for (size_t j = first; j < last; ++j) {
            const Modes found = find_modes(object(i), j);
            if (found.count == 0) continue;
            Floats& planes = planes_[j];
            const size_t block = max_modes * stride_, means = moment_planes * stride_;
            if (planes.size() == means) {
                planes.resize(means + 3 * block);
                std::copy_n(mean(j), stride_, &planes[means]);
                std::copy_n(variance(j), stride_, &planes[means + block]);
                std::fill_n(&planes[means + 2 * block], stride_, 1.0f);
            }
            const double spread = variance(j)[i];
            for (size_t m = 0; m < found.count; ++m) {
                float* mode = &planes[means + m * stride_ + i];
                mode[0] = as_mean(mean(j)[i] + found.modes[m].mean * std::sqrt(spread));
                mode[block] = as_variance(found.modes[m].variance * spread);
                mode[2 * block] = static_cast<float>(found.modes[m].weight);
            }
        }
    }
}

Cells::Cells(const Cells& whole, const Rows& rows)
    : coupling(whole.coupling),
      objects_(whole.objects_),
      scales_(whole.scales_),
      objects_of_rows_(rows.size()),
      stride_(round_up(size(), simd::cell_lanes)),
      presence_(stride_),
      planes_(columns()) {
    for (size_t i = 0; i < size(); ++i) {
        objects_of_rows_[i] = whole.object(rows[i]);
        presence_[i] = whole.presence_[rows[i]];
    }
    for (size_t j = 0; j < columns(); ++j) {
        const size_t count = whole.planes_[j].size() / std::max<size_t>(whole.stride_, 1);
        planes_[j].resize(count * stride_);
        for (size_t p = 0; p < count; ++p) {
            const float* from = whole.plane(j, p);
            float* to = planes_[j].data() + p * stride_;
            for (size_t i = 0; i < rows.size(); ++i) to[i] = from[rows[i]];
            // The padding is a missing value with one mode.
            const bool is_variance = p == 1 || p == moment_planes + max_modes;
            std::fill(to + size(), to + stride_,
                      is_variance                          ? missing_variance
                      : p == moment_planes + 2 * max_modes ? 1.0f
                                                           : 0.0f);
        }
    }
}

simd::CellColumn Cells::column(size_t j) const {
    if (planes_[j].size() == moment_planes * stride_)
        return {stride_, 1, mean(j), variance(j), nullptr, plane(j, 2)};
    return {stride_,
            max_modes,
            plane(j, moment_planes),
            plane(j, moment_planes + max_modes),
            plane(j, moment_planes + 2 * max_modes),
            plane(j, 2)};
}

Rows all_rows(const Cells& cells) {
    Rows rows(cells.size());
    std::iota(rows.begin(), rows.end(), 0);
    return rows;
}

Moments measured_moments(const Cells& cells, size_t j, const float* weights) {
    double total = 0, sum = 0, squares = 0;
    for (size_t i = 0; i < cells.size(); ++i) {
        const double weight = weights[i] / (1 + cells.variance(j)[i]), x = cells.mean(j)[i];
        total += weight;
        sum += weight * x;
        squares += weight * x * x;
    }
    if (total < 1e-9) return {};
    return {static_cast<float>(sum / total),
            static_cast<float>(std::max(squares - sum * sum / total, 0.0) / total)};
}

std::vector<Sighting> sorted_sightings(const simd::CellColumn& column) {
    std::vector<Sighting> sightings;
    sightings.reserve(column.rows);
    for (size_t mode = 0; mode < column.modes; ++mode) {
        for (std::uint32_t row = 0; row < column.rows; ++row) {
            const size_t cell = mode * column.rows + row;
            const float weight = column.weight ? column.weight[cell] : 1.0f;
            if (weight == 0 || column.variance[cell] == missing_variance) continue;
            sightings.push_back({column.mean[cell], column.variance[cell], weight, row});
        }
    }
    // A radix sort: several times as fast as comparing, and stable.
    std::vector<Sighting> sorted(sightings.size());
    for (int shift = 0; shift < 32; shift += 8) {
        std::uint32_t starts[257] = {};
        for (const Sighting& sighting : sightings)
            ++starts[((sort_key(sighting.value) >> shift) & 255) + 1];
        std::partial_sum(starts, starts + 257, starts);
        for (const Sighting& sighting : sightings)
            sorted[starts[(sort_key(sighting.value) >> shift) & 255]++] = sighting;
        sightings.swap(sorted);
    }
    return sightings;
}

}  // namespace usc::subspace
