#pragma once

#include <cstdint>
#include <numeric>
#include <optional>
#include <vector>

#include "usc/centers/problem/missing.hpp"
#include "usc/centers/problem/space.hpp"
#include "usc/data/circles.hpp"
#include "usc/simd/dispatch.hpp"
#include "usc/simd/sites.hpp"
#include "usc/support/aligned.hpp"
#include "usc/support/buffer.hpp"

namespace usc::centers {

using Labels = std::vector<std::int64_t>;
/// A value per atom or per client, with zeros up to a whole number of tiles.
using Column = AlignedVector<double>;

constexpr size_t padded(size_t count) { return round_up(count, simd::site_tile); }

inline const simd::SiteKernels& site_kernels() { return simd::kernels<simd::SiteKernels>(); }

/// How a distance d becomes a cost: (scale * max(d - slack, 0)), squared `squarings` times.
struct Shape {
    unsigned squarings = 0;
    double slack = 0;
    double scale = 1;
    /// Whether only the order of each client's costs matters, so that a root may be taken.
    bool ranking = false;
};

/// Embedded atoms with probabilities, grouped into independent objects: what every solver works on.
///
/// A *client* is what gets a center: an object if the problem is assigned, otherwise an atom.
class Cloud {
  public:
    /// Object i owns the atoms from `offsets[i]` up to `offsets[i + 1]`, which must all be `set`.
    Cloud(Geometry geometry, size_t dimensions, std::vector<size_t> offsets, bool assigned);
    /// An object at each row.
    Cloud(Geometry geometry, MatrixView places, const double* weights);

    Geometry geometry() const { return {metric_, holes_, wide_, periods_}; }
    Metric metric() const { return metric_; }
    bool holes() const { return holes_; }
    bool wide() const { return wide_; }
    /// Whether some distance may go round a circle.
    bool wraps() const { return !periods_.empty(); }
    double period(size_t j) const { return wraps() ? periods_[j] : 0; }
    /// An atom's coordinate, moved by whole periods to where it is nearest to `near`.
    double beside(size_t atom, size_t j, double near) const {
        return period(j) > 0 ? near + shorter_way(at(atom, j) - near, period(j)) : at(atom, j);
    }
    size_t dimensions() const { return dimensions_; }
    size_t center_width() const { return metric_ == Metric::given ? 1 : dimensions_; }
    size_t atoms() const { return offsets_.back(); }
    size_t objects() const { return offsets_.size() - 1; }
    size_t begin(size_t object) const { return offsets_[object]; }
    size_t end(size_t object) const { return offsets_[object + 1]; }
    double mass(size_t object) const {
        return std::accumulate(weights_.data() + begin(object), weights_.data() + end(object), 0.0);
    }

    /// Whether some client has several atoms.
    bool grouped() const { return assigned_ && atoms() > objects(); }
    size_t clients() const { return grouped() ? objects() : atoms(); }
    /// A client's first atom. The next client's ends its range.
    size_t first_atom(size_t client) const { return grouped() ? offsets_[client] : client; }
    Column client_masses() const;

    const Column& weights() const { return weights_; }
    /// An atom's coordinates lie a tile apart.
    const double& at(size_t atom, size_t j) const { return tiles_[index(atom, j)]; }
    bool complete(size_t atom) const;
    /// Whether some atom of an object has this coordinate.
    bool has(size_t object, size_t j) const;
    void get(size_t atom, double* place) const;
    /// An atom with nothing measured costs nothing, and so counts as absent.
    void set(size_t atom, const double* place, double weight) {
        double* x = &tiles_[index(atom, 0)];
        for (size_t j = 0; j < dimensions_; ++j) x[j * simd::site_tile] = place[j];
        weights_[atom] = holes_ && nothing_measured(place, dimensions_) ? 0.0 : weight;
    }
    /// A row per atom, holes included.
    Matrix places(Run& run) const;
    /// A box that holds some best set of centers, if they may be anywhere.
    Box bounds() const;

    /// These objects, each with its probabilities times its factor.
    Cloud subset(const std::vector<size_t>& objects, const std::vector<double>& factors) const;
    /// The atoms that have weight and no holes, if there are any. No centers cost more on those, so
    /// a bound that needs the triangle inequality can be taken from them.
    std::optional<Cloud> complete_atoms() const;
    /// From now on a distance beyond `limit` counts as `penalty`. Searches then need no special
    /// case for pairs that cannot be reached, and sums stay finite.
    void penalize_beyond(double limit, double penalty) { limit_ = limit, penalty_ = penalty; }
    bool limited() const { return limit_ < HUGE_VAL; }
    double limit() const { return limit_; }
    /// A copy without the limit, for the bounds that rest on geometry.
    Cloud unlimited() const;
    /// Makes each atom an object of its own.
    void split_objects();

    /// About the number of vector steps in the distances to one site: the unit of all budgets.
    size_t site_work() const;
    double distance(size_t atom, const double* site) const {
        const double length = plain_distance(atom, site);
        return length > limit_ ? penalty_ : length;
    }
    /// The distances of `count` atoms from `first` on. Both are multiples of the tile.
    void distances(const double* site, size_t first, size_t count, double* out) const;
    /// Adds `weight` times the gradient at the site of an atom's `distance`, which is positive.
    void add_gradient(size_t atom, const double* site, double distance, double weight,
                      double* gradient) const;

    /// The expected costs at a site of the clients from `first`, a multiple of the tile, to `last`.
    /// It writes whole tiles.
    void costs(const double* site, Shape shape, size_t first, size_t last, double* out) const;

    /// Likewise the root of each client's expected power of distance. It neither overflows nor
    /// underflows.
    void power_means(const double* site, unsigned squarings, size_t first, size_t last,
                     double* out) const;

  private:
    double plain_distance(size_t atom, const double* site) const;
    void plain_distances(const double* site, size_t first, size_t count, double* out) const;
    double partial_distance(size_t atom, const double* site) const;

    size_t index(size_t atom, size_t j) const {
        return (atom / simd::site_tile * dimensions_ + j) * simd::site_tile +
               atom % simd::site_tile;
    }

    Metric metric_;
    bool holes_, wide_;
    std::vector<double> periods_;
    size_t dimensions_;
    bool assigned_;
    std::vector<size_t> offsets_;
    Buffer<double> tiles_;
    Column weights_;
    double limit_ = HUGE_VAL, penalty_ = HUGE_VAL;
};

/// Each client's cheapest center, and its expected cost there.
struct Assignment {
    Labels labels;
    Column costs;
    double total = 0;
};

Assignment assign(const Cloud& cloud, const Matrix& centers, Shape shape, Run& run);

/// If a few clients cost so much that all the others are lost in a search's tolerance, the cost
/// that sets those giants apart.
std::optional<double> giant_level(const Column& costs, size_t clients, double total);

/// Each atom's center and its distance from it.
struct Reach {
    Labels labels;
    Column distances;
};

/// Atoms go to their object's center or, if `object_labels` is null, to the nearest.
Reach reach(const Cloud& cloud, const Matrix& centers, const std::int64_t* object_labels, Run& run);

/// A matrix of zeros that may have as many rows as the data.
Matrix large_matrix(size_t rows, size_t columns);

/// The numbers from 0 to `count` - 1.
std::vector<size_t> numbers_below(size_t count);

/// The positions of the `count` smallest values, smallest first, with ties in order of position.
std::vector<size_t> smallest(const double* values, size_t size, size_t count);

}  // namespace usc::centers
