#include "usc/centers/problem/cloud.hpp"

#include <algorithm>
#include <cfloat>
#include <numeric>

#include "usc/support/sum.hpp"

namespace usc::centers {
namespace {

using simd::site_tile;

constexpr size_t chunk = 256;

// Gives each of `count` items the center for which `costs(center, first, last, out)` is least.
template <class Costs>
void cheapest(size_t count, size_t work, const Matrix& centers, Labels& labels, Column& best,
              Run& run, Costs costs) {
    labels = large_vector<Labels>(padded(count));
    best = large_vector<Column>(padded(count), HUGE_VAL);
    const auto& kernels = site_kernels();
    const size_t work_each = divide_up(work * centers.rows, std::max<size_t>(count, 1));
    const size_t block = padded(48 * block_size(work_each));
    parallel_blocks(run, count, block, [&](size_t begin, size_t end, size_t) {
        alignas(64) double values[chunk];
        for (size_t first = begin; first < end; first += chunk) {
            const size_t last = std::min(end, first + chunk);
            for (size_t c = 0; c < centers.rows; ++c) {
                costs(centers.row(c), first, last, values);
                kernels.keep_cheapest(values, padded(last - first), static_cast<std::int64_t>(c),
                                      &best[first], &labels[first]);
            }
        }
    });
    labels.resize(count);
    std::fill(best.begin() + static_cast<std::ptrdiff_t>(count), best.end(), 0.0);
}

}  // namespace

Cloud::Cloud(Geometry geometry, size_t dimensions, std::vector<size_t> offsets, bool assigned)
    : metric_(geometry.metric),
      holes_(geometry.holes),
      wide_(geometry.wide),
      periods_(std::move(geometry.periods)),
      dimensions_(dimensions),
      assigned_(assigned),
      offsets_(std::move(offsets)),
      tiles_(padded(atoms()) * dimensions),
      weights_(large_vector<Column>(padded(atoms()))) {
    if (atoms() % site_tile)
        std::fill_n(&tiles_[index(padded(atoms()) - site_tile, 0)], site_tile * dimensions, 0.0);
}

Cloud::Cloud(Geometry geometry, MatrixView places, const double* weights)
    : Cloud(geometry, places.columns, numbers_below(places.rows + 1), false) {
    for (size_t i = 0; i < places.rows; ++i) set(i, places.row(i), weights ? weights[i] : 1.0);
}

Column Cloud::client_masses() const {
    if (!grouped()) return weights_;
    auto masses = large_vector<Column>(padded(objects()));
    for (size_t i = 0; i < objects(); ++i) masses[i] = mass(i);
    return masses;
}

bool Cloud::complete(size_t atom) const {
    for (size_t j = 0; holes_ && j < dimensions_; ++j) {
        if (std::isnan(at(atom, j))) return false;
    }
    return true;
}

bool Cloud::has(size_t object, size_t j) const {
    for (size_t atom = begin(object); atom < end(object); ++atom) {
        if (!std::isnan(at(atom, j))) return true;
    }
    return false;
}

void Cloud::get(size_t atom, double* place) const {
    for (size_t j = 0; j < dimensions_; ++j) place[j] = at(atom, j);
}

Matrix Cloud::places(Run& run) const {
    Matrix rows = large_matrix(atoms(), dimensions_);
    parallel_blocks(run, atoms(), block_size(dimensions_), [&](size_t begin, size_t end, size_t) {
        for (size_t atom = begin; atom < end; ++atom) get(atom, rows.row(atom));
    });
    return rows;
}

Box Cloud::bounds() const {
    Box box(dimensions_);
    for (size_t atom = 0; atom < atoms(); ++atom) {
        if (weights_[atom] == 0) continue;
        for (size_t j = 0; j < dimensions_; ++j) box.include(j, at(atom, j));
    }
    for (size_t j = 0; j < dimensions_; ++j) {
        if (box.low[j] > box.high[j]) box.low[j] = box.high[j] = 0;
        if (period(j) > 0) box.low[j] = -period(j) / 2, box.high[j] = period(j) / 2;
    }
    if (metric_ != Metric::haversine) return box;
    // Within a hemisphere, best centers are weighted means of atoms, stretched to unit length.
    double pole[3], shortest = holes_ ? 0 : 1;
    enclosing_ball(metric_, box, pole);
    for (size_t atom = 0; atom < atoms(); ++atom) {
        const double height = at(atom, 0) * pole[0] + at(atom, 1) * pole[1] + at(atom, 2) * pole[2];
        if (weights_[atom] > 0) shortest = std::min(shortest, height - 1e-15);
    }
    for (size_t j = 0; j < 3; ++j) {
        box.low[j] = shortest > 0
                         ? std::clamp(box.low[j] / shortest, -1.0, std::max(box.low[j], -1.0))
                         : -1.0;
        box.high[j] = shortest > 0
                          ? std::clamp(box.high[j] / shortest, std::min(box.high[j], 1.0), 1.0)
                          : 1.0;
    }
    return box;
}

Cloud Cloud::subset(const std::vector<size_t>& chosen, const std::vector<double>& factors) const {
    std::vector<size_t> offsets{0};
    for (const size_t i : chosen) offsets.push_back(offsets.back() + end(i) - begin(i));
    Cloud part(geometry(), dimensions_, std::move(offsets), assigned_);
    std::vector<double> place(dimensions_);
    for (size_t s = 0, slot = 0; s < chosen.size(); ++s) {
        for (size_t atom = begin(chosen[s]); atom < end(chosen[s]); ++atom) {
            get(atom, place.data());
            part.set(slot++, place.data(), weights_[atom] * factors[s]);
        }
    }
    part.penalize_beyond(limit_, penalty_);
    return part;
}

Cloud Cloud::unlimited() const {
    Cloud copy = subset(numbers_below(objects()), std::vector(objects(), 1.0));
    copy.penalize_beyond(HUGE_VAL, HUGE_VAL);
    return copy;
}

std::optional<Cloud> Cloud::complete_atoms() const {
    std::vector<size_t> kept, offsets{0};
    for (size_t i = 0; i < objects(); ++i) {
        for (size_t atom = begin(i); atom < end(i); ++atom) {
            if (weights_[atom] > 0 && complete(atom)) kept.push_back(atom);
        }
        if (kept.size() > offsets.back()) offsets.push_back(kept.size());
    }
    if (kept.empty()) return std::nullopt;
    Cloud part(geometry().without_holes(), dimensions_, std::move(offsets), assigned_);
    std::vector<double> place(dimensions_);
    for (size_t slot = 0; slot < kept.size(); ++slot) {
        get(kept[slot], place.data());
        part.set(slot, place.data(), weights_[kept[slot]]);
    }
    return part;
}

void Cloud::split_objects() { offsets_ = numbers_below(atoms() + 1); }

size_t Cloud::site_work() const {
    const size_t each = metric_ == Metric::given       ? 4
                        : metric_ == Metric::haversine ? 24
                                                       : dimensions_ + 6;
    return padded(atoms()) * (each + (grouped() ? 4 : 0));
}

void Cloud::power_means(const double* site, unsigned squarings, size_t first, size_t last,
                        double* out) const {
    std::fill_n(out, padded(last - first), 0.0);
    const size_t from = first_atom(first) / site_tile * site_tile;
    Column reached(padded(first_atom(last) - from));
    distances(site, from, reached.size(), reached.data());
    for (size_t i = first; i < last; ++i) {
        double unit = DBL_MIN, sum = 0;
        for (size_t atom = first_atom(i); atom < first_atom(i + 1); ++atom)
            unit = weights_[atom] > 0 ? std::max(unit, reached[atom - from]) : unit;
        for (size_t atom = first_atom(i); atom < first_atom(i + 1); ++atom) {
            double power = std::min(1.0, reached[atom - from] / unit);
            for (unsigned s = 0; s < squarings; ++s) power *= power;
            sum += weights_[atom] * power;
        }
        for (unsigned s = 0; s < squarings; ++s) sum = std::sqrt(sum);
        out[i - first] = std::isinf(unit) ? unit : unit * sum;
    }
}

void Cloud::costs(const double* site, Shape shape, size_t first, size_t last, double* out) const {
    if (wide_ && shape.ranking) return power_means(site, shape.squarings, first, last, out);
    const auto& kernels = site_kernels();
    const auto atom_costs = [&](size_t from, size_t to, double* values) {
        distances(site, from, padded(to - from), values);
        kernels.shape(values, &weights_[from], padded(to - from), shape.slack, shape.scale,
                      shape.squarings);
    };
    if (!grouped()) {
        for (size_t from = first; from < last; from += chunk)
            atom_costs(from, std::min(last, from + chunk), out + (from - first));
        return;
    }
    std::fill_n(out, padded(last - first), 0.0);
    alignas(64) double values[chunk];
    size_t client = first, atom = offsets_[first];
    for (size_t from = atom - atom % site_tile; from < offsets_[last]; from += chunk) {
        const size_t to = std::min(offsets_[last], from + chunk);
        atom_costs(from, to, values);
        while (atom < to) {
            const size_t stop = std::min(to, offsets_[client + 1]);
            double sum = out[client - first];
            for (; atom < stop; ++atom) sum += values[atom - from];
            out[client - first] = sum;
            client += atom == offsets_[client + 1];
        }
    }
}

Assignment assign(const Cloud& cloud, const Matrix& centers, Shape shape, Run& run) {
    Assignment result;
    cheapest(cloud.clients(), cloud.site_work(), centers, result.labels, result.costs, run,
             [&](const double* site, size_t first, size_t last, double* out) {
                 cloud.costs(site, shape, first, last, out);
             });
    result.total = parallel_sum(run, result.costs.size(), block_size(1),
                                [&](size_t i) { return result.costs[i]; });
    return result;
}

std::optional<double> giant_level(const Column& costs, size_t clients, double total) {
    // Ordinary tails keep the mean within a few times the lower quartile.
    constexpr double factor = 100;
    const size_t probes = std::min<size_t>(clients, 64);
    std::vector<double> sample;
    for (size_t p = 0; p < probes; ++p) {
        if (const double cost = costs[p * clients / probes]; cost > 0) sample.push_back(cost);
    }
    if (sample.empty()) return std::nullopt;
    const auto quartile = sample.begin() + static_cast<std::ptrdiff_t>(sample.size() / 4);
    std::nth_element(sample.begin(), quartile, sample.end());
    const double level = factor * *quartile;

    return total > level * static_cast<double>(clients) ? std::optional(level) : std::nullopt;
}

Reach reach(const Cloud& cloud, const Matrix& centers, const std::int64_t* object_labels,
            Run& run) {
    Reach result;
    if (!object_labels) {
        cheapest(cloud.atoms(), cloud.site_work(), centers, result.labels, result.distances, run,
                 [&](const double* site, size_t first, size_t last, double* out) {
                     cloud.distances(site, first, padded(last - first), out);
                 });
        return result;
    }
    result.labels = large_vector<Labels>(cloud.atoms());
    result.distances = large_vector<Column>(padded(cloud.atoms()));
    const size_t block = 16 * block_size(divide_up(cloud.site_work(), cloud.objects()));
    parallel_blocks(run, cloud.objects(), block, [&](size_t begin, size_t end, size_t) {
        for (size_t i = begin; i < end; ++i) {
            const double* center = centers.row(static_cast<size_t>(object_labels[i]));
            for (size_t atom = cloud.begin(i); atom < cloud.end(i); ++atom) {
                result.labels[atom] = object_labels[i];
                result.distances[atom] = cloud.distance(atom, center);
            }
        }
    });
    return result;
}

Matrix large_matrix(size_t rows, size_t columns) {
    Matrix matrix(0, columns);
    matrix.rows = rows;
    matrix.values = large_vector<std::vector<double>>(rows * columns);
    return matrix;
}

std::vector<size_t> numbers_below(size_t count) {
    auto numbers = large_vector<std::vector<size_t>>(count);
    std::iota(numbers.begin(), numbers.end(), size_t{0});
    return numbers;
}

std::vector<size_t> smallest(const double* values, size_t size, size_t count) {
    std::vector<size_t> order = numbers_below(size);
    const auto before = [&](size_t a, size_t b) {
        return values[a] < values[b] || (values[a] == values[b] && a < b);
    };
    const auto middle = order.begin() + static_cast<std::ptrdiff_t>(std::min(count, size));
    if (count * 16 < size) {
        std::partial_sort(order.begin(), middle, order.end(), before);
    } else {
        std::nth_element(order.begin(), middle, order.end(), before);
        std::sort(order.begin(), middle, before);
    }
    return {order.begin(), middle};
}

}  // namespace usc::centers
