#include "usc/subspace/mixture/group.hpp"

#include <algorithm>
#include <cmath>

namespace usc::subspace {
namespace {

double median(std::vector<double>& values) {
    const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
    std::nth_element(values.begin(), middle, values.end());
    return *middle;
}

// Means that agree far better than their wide pdfs do not make a cluster: the objects themselves
// may be anywhere.
bool only_the_means_agree(const ColumnFit& fit, size_t j, const Rows& rows, const Cells& cells) {
    const ColumnScale& scale = cells.scale(j);
    std::vector<double> errors, misses;
    for (size_t i = 0; i < rows.size(); i += divide_up(rows.size(), 128)) {
        const double error = cells.objects().std(cells.object(rows[i]), j) / scale.unit;
        if (std::isnan(error)) continue;
        errors.push_back(error);
        misses.push_back(std::abs(cells.mean(j)[rows[i]] - fit.center) / (error + 1e-12));
    }
    // With true error bars, the median miss is at least 0.67.
    if (errors.empty() || median(misses) > 0.42) return false;
    const double error = median(errors), range = std::sqrt(12 * scale.full_variance);
    // Errors count as wide sooner where the column has much better ones.
    return error > (error * error > 4 * scale.common_variance ? 0.08 : 0.11) * range;
}

Rows relevant_columns(const Profile& profile, const Rows& rows, const Cells& cells) {
    Rows columns;
    float strongest = 0;
    for (std::uint32_t j = 0; j < cells.columns(); ++j) {
        const ColumnFit& fit = profile.fits[j];
        // Objects that fill the whole range gain too, beside a peak. They do not agree.
        if (fit.variance > 0.5f * cells.scale(j).full_variance) continue;
        if (fit.gain * fit.measured <= column_cost(fit, cells.columns()) ||
            only_the_means_agree(fit, j, rows, cells))
            continue;
        columns.push_back(j);
        strongest = std::max(strongest, fit.gain);
    }
    // Beside sharp columns, a slight lean in another is no part of what the cluster is.
    const double least = std::clamp<double>(0.3 * strongest, 0.25, 0.6);
    columns.erase(std::remove_if(columns.begin(), columns.end(),
                                 [&](size_t j) { return profile.fits[j].gain < least; }),
                  columns.end());
    return columns;
}

}  // namespace

Group::Group(std::vector<size_t> own_parts, Rows own_rows, const Cells& cells)
    : parts(std::move(own_parts)), rows(std::move(own_rows)) {
    fit(profile, cells, Members(cells, rows), 5);
    profile.columns = relevant_columns(profile, rows, cells);
}

Group united(const Group& a, const Group& b, const Cells& cells) {
    std::vector<size_t> parts = a.parts;
    parts.insert(parts.end(), b.parts.begin(), b.parts.end());
    Rows rows(a.rows.size() + b.rows.size());
    std::merge(a.rows.begin(), a.rows.end(), b.rows.begin(), b.rows.end(), rows.begin());
    return {std::move(parts), std::move(rows), cells};
}

}  // namespace usc::subspace
