#include "usc/subspace/mixture/calibration.hpp"

#include <algorithm>
#include <cmath>

namespace usc::subspace {

bool is_vague(const Objects& objects, size_t object, size_t j, const Column& column) {
    const double error = column.scale.standard_error(objects.std(object, j));
    return error * error > std::max(0.02, 16 * column.scale.common_variance);
}

// With true error bars, at most 38% of values lie within half an error of their group's center. The
// test is on errors a little above the usual: wide enough to tell, and of the same kind.
bool errors_exceed_scatter(const Objects& objects, const Space& space,
                           const std::vector<Profile>& groups) {
    double tested = 0, close = 0;
    for (size_t j = 0; j < space.columns.size(); ++j) {
        const Column& column = space.columns[j];
        const double common = column.scale.common_variance;
        if (common < 0.01) continue;
        for (const Profile& group : groups) {
            const double center = group.entries[j].center;
            for (const size_t row : group.rows) {
                const double variance =
                    std::pow(column.scale.standard_error(objects.std(row, j)), 2);
                if (!(variance >= 2 * common && variance <= 32 * common) || objects.limit(row, j))
                    continue;
                tested += 1;
                close += 4 * std::pow(column.scale.standard(objects.mean(row, j)) - center, 2) <
                         variance;
            }
        }
    }
    return close > 0.45 * tested + 1.5 * std::sqrt(tested);
}

// Compares each member with itself, so that poorly measured objects do not show as a difference.
bool sharp_only_where_relevant(const Objects& objects, const Space& space,
                               const std::vector<Profile>& clusters) {
    double relevant_values = 0, found = 0, expected = 0;
    for (const Profile& cluster : clusters) {
        std::vector<bool> relevant(space.columns.size());
        for (const size_t j : cluster.columns) relevant[j] = true;
        for (const size_t row : cluster.rows) {
            double measured[2] = {}, vague[2] = {};
            for (size_t j = 0; j < space.columns.size(); ++j) {
                measured[relevant[j]] += !std::isnan(objects.mean(row, j));
                vague[relevant[j]] += is_vague(objects, row, j, space.columns[j]);
            }
            // A cluster in one column wins only rows that are sharp there, whatever the truth.
            if (measured[0] == 0 || measured[1] < 2) continue;
            relevant_values += measured[1];
            found += vague[1];
            expected += measured[1] * vague[0] / measured[0];
        }
    }
    return expected > std::max(50.0, 0.15 * relevant_values) && found < 0.6 * expected;
}

}  // namespace usc::subspace
