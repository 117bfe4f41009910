#pragma once

#include "usc/centers/weighted_k_means.hpp"
#include "usc/subspace/mixture/estimation.hpp"

namespace usc::subspace {

/// Partitions of some objects of a sample, as starts for EM.
class Partitions {
  public:
    /// k-means sees the points in one of these, as each shows groups that the others hide.
    enum Metric { standardized, half_sphered, sphered, unscaled };

    Partitions(const Sample& sample, Rows places, Vector weights, bool diagonal);

    /// Keeps k-means from spending a group on a few far objects.
    void clip_outliers();

    /// The components of k-means's groups. Their weights are shares.
    Mixture k_means(size_t k, Metric metric, Run& run);
    /// Those of the best cut through one column.
    Mixture best_cut() const;
    /// A much larger k at which k-means's groups, as round Gaussians, are likelier than this one;
    /// or 0. No single move leads to many groups that lie evenly, as on a grid.
    size_t finer_than(const Component& one, Run& run);

  private:
    const Matrix& points_in(Metric metric);
    MeansFit k_means_on_some(const Matrix& points, size_t k, Run& run) const;
    Mixture components(const std::vector<std::int64_t>& labels, size_t k) const;

    const Sample& sample_;
    const Rows places_;
    const Vector weights_;
    const Component whole_;
    Matrix points_[4];
    bool exact_ = true;
};

}  // namespace usc::subspace
