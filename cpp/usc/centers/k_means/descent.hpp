#pragma once

#include "usc/centers/k_means/sums.hpp"

namespace usc::lloyd {

/// Centers, with the sums of the points nearest to them.
struct Solution {
    Matrix centers;
    CenterSums sums;
    size_t passes = 0;       ///< How many passes over the points it took to get here.
    bool cut_short = false;  ///< Whether the descent ended while it still saved its tolerance.

    double cost() const { return sums.cost(); }
};

/// What moving every center to its mean saves, even if no point then changes its center.
double saving_of_move(const CenterSums& sums);
double saving_of_move(const CenterSums& sums, size_t center);

/// Lloyd's iteration with momentum, until a step saves less than `tolerance` times the cost, or
/// somewhat more if the centers barely move.
///
/// The last step is a plain move to the means. No center is left without weight unless the cost is
/// zero. `labels`, unless null, gets the nearest of the final centers.
Solution descend(const Points& points, Matrix centers, double tolerance, Run& run,
                 std::int64_t* labels = nullptr);

}  // namespace usc::lloyd
