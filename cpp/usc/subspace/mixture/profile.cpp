#include "usc/subspace/mixture/profile.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace usc::subspace {

void ColumnFit::update(const simd::ColumnSums& sums, const ColumnScale& scale) {
    measured = static_cast<float>(sums.measured);
    gain = 0;
    if (!(sums.measured > 1e-3 && sums.precision > 0 && sums.information > 0)) return;
    gain = static_cast<float>(sums.gain / sums.measured);
    width = static_cast<float>(sums.measured / sums.precision);
    // Fitted to Gaussian values, Student's density understates their variance, errors and all, by
    // 13%.
    spread = static_cast<float>(std::sqrt(
        std::max(variance + (sums.excess + 0.13 * sums.precision) / sums.information, 0.0)));
    const double shift = sums.pull / sums.precision;
    center += static_cast<float>(shift);
    // Fisher scoring. The center's own error is added back, or small sets would shrink to nothing.
    const double step = sums.excess / sums.information + 1 / sums.precision;
    const double least =
        std::max<double>({scale.least_variance(center), 1e-12 * center * center, 0.1 * variance});
    variance = static_cast<float>(std::clamp(variance + step, least, std::max(least, 1e14)));
}

Members::Members(const Cells& cells, const float* degrees_of_all) {
    for (std::uint32_t i = 0; i < cells.size(); ++i) {
        if (degrees_of_all[i] < negligible_degree) continue;
        rows.push_back(i);
        degrees.push_back(degrees_of_all[i] * cells.presence()[i]);
    }
    degrees.resize(round_up(rows.size(), simd::cell_lanes));
}

Members::Members(const Cells& cells, Rows certain_rows)
    : rows(std::move(certain_rows)), degrees(round_up(rows.size(), simd::cell_lanes)) {
    for (size_t i = 0; i < rows.size(); ++i) degrees[i] = cells.presence()[rows[i]];
}

double Members::size() const { return std::accumulate(degrees.begin(), degrees.end(), 0.0); }

void fit(Profile& profile, const Cells& cells, const Members& members, int steps) {
    fit(profile, Cells(cells, members.rows), members.degrees, steps);
}

void fit(Profile& profile, const Cells& own, const Floats& degrees, int steps) {
    const bool fresh = profile.fits.empty();
    profile.fits.resize(own.columns());
    profile.size = std::accumulate(degrees.begin(), degrees.end(), 0.0);
    for (size_t j = 0; j < own.columns(); ++j) {
        ColumnFit& column = profile.fits[j];
        if (fresh) {
            const Moments start = measured_moments(own, j, degrees.data());
            column = {start.mean, start.variance + own.scale(j).least_variance(start.mean)};
        }
        for (int step = 0; step < steps; ++step) {
            column.update(kernels().column_sums(own.column(j), column.center, column.variance,
                                                degrees.data()),
                          own.scale(j));
        }
    }
}

void Surroundings::count(const Rows& rows, const Cells& cells, size_t j) {
    const simd::CellColumn column = cells.column(j);
    const float per_window = 1 / (3 * std::sqrt(fit_.width));
    for (size_t first = 0; first < column.modes * column.rows; first += column.rows) {
        for (const size_t row : rows) {
            const size_t cell = first + row;
            const float window = (column.mean[cell] - fit_.center) * per_window + 1.5f;
            if (!(window >= 0 && window < 3 && column.variance[cell] < 4 * fit_.width)) continue;
            counts_[static_cast<int>(window)] += column.weight ? column.weight[cell] : 1;
        }
    }
}

double column_cost(const ColumnFit& fit, size_t columns) {
    // Naming the column; the precision that its members allow; and the digits that it takes to
    // place and size a narrow fit, which is what its gain measures.
    return std::log(static_cast<double>(columns)) + 0.5 * std::log(std::max(fit.measured, 2.0f)) +
           2 * std::max(fit.gain, 0.0f);
}

Rows without(const Rows& numbers, const Rows& removed) {
    Rows rest;
    std::set_difference(numbers.begin(), numbers.end(), removed.begin(), removed.end(),
                        std::back_inserter(rest));
    return rest;
}

double gain_in(const Profile& profile, const Rows& columns) {
    double total = 0;
    for (const size_t j : columns) total += profile.fits[j].gain;
    return total;
}

double evidence(const Profile& profile) {
    double total = 0;
    for (const size_t j : profile.columns) {
        const ColumnFit& column = profile.fits[j];
        total += column.gain * column.measured - column_cost(column, profile.fits.size());
    }
    return total;
}

void add_gains(const Profile& profile, const Rows& columns, const Cells& cells, float* scores) {
    for (const size_t j : columns)
        kernels().add_gains(cells.column(j), profile.fits[j].center, profile.fits[j].variance,
                            scores);
}

}  // namespace usc::subspace
