#include "usc/centers/problem/weights.hpp"

#include <algorithm>
#include <cmath>

namespace usc::centers {

WeightedObjects::WeightedObjects(const Objects& all, const double* weights) : objects_(all) {
    if (!weights) return;
    const double largest = *std::max_element(weights, weights + all.size());
    if (largest > 0) scale_ = std::ldexp(1.0, std::clamp(std::ilogb(largest) + 1, -1022, 1023));
    for (size_t i = 0; i < all.size(); ++i) presence_.push_back(weights[i] / scale_ * all.mass(i));
    objects_.presence = presence_.data();
    if (!all.discrete()) return;
    for (size_t i = 0; !all.precise() && i < all.size(); ++i) {
        for (size_t atom = all.atoms.begin(i); atom < all.atoms.end(i); ++atom)
            atom_weights_.push_back(weights[i] / scale_ * all.atoms.weight(i, atom));
    }
    objects_.atoms.weights = all.precise() ? presence_.data() : atom_weights_.data();
}

}  // namespace usc::centers
