#include "usc/subspace/mixture/group.hpp"

#include <algorithm>
#include <cmath>

namespace usc::mixture {
namespace {

// The variance of a value's sharpest large mode, without any discount.
double stated_variance(const Cells& cells, size_t row, size_t j) {
    const simd::CellColumn column = cells.column(j);
    const float whole = cells.variance(j)[row];
    float sharpest = whole;
    for (size_t cell = row; column.weight && cell < column.modes * column.rows;
         cell += column.rows) {
        if (column.weight[cell] > 0.15f && 16 * column.variance[cell] < whole)
            sharpest = std::min(sharpest, column.variance[cell]);
    }
    const double error = cells.objects().std(cells.object(row), j) / cells.scale(j).unit;
    return sharpest < whole ? error * error * sharpest / whole : error * error;
}

// Means that agree far better than their wide pdfs do not make a cluster: the objects themselves
// may be anywhere. Errors count as wide sooner where the column has much better ones.
bool only_the_means_agree(const ColumnFit& fit, size_t j, const Rows& rows, const Cells& cells) {
    std::vector<double> errors;
    for (size_t i = 0; i < rows.size(); i += divide_up(rows.size(), 64)) {
        if (cells.variance(j)[rows[i]] < simd::missing_variance)
            errors.push_back(stated_variance(cells, rows[i], j));
    }
    if (errors.empty()) return false;
    const auto narrow = errors.begin() + static_cast<std::ptrdiff_t>(errors.size() / 4);
    std::nth_element(errors.begin(), narrow, errors.end());
    if (fit.width * fit.scatter >= 0.4 * *narrow) return false;
    const double gain_of_pdfs = fit.gain - 0.5 * std::log(std::max(*narrow / fit.width, 1.0));
    // On a uniform column, these gains are those of errors of 8% and 16% of the range.
    return gain_of_pdfs < (*narrow > 9 * cells.scale(j).common_variance ? 1.6 : 0.9);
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

}  // namespace usc::mixture
