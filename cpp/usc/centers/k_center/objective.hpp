#pragma once

#include "usc/centers/cost/expected_max.hpp"
#include "usc/centers/problem/sites.hpp"

namespace usc::centers {

/// The k-center cost on a cloud, and the ways to lower it that need no candidates.
class MaxObjective {
  public:
    /// The first `pinned` centers are never moved.
    MaxObjective(const Cloud& cloud, size_t pinned, Run& run)
        : cloud_(cloud), pinned_(pinned), run_(run), expected_(cloud, 1e-6) {}

    size_t pinned() const { return pinned_; }
    /// The centers with their cost and, if objects need them, labels.
    Choice evaluate(Sites centers);
    /// Each atom's distance in the last `evaluate`.
    const Column& distances() const { return distances_; }
    /// About the work of the last `evaluate`.
    size_t work() const { return work_; }
    /// About the work of all calls of `refine`.
    double refining_work() const { return refining_work_; }
    /// Each atom's distance under this choice.
    Reach reach_of(const Choice& choice);

    /// Descends with free centers. Thinning the probabilities first spreads the cost over more
    /// atoms, which smooths it.
    Choice refine(Choice start, size_t evaluations, double tolerance);

    /// Moves single objects to other centers, while that lowers the exact cost.
    void relabel(Choice& choice, size_t most_objects);

  private:
    bool relabel_object(Choice& choice, size_t object, Column& distances);

    const Cloud& cloud_;
    size_t pinned_;
    Run& run_;
    ExpectedMax expected_;
    Column distances_;
    size_t work_ = 0;
    double refining_work_ = 0;
};

}  // namespace usc::centers
