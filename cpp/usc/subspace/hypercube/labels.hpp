#pragma once

#include <algorithm>

#include "usc/subspace/hypercube/model.hpp"

namespace usc::hypercube {

/// Writes the labels of the objects from `begin` to `end`: the cluster of highest degree, the first
/// of equals, or -1. `members_of(c)` gives a cluster's members.
template <class MembersOf>
void write_labels(size_t clusters, MembersOf members_of, size_t begin, size_t end,
                  std::int64_t* labels) {
    std::fill(labels + begin, labels + end, -1);
    std::vector<double> highest(end - begin, 0.0);
    for (size_t c = 0; c < clusters; ++c) {
        const Members& members = members_of(c);
        for (size_t i = members.place_of(begin), last = members.place_of(end); i < last; ++i) {
            const auto object = static_cast<size_t>(members.objects[i]);
            double& degree = highest[object - begin];
            // Arithmetic, because a branch here would be unpredictable.
            labels[object] +=
                (members.degrees[i] > degree) * (static_cast<std::int64_t>(c) - labels[object]);
            degree = std::max(degree, members.degrees[i]);
        }
    }
}

}  // namespace usc::hypercube
