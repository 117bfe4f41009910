#include "usc/centers/problem/cluster_weights.hpp"

#include <numeric>

namespace usc::centers {
namespace {

// A column is scarce below this share of its usual weight. Among the 40 points that a center has in
// the smallest sample, chance seldom leaves so few.
constexpr double scarce_share = 0.25;

}  // namespace

ClusterWeights::ClusterWeights(std::vector<double> totals, Matrix by_column)
    : totals_(std::move(totals)),
      by_column_(std::move(by_column)),
      scarce_(totals_.size()),
      groups_(totals_) {
    const double total = std::accumulate(totals_.begin(), totals_.end(), 0.0);
    for (size_t j = 0; j < by_column_.columns; ++j) {
        double usual = 0;
        for (size_t c = 0; c < totals_.size(); ++c) usual += by_column_(c, j) / total;
        for (size_t c = 0; c < totals_.size(); ++c) {
            if (by_column_(c, j) < scarce_share * usual * totals_[c]) scarce_[c].push_back(j);
        }
    }
    for (size_t c = 0; c < totals_.size(); ++c) {
        first_group_.push_back(groups_.size());
        for (const size_t j : scarce_[c]) groups_.push_back(by_column_(c, j));
    }
}

}  // namespace usc::centers
