#pragma once

#include <vector>

#include "usc/support/matrix.hpp"

namespace usc::centers {

/// The weight of each cluster, and the columns that its points lack far more often than others do.
class ClusterWeights {
  public:
    /// `by_column` has, for each cluster, the weight of its points that have each column.
    ClusterWeights(std::vector<double> totals, Matrix by_column);

    const std::vector<double>& totals() const { return totals_; }
    const Matrix& by_column() const { return by_column_; }
    const std::vector<size_t>& scarce_columns(size_t cluster) const { return scarce_[cluster]; }

    /// The weights of the clusters, and then of their scarce columns.
    const std::vector<double>& groups() const { return groups_; }
    /// The lightest group of a point, whose columns `has(j)` tells. An outlier can hold one column
    /// of a center alone, among many points that lack it.
    template <class Has>
    size_t group_of(size_t cluster, Has has) const {
        size_t lightest = cluster, group = first_group_[cluster];
        for (const size_t j : scarce_[cluster]) {
            if (groups_[group] < groups_[lightest] && has(j)) lightest = group;
            ++group;
        }
        return lightest;
    }

  private:
    std::vector<double> totals_;
    Matrix by_column_;
    std::vector<std::vector<size_t>> scarce_;
    std::vector<double> groups_;
    std::vector<size_t> first_group_;
};

}  // namespace usc::centers
