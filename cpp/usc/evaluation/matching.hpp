#pragma once

#include <cstdint>
#include <vector>

#include "usc/evaluation/sets.hpp"
#include "usc/support/run.hpp"

namespace usc::evaluation {

/// What a cluster of a first clustering has in common with one of a second.
struct Overlap {
    size_t first;
    size_t second;
    std::int64_t size;
};

/// The pairs of clusters that share objects, in the order of the first. No table of all pairs is
/// built, as there may be as many clusters as objects.
///
/// `for_each_cluster(object, visit)` visits the object's clusters among the second `count`.
template <class ForEachCluster>
std::vector<Overlap> overlaps(const Sets& members, size_t count, ForEachCluster&& for_each_cluster,
                              Run& run) {
    std::vector<Overlap> found;
    std::vector<std::int64_t> shared(count);
    size_t work = 0;
    for (size_t first = 0; first < members.size(); ++first) {
        const size_t begin = found.size();
        for (const size_t object : members[first]) {
            for_each_cluster(object, [&](size_t second) {
                if (shared[second]++ == 0) found.push_back({first, second, 0});
                if (++work % (1 << 20) == 0) run.checkpoint();
            });
        }
        for (size_t i = begin; i < found.size(); ++i)
            std::swap(found[i].size, shared[found[i].second]);
    }
    return found;
}

/// The overlaps of largest total size that use no cluster twice. They must be in the order of
/// `first`, and `second` below `second_count`.
std::vector<Overlap> best_matching(const std::vector<Overlap>& overlaps, size_t second_count,
                                   Run& run);

std::int64_t total_size(const std::vector<Overlap>& overlaps);

}  // namespace usc::evaluation
