#pragma once

#include <algorithm>
#include <vector>

#include "usc/centers/problem/budget.hpp"
#include "usc/centers/problem/cloud.hpp"
#include "usc/centers/problem/cluster_weights.hpp"
#include "usc/centers/problem/draws.hpp"
#include "usc/support/parallel.hpp"
#include "usc/support/random.hpp"

namespace usc::centers {

/// Embedded places where centers are or may be, each with its number among the candidates.
struct Sites {
    static constexpr size_t unlisted = ~size_t{0};

    Matrix places;
    std::vector<size_t> numbers;

    /// Places that are on no list.
    static Sites anywhere(Matrix places);
    /// A list of candidates, numbered from 0.
    static Sites listed(Matrix places);

    size_t size() const { return places.rows; }
    Sites pick(const std::vector<size_t>& rows) const;
    /// A copy whose first sites are these others.
    Sites starting_with(const Sites& others) const;
    void append(const Sites& more);
    void replace(size_t row, const Sites& from, size_t from_row);
};

/// A solution on a cloud.
struct Choice {
    Sites centers;
    double cost = HUGE_VAL;
    /// Set only where they do not follow from the centers: for assigned k-center, and under
    /// constraints.
    Labels labels = {};

    /// Becomes the other if that is cheaper, and says whether it was.
    bool improve(Choice other);
    /// Becomes the other unless that is dearer: a gain can be lost in the rounding of a huge cost.
    void advance(Choice other) {
        if (other.cost <= cost) *this = std::move(other);
    }
};

/// The places of these atoms. Each has its holes filled from the nearest of `centers` or, if there
/// are none, from other atoms.
Sites atom_sites(const Cloud& cloud, const std::vector<size_t>& atoms, const Matrix& centers = {});

/// Each listed site once, in the order in which they first appear.
Sites without_repeats(const Sites& sites);

/// As many centers as before, but the `fixed` ones first. Each displaces the nearest of the others.
Sites with_fixed(Geometry geometry, const Sites& centers, const Sites& fixed);

/// k atoms, each drawn in proportion to its cost under those before it.
Sites spread_seeds(const Cloud& cloud, size_t k, Shape shape, Random& random, Run& run);

/// k atoms, each the farthest possible one from those before it (Gonzalez).
Sites farthest_first(const Cloud& cloud, size_t k, Random& random, Run& run);

/// The weights of k clusters of objects. A cloud without holes gives none by column.
ClusterWeights cluster_weights(const Cloud& cloud, const Labels& labels, size_t k);

/// The numbers in rising order, each once.
std::vector<size_t> distinct(std::vector<size_t> numbers);

/// Steps to the next set of as many numbers below `bound`, in rising order. Returns false after the
/// last.
bool next_subset(std::vector<size_t>& chosen, size_t bound);

/// How many such sets there are.
double count_subsets(size_t bound, size_t size);

/// Finds candidates by where they are. It needs coordinates.
class SiteFinder {
  public:
    SiteFinder(Geometry geometry, const Sites& sites)
        : sites_(sites), cloud_(geometry.without_holes(), sites.places.view(), nullptr) {}

    const Sites& sites() const { return sites_; }

    /// For each target, the `count` nearest sites, nearest first.
    std::vector<std::vector<size_t>> nearest(const Matrix& targets, size_t count, Run& run) const;
    /// The nearest site to each target.
    Sites snap(const Matrix& targets, Run& run) const;
    /// The distinct sites among the `count` nearest to each target.
    Sites around(const Matrix& targets, size_t count, Run& run) const;
    /// Up to `count` distinct sites: half at random, half favouring those far from the centers.
    Sites sample(const Matrix& centers, size_t count, Random& random, Run& run) const;

  private:
    const Sites& sites_;
    Cloud cloud_;
};

/// About `chance(i)` copies of each object, with its probabilities times `factor(i, weight)`, where
/// that weight would keep sums unbiased. If none is drawn, it is the first.
template <class Chance, class Factor>
Cloud random_subset(const Cloud& cloud, Random& random, Run& run, Chance chance, Factor factor) {
    WeightedSample drawn =
        draw_by_chance(cloud.objects(), chance, [](size_t) { return 1.0; }, random, run);
    if (drawn.members.empty()) return cloud.subset({0}, {1.0});
    for (size_t s = 0; s < drawn.members.size(); ++s)
        drawn.weights[s] = factor(drawn.members[s], drawn.weights[s]);
    return cloud.subset(drawn.members, drawn.weights);
}

}  // namespace usc::centers
