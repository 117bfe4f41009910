#include "usc/subspace/proclus/sample.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "usc/data/circles.hpp"
#include "usc/simd/dispatch.hpp"
#include "usc/support/parallel.hpp"

namespace usc::proclus {

Sample::Sample(MatrixView points, const std::vector<double>& periods,
               const std::vector<size_t>& rows, const Dimensions& columns, double scale, Run& run)
    : run_(run),
      kernels_(simd::kernels<simd::ProclusKernels>()),
      size_(rows.size()),
      padded_size_(round_up(size_, simd::proclus_step)),
      width_(round_up(columns.size(), simd::proclus_step)),
      all_columns_(columns.size()),
      periods_(scaled_periods(periods, columns, scale, width_)),
      by_row_(size_ * width_),
      tiles_(padded_size_ * columns.size()),
      column_means_(width_) {
    std::iota(all_columns_.begin(), all_columns_.end(), size_t{0});
    parallel_blocks(run, size_, 4 * block_size(width_), [&](size_t begin, size_t end, size_t) {
        for (size_t i = begin; i < end; ++i) {
            for (size_t j = 0; j < columns.size(); ++j) {
                by_row_[i * width_ + j] = tiles_[tile_offset(i, j, columns.size())] =
                    points(rows[i], columns[j]) * scale;
            }
        }
    });
    for (size_t j = 0; j < periods_.size(); ++j) {
        if (periods_[j] > 0)
            column_means_[j] =
                emptiest_place({by_row_.data(), size_, width_}, j, periods_[j]) + periods_[j] / 2;
    }
    Group everyone(size_);
    std::iota(everyone.begin(), everyone.end(), 0u);
    move_to_mean(everyone, column_means_.data());
}

void Sample::copy_point(size_t row, double* center) const {
    const double* values = &by_row_[row * width_];
    for (size_t j = 0; j < width_; ++j)
        center[j] = std::isnan(values[j]) ? column_means_[j] : values[j];
}

std::vector<double> Sample::distances_from(const double* center,
                                           const Dimensions& dimensions) const {
    std::vector<double> distances(padded_size_);
    const size_t block = round_up(8 * block_size(dimensions.size()), simd::proclus_step);
    parallel_blocks(run_, padded_size_, block, [&](size_t begin, size_t end, size_t) {
        kernels_.segmental_distances(
            tiles(begin, end - begin),
            {center, dimensions.data(), dimensions.size(), or_null(periods_)}, &distances[begin]);
    });
    return distances;
}

std::vector<Group> Sample::assign(const Model& model) const {
    size_t cost = 0;
    for (const Dimensions& own : model.dimensions) cost += own.size();
    Labels labels(padded_size_);
    const auto assign_rows = [&](size_t begin, size_t end, size_t) {
        for (size_t i = begin; i < end; i += block_points) {
            assign_block(tiles(i, std::min(block_points, end - i)), model, &labels[i]);
        }
    };
    parallel_blocks(run_, padded_size_, round_up(16 * block_size(cost), block_points), assign_rows);
    std::vector<Group> groups(model.size());
    for (Group& group : groups) group.reserve(2 * size_ / model.size());
    for (std::uint32_t i = 0; i < size_; ++i) {
        if (labels[i] >= 0) groups[static_cast<size_t>(labels[i])].push_back(i);
    }
    return groups;
}

void Sample::move_to_mean(const Group& group, double* center) const {
    std::vector<double> shift(width_);
    kernels_.mean_differences(list(group), center, false, shift.data());
    for (size_t j = 0; j < width_; ++j) center[j] += std::isnan(shift[j]) ? 0 : shift[j];
}

void Sample::measure_spread(const Group& group, const double* center, double* spread) const {
    kernels_.mean_differences(list(group), center, true, spread);
}

}  // namespace usc::proclus
