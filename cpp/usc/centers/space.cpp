#include "usc/centers/space.hpp"

#include <algorithm>

#include "usc/support/parallel.hpp"

namespace usc::centers {
namespace {

constexpr double pi = 3.14159265358979323846, degree = pi / 180;
constexpr double mean_earth_radius_km = 6371.0088;

void include_rows(MatrixView rows, Box& box, Run& run) {
    std::vector<Box> boxes(run.threads(), box);
    parallel_blocks(run, rows.rows, block_size(rows.columns),
                    [&](size_t begin, size_t end, size_t worker) {
                        Box own = boxes[worker];
                        for (size_t i = begin; i < end; ++i) {
                            for (size_t j = 0; j < rows.columns; ++j) own.include(j, rows(i, j));
                        }
                        boxes[worker] = std::move(own);
                    });
    for (const Box& part : boxes) {
        for (size_t j = 0; j < rows.columns; ++j) {
            box.low[j] = std::min(box.low[j], part.low[j]);
            box.high[j] = std::max(box.high[j], part.high[j]);
        }
    }
}

}  // namespace

size_t Box::widest() const {
    size_t best = 0;
    for (size_t j = 1; j < low.size(); ++j) {
        if (high[j] - low[j] > high[best] - low[best]) best = j;
    }
    return best;
}

Space::Space(Metric metric, const Objects& objects, MatrixView sites, Run& run)
    : metric_(metric), origin_(objects.dimensions(), 0.0) {
    if (metric == Metric::haversine) {
        unit_ = mean_earth_radius_km;
        return;
    }
    Box box(origin_.size()), errors(origin_.size());
    include_rows(objects.discrete() ? objects.atoms.values : objects.mean, box, run);
    if (!objects.discrete()) include_rows(objects.std, errors, run);
    if (metric != Metric::given) include_rows(sites, box, run);
    double reach = 0;
    for (size_t j = 0; j < origin_.size(); ++j) {
        const double low = box.low[j], high = box.high[j];
        if (low > high) continue;
        // Subtraction is exact within a factor of two, which is also when an offset needs removing.
        const bool offset = (low > 0 && high / 2 <= low) || (high < 0 && low / 2 >= high);
        if (offset && metric != Metric::given) origin_[j] = low;
        reach = std::max({reach, high - origin_[j], origin_[j] - low, errors.high[j]});
    }
    if (reach > 0) unit_ = std::ldexp(1.0, std::max(std::ilogb(reach), -1022));
}

void Space::embed(const double* location, double* out) const {
    if (metric_ == Metric::haversine) {
        const double latitude = location[0] * degree;
        const double longitude = std::remainder(location[1], 360.0) * degree;
        out[0] = std::cos(latitude) * std::cos(longitude);
        out[1] = std::cos(latitude) * std::sin(longitude);
        out[2] = std::sin(latitude);
        return;
    }
    const double per_unit = 1 / unit_;
    for (size_t j = 0; j < origin_.size(); ++j) out[j] = (location[j] - origin_[j]) * per_unit;
}

Matrix Space::embed_centers(MatrixView centers) const {
    Matrix embedded(centers.rows, metric_ == Metric::given ? 1 : dimensions());
    for (size_t c = 0; c < centers.rows; ++c) {
        if (metric_ == Metric::given) {
            embedded(c, 0) = centers(c, 0);
        } else {
            embed(centers.row(c), embedded.row(c));
        }
    }
    return embedded;
}

Matrix Space::restore_centers(const Matrix& centers) const {
    if (metric_ == Metric::given) return centers;
    Matrix restored(centers.rows, origin_.size());
    for (size_t c = 0; c < centers.rows; ++c) {
        const double* x = centers.row(c);
        if (metric_ == Metric::haversine) {
            restored(c, 0) = std::atan2(x[2], std::hypot(x[0], x[1])) / degree;
            restored(c, 1) = std::atan2(x[1], x[0]) / degree;
        } else {
            for (size_t j = 0; j < origin_.size(); ++j) restored(c, j) = origin_[j] + x[j] * unit_;
        }
    }
    return restored;
}

void project(Metric metric, double* center) {
    if (metric != Metric::haversine) return;
    const double length = std::hypot(center[0], center[1], center[2]);
    for (size_t j = 0; j < 3; ++j) center[j] = length > 0 ? center[j] / length : j == 0;
}

double enclosing_ball(Metric metric, const Box& box, double* middle) {
    double sum = 0, squares = 0, largest = 0;
    for (size_t j = 0; j < box.low.size(); ++j) {
        middle[j] = (box.low[j] + box.high[j]) / 2;
        const double half = std::max(box.high[j] - middle[j], middle[j] - box.low[j]);
        sum += half;
        squares += half * half;
        largest = std::max(largest, half);
    }
    if (metric == Metric::manhattan) return sum;
    if (metric == Metric::chebyshev) return largest;
    if (metric == Metric::euclidean) return std::sqrt(squares);
    const double radius = std::sqrt(squares) + 1e-15;
    const double length = std::hypot(middle[0], middle[1], middle[2]);
    project(metric, middle);
    if (std::abs(length - 1) > radius) return -1;
    return radius < length ? std::asin(radius / length) : pi;
}

}  // namespace usc::centers
