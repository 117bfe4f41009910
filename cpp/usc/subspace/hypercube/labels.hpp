#pragma once

#include <algorithm>

#include "usc/subspace/hypercube/model.hpp"

namespace usc::hypercube {

/// Each object's cluster of highest degree so far, the first of equals, or -1.
struct Labels {
    std::vector<std::int64_t> clusters;
    std::vector<double> degrees;

    explicit Labels(size_t objects) : clusters(objects, -1), degrees(objects, 0.0) {}

    void add(size_t cluster, const Members& members) {
        for (size_t i = 0; i < members.objects.size(); ++i) {
            const auto object = static_cast<size_t>(members.objects[i]);
            // Arithmetic, because a branch here would be unpredictable.
            const bool stronger = members.degrees[i] > degrees[object];
            clusters[object] += stronger * (static_cast<std::int64_t>(cluster) - clusters[object]);
            degrees[object] = std::max(degrees[object], members.degrees[i]);
        }
    }
};

}  // namespace usc::hypercube
