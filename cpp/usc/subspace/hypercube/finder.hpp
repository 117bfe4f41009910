#pragma once

#include <unordered_map>

#include "usc/subspace/hypercube/medoid_pool.hpp"
#include "usc/subspace/hypercube/search.hpp"

namespace usc::hypercube {

/// The paper's Algorithm 1. It remembers what it learns about each medoid for later rounds.
///
/// Which searches run, and against which floors, never depends on the threads. So the result does
/// not either, even when a search stops at the work limit.
class ClusterFinder {
  public:
    explicit ClusterFinder(const Problem& problem) : problem_(problem) {}

    /// The best cluster around any of these medoids. Of equals it takes the first medoid's.
    std::optional<Cluster> best_among(const std::vector<size_t>& medoids);

    /// Drops what is known of medoids that have left the pool, and findings that have lost members.
    /// Bounds stay true, because supports only fall.
    void update(const MedoidPool& pool);

    /// Whether no search has stopped at the work limit.
    bool exhaustive() const { return overruns_ == 0; }

  private:
    /// A lead and what its searches have shown. One that finds nothing lowers the lead's ceiling.
    struct Prospect {
        Lead lead;
        SearchResult result;
    };

    void screen(const std::vector<size_t>& medoids);
    void pursue(Prospect& prospect, Rank floor, bool first) const;
    static bool better(const Prospect& a, const Prospect& b);

    const Problem& problem_;
    std::unordered_map<size_t, std::vector<Prospect>> known_;
    size_t overruns_ = 0;
};

}  // namespace usc::hypercube
