#pragma once

#include <algorithm>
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

    /// The weight of the points that share a point's task of holding its center in place; `has(j)`
    /// tells its columns. An outlier can hold one column alone, among many points that lack it.
    template <class Has>
    double company(size_t cluster, Has has) const {
        double weight = totals_[cluster];
        for (const size_t j : scarce_[cluster]) {
            if (has(j)) weight = std::min(weight, by_column_(cluster, j));
        }
        return weight;
    }

  private:
    std::vector<double> totals_;
    Matrix by_column_;
    std::vector<std::vector<size_t>> scarce_;
};

}  // namespace usc::centers
