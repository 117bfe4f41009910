#pragma once

#include "usc/centers/k_means/descent.hpp"
#include "usc/support/random.hpp"

namespace usc::lloyd {

/// The few cheapest local optima found so far. A sample may rank close ones wrongly, so the next
/// larger sample looks at them all.
class Shortlist {
  public:
    /// Costs within `tolerance` of each other count as the same optimum, and descents stop there.
    explicit Shortlist(double tolerance) : tolerance_(tolerance) {}

    void offer(Solution solution);

    double tolerance() const { return tolerance_; }
    const std::vector<Solution>& ranked() const { return ranked_; }
    const Solution& best() const { return ranked_.front(); }

  private:
    double tolerance_;
    std::vector<Solution> ranked_;
};

/// Leaves a local optimum by swaps: two clusters merge, and the freed center splits another.
///
/// Swaps whose split saves more than their merge costs are made until none is left. Others may pay
/// once the neighbours have adapted: those are tried for about `trial_passes` passes over the
/// points. Returns whether any swap looked worth trying.
bool improve_by_swaps(const Points& points, Shortlist& shortlist, size_t trial_passes,
                      Random& random, Run& run);

}  // namespace usc::lloyd
