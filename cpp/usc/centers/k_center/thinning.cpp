#include "usc/centers/k_center/thinning.hpp"

#include <cfloat>

#include "usc/centers/solvers/refinement.hpp"

namespace usc::centers {
namespace {

// This share of an object's draws goes by probability alone, so that no weight grows large.
constexpr double even_share = 0.25;

// All 1 where there are no coordinates to average.
Column distances_from_means(const Cloud& cloud, Run& run) {
    if (cloud.metric() == Metric::given || cloud.holes()) return Column(cloud.atoms(), 1.0);
    Labels own(cloud.objects());
    std::iota(own.begin(), own.end(), 0);
    return reach(cloud, object_means(cloud, run), own.data(), run).distances;
}

}  // namespace

Cloud thinned(const Cloud& cloud, size_t count, Random& random, Run& run) {
    Column chances = distances_from_means(cloud, run);
    const Column& weights = cloud.weights();
    std::vector<size_t> atoms, offsets{0};
    std::vector<double> shares;
    for (size_t i = 0; i < cloud.objects(); ++i) {
        const size_t first = cloud.begin(i), size = cloud.end(i) - first;
        double* own = &chances[first];
        const double mass = cloud.mass(i),
                     farthest = std::max(*std::max_element(own, own + size), DBL_MIN);
        double total = DBL_MIN;
        for (size_t a = 0; a < size; ++a) {
            const double square = (own[a] / farthest) * (own[a] / farthest);
            total += own[a] = weights[first + a] * square * square;
        }
        const auto chance = [&](size_t a) {
            if (size <= count) return 1.0;
            return mass > 0 ? static_cast<double>(count) * (even_share * weights[first + a] / mass +
                                                            (1 - even_share) * own[a] / total)
                            : 0.0;
        };
        WeightedSample drawn =
            draw_by_chance(size, chance, [&](size_t a) { return weights[first + a]; }, random, run);
        if (drawn.members.empty()) drawn = {{0}, {mass}};
        const double sum = std::accumulate(drawn.weights.begin(), drawn.weights.end(), 0.0);
        for (size_t s = 0; s < drawn.members.size(); ++s)
            atoms.push_back(first + drawn.members[s]),
                shares.push_back(sum > 0 ? drawn.weights[s] / sum * mass : 0.0);
        offsets.push_back(atoms.size());
    }
    Cloud thin(cloud.geometry(), cloud.dimensions(), std::move(offsets), cloud.grouped());
    std::vector<double> place(cloud.dimensions());
    for (size_t s = 0; s < atoms.size(); ++s) {
        cloud.get(atoms[s], place.data());
        thin.set(s, place.data(), shares[s]);
    }
    return thin;
}

}  // namespace usc::centers
