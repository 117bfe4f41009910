// The distances from a cloud's atoms to a site, and their gradients, under each geometry.

#include <algorithm>
#include <array>
#include <cfloat>

#include "usc/centers/problem/cloud.hpp"

namespace usc::centers {
namespace {

using simd::site_tile;
using simd::SiteKernels;

// The length of the vector whose parts are `gap(j)`; on the sphere, the angle that it spans.
template <class Gap>
inline double norm(Metric metric, size_t dimensions, Gap gap) {
    const auto fold = [&](auto add) {
        double sum = 0;
        for (size_t j = 0; j < dimensions; ++j) sum = add(sum, gap(j));
        return sum;
    };
    if (metric == Metric::manhattan)
        return fold([](double sum, double part) { return sum + std::abs(part); });
    if (metric == Metric::chebyshev)
        return fold([](double sum, double part) { return std::max(sum, std::abs(part)); });
    const double chord = std::sqrt(fold([](double sum, double part) { return sum + part * part; }));
    return metric == Metric::euclidean ? chord : 2 * std::asin(std::min(1.0, chord / 2));
}

// The site less the nearest place on the sphere where the atom may be.
std::array<double, 3> sphere_gaps(const Cloud& cloud, size_t atom, const double* site) {
    std::array<double, 3> place{cloud.at(atom, 0), cloud.at(atom, 1), cloud.at(atom, 2)};
    fill_holes(Metric::haversine, 3, site, place.data());
    return {site[0] - place[0], site[1] - place[1], site[2] - place[2]};
}

// Adds `weight` times the gradient of a distance, `length`, at a site that is `gap(j)` from the
// atom.
template <class Gap>
inline void add_metric_gradient(Metric metric, size_t dimensions, const double* site, Gap gap,
                                double length, double weight, double* gradient) {
    if (metric == Metric::euclidean) {
        const double factor = weight / length;
        for (size_t j = 0; j < dimensions; ++j) gradient[j] += factor * gap(j);
    } else if (metric == Metric::manhattan) {
        for (size_t j = 0; j < dimensions; ++j)
            gradient[j] += weight * ((gap(j) > 0) - (gap(j) < 0));
    } else if (metric == Metric::chebyshev) {
        size_t widest = 0;
        for (size_t j = 1; j < dimensions; ++j)
            widest = std::abs(gap(j)) > std::abs(gap(widest)) ? j : widest;
        gradient[widest] += std::copysign(weight, gap(widest));
    } else {
        const double radial = gap(0) * site[0] + gap(1) * site[1] + gap(2) * site[2];
        double tangent[3], squares = 0;
        for (size_t j = 0; j < 3; ++j) {
            tangent[j] = gap(j) - radial * site[j];
            squares += tangent[j] * tangent[j];
        }
        const double factor = squares > 0 ? weight / std::sqrt(squares) : 0.0;
        for (size_t j = 0; j < 3; ++j) gradient[j] += factor * tangent[j];
    }
}

}  // namespace

double Cloud::plain_distance(size_t atom, const double* site) const {
    if (metric_ == Metric::given) return at(atom, static_cast<size_t>(*site));
    const double* x = &tiles_[index(atom, 0)];
    if (holes_ || wide_ || wraps()) return partial_distance(atom, site);
    return norm(metric_, dimensions_, [&](size_t j) { return x[j * site_tile] - site[j]; });
}

[[gnu::noinline]] double Cloud::partial_distance(size_t atom, const double* site) const {
    if (metric_ == Metric::haversine) {
        const auto gaps = sphere_gaps(*this, atom, site);
        return norm(metric_, 3, [&](size_t j) { return gaps[j]; });
    }
    const double* x = &tiles_[index(atom, 0)];
    const auto gap = [&](size_t j) {
        return shorter_way(zero_if_nan(x[j * site_tile] - site[j]), period(j));
    };
    if (!wide_ || metric_ != Metric::euclidean) return norm(metric_, dimensions_, gap);
    const double unit = std::max(norm(Metric::chebyshev, dimensions_, gap), DBL_MIN);
    return unit * norm(metric_, dimensions_, [&](size_t j) { return gap(j) / unit; });
}

void Cloud::distances(const double* site, size_t first, size_t count, double* out) const {
    plain_distances(site, first, count, out);
    if (!limited()) return;
    const double limit = limit_, penalty = penalty_;
    for (size_t i = 0; i < count; ++i) out[i] = out[i] > limit ? penalty : out[i];
}

void Cloud::plain_distances(const double* site, size_t first, size_t count, double* out) const {
    if (metric_ == Metric::given) {
        for (size_t i = 0; i < count; i += site_tile)
            std::copy_n(&tiles_[index(first + i, static_cast<size_t>(*site))], site_tile, out + i);
        return;
    }
    if (wraps() && wide_) {
        for (size_t i = 0; i < count; ++i) out[i] = partial_distance(first + i, site);
        return;
    }
    const auto& kernels = site_kernels();
    if (wraps()) {
        const SiteKernels::TorusDistances on_torus[] = {
            kernels.torus_euclidean, kernels.torus_manhattan, kernels.torus_chebyshev};
        return on_torus[static_cast<size_t>(metric_)](tiles_.data() + first * dimensions_, count,
                                                      dimensions_, site, periods_.data(), out);
    }
    const SiteKernels::Distances by_metric[] = {
        wide_    ? kernels.scaled_euclidean
        : holes_ ? kernels.partial_euclidean
                 : kernels.euclidean,
        holes_ ? kernels.partial_manhattan : kernels.manhattan, kernels.chebyshev,
        holes_ ? kernels.partial_great_circle : kernels.great_circle};
    by_metric[static_cast<size_t>(metric_)](tiles_.data() + first * dimensions_, count, dimensions_,
                                            site, out);
}

void Cloud::add_gradient(size_t atom, const double* site, double distance, double weight,
                         double* gradient) const {
    const double* x = &tiles_[index(atom, 0)];
    const auto gap = [&](size_t j) { return site[j] - x[j * site_tile]; };
    const auto add = [&](auto gaps) {
        add_metric_gradient(metric_, dimensions_, site, gaps, distance, weight, gradient);
    };
    if (wraps())
        return add([&](size_t j) { return shorter_way(zero_if_nan(gap(j)), periods_[j]); });
    if (!holes_) return add(gap);
    if (metric_ != Metric::haversine) return add([&](size_t j) { return zero_if_nan(gap(j)); });
    const auto gaps = sphere_gaps(*this, atom, site);
    add([&](size_t j) { return gaps[j]; });
}

}  // namespace usc::centers
