#pragma once

#include <cstdint>
#include <memory>

#include "usc/centers/k_means/points.hpp"
#include "usc/centers/problem/draws.hpp"
#include "usc/support/random.hpp"

namespace usc::lloyd {

// Both kinds of sample are reweighted, so that their cost estimates that of all the points.

/// About `size` points, each as likely as it is heavy. Some weight must be positive.
Subset sample_by_weight(const Points& points, size_t size, Random& random, Run& run);

/// Samples of any size by `CoresetChances`, under one rough solution.
class CoresetSampler {
  public:
    /// `labels` is scratch space for a value per point, in use for as long as the sampler is.
    CoresetSampler(const Points& points, const Matrix& rough_centers, std::int64_t* labels,
                   Run& run);

    /// About `size` points, or fewer.
    Subset draw(size_t size, Random& random, Run& run) const;

  private:
    const Points& points_;
    const std::int64_t* labels_;
    std::unique_ptr<double[]> costs_;
    std::vector<double> group_weights_;
    size_t clusters_;
    SamplingRate by_cost_;
};

}  // namespace usc::lloyd
