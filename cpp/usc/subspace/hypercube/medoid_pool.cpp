#include "usc/subspace/hypercube/medoid_pool.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace usc::hypercube {

MedoidPool::MedoidPool(size_t objects, std::uint64_t seed)
    : weights_(objects, 1.0), candidates_(objects), random_(seed) {
    std::iota(candidates_.begin(), candidates_.end(), 0);
}

std::vector<size_t> MedoidPool::draw(double min_support, Run& run) {
    std::set<size_t> drawn;
    // Returns the weight of the candidates not yet drawn.
    const auto accumulate = [&] {
        run.checkpoint();
        cumulative_.resize(size());
        double sum = 0;
        auto skipped = drawn.begin();
        for (size_t i = 0; i < size(); ++i) {
            if (skipped != drawn.end() && *skipped == candidates_[i]) {
                ++skipped;
            } else {
                sum += weights_[candidates_[i]];
            }
            cumulative_[i] = sum;
        }
        return sum;
    };
    double total = accumulate();
    const double wanted = std::ceil(2 * total / min_support * (1 - negligible));
    if (wanted >= static_cast<double>(size())) return {candidates_.begin(), candidates_.end()};
    while (static_cast<double>(drawn.size()) < wanted) {
        const auto found =
            std::upper_bound(cumulative_.begin(), cumulative_.end() - 1, random_.uniform() * total);
        // Leaving the drawn ones out only after a repeat saves a pass for each draw.
        if (!drawn.insert(candidates_[static_cast<size_t>(found - cumulative_.begin())]).second)
            total = accumulate();
    }
    return {drawn.begin(), drawn.end()};
}

void MedoidPool::cover(const Members& members, bool entirely) {
    for (size_t i = 0; i < members.objects.size(); ++i) {
        weights_[static_cast<size_t>(members.objects[i])] -= entirely ? 1 : members.degrees[i];
    }
    size_t kept = 0;
    for (const auto object : candidates_) {
        candidates_[kept] = object;
        kept += holds(object);
    }
    candidates_.resize(kept);
}

}  // namespace usc::hypercube
