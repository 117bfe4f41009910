#include "usc/centers/k_means/points.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "usc/simd/dispatch.hpp"
#include "usc/support/parallel.hpp"

namespace usc::lloyd {
namespace {

using simd::MeansKernels;

struct Survey {
    double largest = 0;
    bool holes = false;
};

Survey survey(const double* values, size_t count, Run& run) {
    std::vector<Survey> parts(run.threads());
    parallel_blocks(run, count, block_size(1), [&](size_t begin, size_t end, size_t worker) {
        Survey& part = parts[worker];
        part.largest = std::max(part.largest, simd::kernels<MeansKernels>().largest_magnitude(
                                                  values + begin, end - begin, &part.holes));
    });
    Survey all;
    for (const Survey& part : parts)
        all = {std::max(all.largest, part.largest), all.holes || part.holes};
    return all;
}

// The power of two that takes `value` nearest to 2^exponent.
double scale_to(int exponent, double value) {
    if (value == 0) return 1;
    return std::ldexp(1.0, std::clamp(exponent - std::ilogb(value), -1022, 1022));
}

double median(std::vector<double>& values) {
    if (values.empty()) return 0;
    const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
    std::nth_element(values.begin(), middle, values.end());
    return *middle;
}

}  // namespace

Units::Units(MatrixView points, const double* weights, MatrixView centers, Run& run, double reach) {
    const size_t n = points.rows, d = points.columns;
    const Survey values = survey(points.values, n * d, run);
    holes = values.holes;
    scale = scale_to(480, std::max(std::min(values.largest, reach),
                                   survey(centers.values, centers.rows * d, run).largest));
    if (weights) weight_scale = scale_to(0, survey(weights, n, run).largest);

    const size_t probes = std::min<size_t>(n, 31);
    std::vector<double> column, reaches(probes);
    for (size_t j = 0; j < d; ++j) {
        column.clear();
        for (size_t p = 0; p < probes; ++p) {
            // The first value from each probe on.
            size_t i = p * n / probes;
            const size_t end = (p + 1) * n / probes;
            while (i < end && !(std::abs(points(i, j)) <= reach)) ++i;
            if (i < end) column.push_back(points(i, j) * scale);
        }
        origin.push_back(median(column));
        for (size_t p = 0; p < probes; ++p) {
            const double value = points(p * n / probes, j);
            if (std::abs(value) <= reach)
                reaches[p] = std::max(reaches[p], std::abs(value * scale - origin[j]));
        }
    }
    reaches.erase(std::remove(reaches.begin(), reaches.end(), 0.0), reaches.end());
    rough_scale = reaches.empty() ? 0x1p-470 : scale_to(0, median(reaches));
}

Matrix Units::to_working(Matrix centers) const {
    for (double& value : centers.values) value *= scale;
    return centers;
}

Matrix Units::from_working(Matrix centers) const {
    for (double& value : centers.values) value /= scale;
    return centers;
}

double Units::from_working(double sum, int power) const {
    return std::ldexp(sum, -power * std::ilogb(scale) - std::ilogb(weight_scale));
}

Subset::Subset(const Points& source, const size_t* members, std::vector<double> weights, Run& run)
    : units_(source.units),
      dimensions_(source.dimensions()),
      weights_(std::move(weights)),
      values_(new double[weights_.size() * dimensions_]) {
    const size_t d = dimensions_;
    parallel_blocks(run, weights_.size(), block_size(d + 16),
                    [&](size_t begin, size_t end, size_t) {
                        for (size_t i = begin; i < end; ++i) {
                            std::copy_n(source.rows.row(members[i]), d, values_.get() + i * d);
                        }
                    });
}

DistanceTable::DistanceTable(MatrixView positions, double scale)
    : padded_size_(round_up(positions.rows, MeansKernels::panel_points)),
      dimensions_(positions.columns),
      panels_(padded_size_ * dimensions_, std::numeric_limits<double>::infinity()) {
    constexpr size_t width = MeansKernels::panel_points;
    for (size_t i = 0; i < positions.rows; ++i) {
        double* first = panels_.data() + i / width * width * dimensions_ + i % width;
        for (size_t j = 0; j < dimensions_; ++j) first[j * width] = positions(i, j) * scale;
    }
}

void DistanceTable::measure(const double* place, size_t begin, size_t end,
                            double* distances) const {
    simd::kernels<MeansKernels>().squared_distances(place, panels_.data() + begin * dimensions_,
                                                    end - begin, dimensions_, distances + begin);
}

}  // namespace usc::lloyd
