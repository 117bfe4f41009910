#include "usc/subspace/mixture/calibration.hpp"

#include <algorithm>
#include <cmath>

namespace usc::subspace {
namespace {

// With true error bars, at most 38% of values lie within half an error of their part's center. The
// test is on errors a little above the usual: wide enough to tell, and of the same kind.
bool errors_exceed_scatter(const Parts& parts, const std::vector<Rows>& members,
                           const Cells& cells) {
    double tested = 0, close = 0;
    for (size_t j = 0; j < cells.columns(); ++j) {
        const float common = cells.scale(j).common_variance;
        if (common < 0.01f) continue;
        for (size_t p = 1; p < parts.size(); ++p) {
            for (const size_t row : members[p]) {
                const float variance = cells.variance(j)[row],
                            distance = cells.mean(j)[row] - parts[p].fits[j].center;
                if (variance < 2 * common || variance > 32 * common) continue;
                tested += 1;
                close += 4 * distance * distance < variance;
            }
        }
    }
    return close > 0.45 * tested + 1.5 * std::sqrt(tested);
}

// Compares each member with itself, so that poorly measured objects do not show as a difference.
bool sharp_only_where_relevant(const Parts& parts, const std::vector<Rows>& members,
                               const Cells& cells) {
    double relevant_values = 0, found = 0, expected = 0;
    for (size_t p = 1; p < parts.size(); ++p) {
        for (const size_t row : members[p]) {
            double measured[2] = {}, vague[2] = {};
            for (size_t j = 0; j < cells.columns(); ++j) {
                const float variance = cells.variance(j)[row];
                if (variance == simd::missing_variance) continue;
                const bool relevant = parts[p].fits[j].gain > 0.5f;
                measured[relevant] += 1;
                vague[relevant] += variance > cells.scale(j).vague_variance();
            }
            // A part in one column wins only rows that are sharp there, whatever the truth.
            if (measured[0] == 0 || measured[1] < 2) continue;
            relevant_values += measured[1];
            found += vague[1];
            expected += measured[1] * vague[0] / measured[0];
        }
    }
    return expected > std::max(50.0, 0.15 * relevant_values) && found < 0.6 * expected;
}

}  // namespace

bool calibrate(std::vector<ColumnScale>& scales, const Parts& parts, const Cells& cells, Run& run) {
    const std::vector<Rows> members = Shares(parts, cells, run).winners(cells);
    const bool overstated = errors_exceed_scatter(parts, members, cells);
    const bool informative = sharp_only_where_relevant(parts, members, cells);
    for (ColumnScale& scale : scales) {
        if (overstated && scale.common_variance > 0) scale.discount = 0.1f;
        if (informative) scale.vague_odds = 0.02f;
    }
    return overstated || informative;
}

}  // namespace usc::subspace
