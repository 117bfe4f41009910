#include "usc/subspace/proclus/assignment.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "usc/simd/dispatch.hpp"
#include "usc/support/buffer.hpp"
#include "usc/support/parallel.hpp"

namespace usc::proclus {
namespace {

/// A model in scaled units, on only the columns that it uses.
struct CompactModel {
    Model model;
    Dimensions columns;
    double scale = 1;

    explicit CompactModel(const Model& full) : model{{}, full.dimensions, full.radii} {
        for (const Dimensions& own : full.dimensions)
            columns.insert(columns.end(), own.begin(), own.end());
        std::sort(columns.begin(), columns.end());
        columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
        model.centers = Matrix(full.size(), columns.size());
        double largest = 1;
        for (size_t c = 0; c < full.size(); ++c) {
            for (size_t& j : model.dimensions[c]) {
                const double center = full.centers(c, j);
                j = static_cast<size_t>(std::lower_bound(columns.begin(), columns.end(), j) -
                                        columns.begin());
                model.centers(c, j) = center;
                largest = std::max(largest, std::abs(center));
            }
        }
        scale = scale_for(largest);
        for (double& value : model.centers.values) value *= scale;
        for (double& radius : model.radii) radius *= scale;
        model.periods = scaled_periods(full.periods, columns, scale, columns.size());
    }
};

}  // namespace

std::vector<double> scaled_periods(const std::vector<double>& periods, const Dimensions& columns,
                                   double scale, size_t width) {
    if (periods.empty()) return {};
    std::vector<double> own(width);
    for (size_t j = 0; j < columns.size(); ++j) own[j] = periods[columns[j]] * scale;
    return own;
}

double scale_for(double largest) {
    return largest > 0 ? std::ldexp(1.0, -std::clamp(std::ilogb(largest), -1022, 1022)) : 1.0;
}

void assign_block(simd::Tiles points, const Model& model, std::int64_t* labels) {
    const auto& kernels = simd::kernels<simd::ProclusKernels>();
    alignas(64) double distances[block_points], nearest[block_points], excess[block_points];
    std::fill_n(nearest, points.count, std::numeric_limits<double>::infinity());
    std::fill_n(excess, points.count, 1.0);
    std::fill_n(labels, points.count, -1);
    for (size_t c = 0; c < model.size(); ++c) {
        const Dimensions& own = model.dimensions[c];
        kernels.segmental_distances(
            points, {model.centers.row(c), own.data(), own.size(), or_null(model.periods)},
            distances);
        kernels.keep_nearer(distances, points.count, static_cast<std::int64_t>(c), nearest, labels);
        if (model.radii.empty()) continue;
        const double radius = model.radii[c];
        for (size_t i = 0; i < points.count; ++i)
            excess[i] = std::min(excess[i], distances[i] - radius);
    }
    for (size_t i = 0; i < points.count && !model.radii.empty(); ++i) {
        if (excess[i] > 0) labels[i] = -1;
    }
}

Labels predict(MatrixView points, const Model& model, Run& run) {
    const CompactModel compact(model);
    const size_t width = compact.columns.size();
    size_t cost = width;
    for (const Dimensions& own : model.dimensions) cost += own.size();
    auto labels = large_vector<Labels>(round_up(points.rows, simd::proclus_step));
    const auto predict_rows = [&](size_t begin, size_t end, size_t) {
        AlignedVector<double> block(width * block_points);
        for (size_t first = begin; first < end; first += block_points) {
            const size_t count = std::min(block_points, end - first);
            for (size_t i = 0; i < count; ++i) {
                const double* row = points.row(first + i);
                // The gathers below keep too few cache lines in flight by themselves.
                const double* ahead = points.row(std::min(first + i + 32, end - 1));
                for (size_t j = 0; j < width; j += 4)
                    __builtin_prefetch(ahead + compact.columns[j]);
                for (size_t j = 0; j < width; ++j)
                    block[tile_offset(i, j, width)] = row[compact.columns[j]] * compact.scale;
            }
            assign_block({block.data(), width, round_up(count, simd::proclus_step)}, compact.model,
                         &labels[first]);
        }
    };
    parallel_blocks(run, points.rows, round_up(16 * block_size(cost), block_points), predict_rows);
    labels.resize(points.rows);
    return labels;
}

}  // namespace usc::proclus
