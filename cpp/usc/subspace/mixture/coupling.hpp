#pragma once

#include <vector>

#include "usc/subspace/mixture/profile.hpp"

namespace usc::subspace {

/// The correlations that real columns have within every cluster, as lengths and widths do. Without
/// them a mixture counts one piece of evidence several times, and draws its borders askew.
struct Coupling {
    Rows columns;  ///< Empty if the correlations are negligible.
    /// How the columns are standardised for a part to which they are irrelevant.
    std::vector<ColumnFit> overall;
    std::vector<float> whitener;
    float log_determinant = 0;

    /// Adds each row's log-likelihood ratio, with the correlations against without, to `scores`.
    void add_gains(const Profile& part, const Cells& cells, float* scores) const;
};

/// Estimates the correlations from each part's members.
Coupling fit_coupling(const std::vector<Profile>& parts, const std::vector<Rows>& members,
                      const Cells& cells);

}  // namespace usc::subspace
