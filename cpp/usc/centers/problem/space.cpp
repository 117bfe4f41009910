#include "usc/centers/problem/space.hpp"

#include <algorithm>

#include "usc/centers/problem/missing.hpp"
#include "usc/data/circles.hpp"
#include "usc/simd/dispatch.hpp"
#include "usc/simd/sites.hpp"
#include "usc/support/parallel.hpp"

namespace usc::centers {
namespace {

constexpr double pi = 3.14159265358979323846, degree = pi / 180;
constexpr double mean_earth_radius_km = 6371.0088;

// Distinct values differ by at least 2^-53 of the smaller. Down to this share of the largest, even
// the fourth power of such a difference is far from underflow.
constexpr double narrow_range = 0x1p-150;
// These leave room for a sum of 2^60 terms, and for the digits of a difference.
constexpr int largest_exponent = 960, smallest_exponent = -900;

// No pdf has any mass to speak of beyond this many standard deviations.
constexpr double widest_error = 16;

// In turns. At half a turn both ways are as short, and an object's mean may have taken the other.
constexpr double widest_straight_arc = 0.49;

// What one look at every value finds.
struct Extent {
    Box box;
    double finest = HUGE_VAL;  // The least magnitude above zero.
    bool holes = false;

    void include(MatrixView rows, Run& run) {
        std::vector<Extent> parts(run.threads(), *this);
        parallel_blocks(
            run, rows.rows, block_size(rows.columns), [&](size_t begin, size_t end, size_t worker) {
                Box own = parts[worker].box;
                for (size_t i = begin; i < end; ++i) {
                    for (size_t j = 0; j < rows.columns; ++j) own.include(j, rows(i, j));
                }
                Extent& part = parts[worker];
                part.box = std::move(own);
                part.finest = std::min(
                    part.finest, simd::kernels<simd::SiteKernels>().least_magnitude(
                                     rows.row(begin), (end - begin) * rows.columns, &part.holes));
            });
        for (const Extent& part : parts) {
            for (size_t j = 0; j < rows.columns; ++j) {
                box.low[j] = std::min(box.low[j], part.box.low[j]);
                box.high[j] = std::max(box.high[j], part.box.high[j]);
            }
            finest = std::min(finest, part.finest);
            holes |= part.holes;
        }
    }
};

// How far round the circle from the origin the values of a column reach.
double reach_around(MatrixView rows, size_t column, double origin, double period) {
    double reach = 0;
    for (size_t i = 0; i < rows.rows; ++i)
        reach = std::max(reach, std::abs(shorter_way(rows(i, column) - origin, period)));
    return reach;
}

double largest_finite(MatrixView rows) {
    double largest = 0;
    for (const double* x = rows.values; x < rows.row(rows.rows); ++x)
        largest = *x < HUGE_VAL ? std::max(largest, *x) : largest;
    return largest;
}

// The median distance from the origin over a sample of the rows that are not on it, or else 0.
double typical_reach(MatrixView rows, const std::vector<double>& origin) {
    const size_t probes = std::min<size_t>(rows.rows, 255);
    std::vector<double> reaches;
    for (size_t p = 0; p < probes; ++p) {
        double reach = 0;
        for (size_t j = 0; j < rows.columns; ++j)
            reach = std::max(reach, std::abs(rows(p * rows.rows / probes, j) - origin[j]));
        if (reach > 0 && reach < HUGE_VAL) reaches.push_back(reach);
    }
    std::sort(reaches.begin(), reaches.end());
    return reaches.empty() ? 0.0 : reaches[(reaches.size() - 1) / 2];
}

}  // namespace

size_t Box::widest() const {
    size_t best = 0;
    for (size_t j = 1; j < low.size(); ++j) {
        if (high[j] - low[j] > high[best] - low[best]) best = j;
    }
    return best;
}

Space::Space(Metric metric, const Objects& objects, MatrixView sites, unsigned squarings, Run& run)
    : metric_(metric), origin_(objects.dimensions(), 0.0) {
    Extent values{Box(origin_.size())}, errors = values;
    values.include(locations_of(objects), run);
    holes_ = values.holes;
    if (metric == Metric::haversine) {
        unit_ = mean_earth_radius_km;
        return;
    }
    if (!objects.discrete()) errors.include(objects.std, run);
    if (metric != Metric::given) values.include(sites, run);
    if (objects.periods) periods_.assign(objects.periods, objects.periods + origin_.size());
    double reach = 0;
    for (size_t j = 0; j < origin_.size(); ++j) {
        const double low = values.box.low[j], high = values.box.high[j];
        if (low > high) continue;
        if (const double period = objects.period(j)) {
            origin_[j] = shorter_way(emptiest_place(objects.mean, j, period) + period / 2, period);
            const double own = std::max(reach_around(locations_of(objects), j, origin_[j], period) +
                                            widest_error * std::max(errors.box.high[j], 0.0),
                                        reach_around(sites, j, origin_[j], period));
            reach = std::max(reach, std::min(own, period / 2));
            // Within half a circle the shorter way is the straight one, and the best centers lie
            // there too.
            if (own < widest_straight_arc / 2 * period) continue;
            torus_.resize(origin_.size());
            torus_[j] = period;
            continue;
        }
        // Subtraction is exact within a factor of two, which is also when an offset needs removing.
        const bool offset = (low > 0 && high / 2 <= low) || (high < 0 && low / 2 >= high);
        if (offset && metric != Metric::given) origin_[j] = low;
        reach = std::max({reach, high - origin_[j], origin_[j] - low, errors.box.high[j]});
    }
    if (metric == Metric::given && std::isinf(reach))
        longest_finite_ = reach = largest_finite(locations_of(objects));
    const double finest = std::min(values.finest, errors.finest);
    wide_ = finest < narrow_range * reach;
    if (wide_) {
        // Typical values go to about 1, unless the finest would underflow or the largest overflow.
        const double highest = std::ldexp(finest, -smallest_exponent >> squarings);
        const double lowest = std::ldexp(reach, -(largest_exponent >> squarings));
        reach = std::max(std::min(typical_reach(locations_of(objects), origin_), highest), lowest);
    }
    if (reach > 0) unit_ = std::ldexp(1.0, std::max(std::ilogb(reach), -1022));
    // A period too short to be a normal number adds nothing to any distance.
    for (double& period : torus_) period = std::isnormal(period / unit_) ? period / unit_ : 0.0;
    if (longest_finite_) *longest_finite_ /= unit_;
}

void Space::embed(const double* location, double* out) const {
    if (metric_ == Metric::haversine) {
        const double latitude = location[0] * degree;
        const double longitude = std::remainder(location[1], 360.0) * degree;
        const double from_axis = std::isnan(latitude) ? 1.0 : std::cos(latitude);
        out[0] = std::isnan(longitude) ? std::cos(latitude) : from_axis * std::cos(longitude);
        out[1] = from_axis * std::sin(longitude);
        out[2] = std::sin(latitude);
        return;
    }
    const double per_unit = 1 / unit_;
    for (size_t j = 0; j < origin_.size(); ++j) out[j] = (location[j] - origin_[j]) * per_unit;
    for (size_t j = 0; j < periods_.size(); ++j)
        out[j] = shorter_way(location[j] - origin_[j], periods_[j]) * per_unit;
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

void fill_holes(Metric metric, size_t dimensions, const double* site, double* x) {
    if (metric != Metric::haversine || std::isnan(x[0])) {
        for (size_t j = 0; j < dimensions; ++j) x[j] = std::isnan(x[j]) ? site[j] : x[j];
    } else if (std::isnan(x[1])) {
        const double from_axis = std::sqrt(site[0] * site[0] + site[1] * site[1]);
        x[1] = from_axis > 0 ? x[0] * (site[1] / from_axis) : 0.0;
        x[0] = from_axis > 0 ? x[0] * (site[0] / from_axis) : x[0];
    } else if (std::isnan(x[2])) {
        const double along = std::max(0.0, x[0] * site[0] + x[1] * site[1]);
        const double length = std::sqrt(along * along + site[2] * site[2]);
        for (size_t j = 0; j < 2; ++j) x[j] = length > 0 ? x[j] * (along / length) : 0.0;
        x[2] = length > 0 ? site[2] / length : 1.0;
    }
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
        largest = std::max(largest, half);
    }
    for (size_t j = 0; largest > 0 && j < box.low.size(); ++j) {
        const double share = std::max(box.high[j] - middle[j], middle[j] - box.low[j]) / largest;
        squares += share * share;
    }
    if (metric == Metric::manhattan) return sum;
    if (metric == Metric::chebyshev) return largest;
    if (metric == Metric::euclidean) return largest * std::sqrt(squares);
    const double radius = largest * std::sqrt(squares) + 1e-15;
    const double length = std::hypot(middle[0], middle[1], middle[2]);
    project(metric, middle);
    if (std::abs(length - 1) > radius) return -1;
    return radius < length ? std::asin(radius / length) : pi;
}

}  // namespace usc::centers
