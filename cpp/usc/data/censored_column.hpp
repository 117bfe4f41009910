#pragma once

#include <vector>

namespace usc {

/// The values of one column, in any order and within 1e300 of zero. At least one list is not empty.
struct CensoredColumn {
    std::vector<double> detections, upper_limits, lower_limits;
};

/// Writes the column's distribution, as the table of quantiles of limits.hpp.
///
/// It is the self-consistent estimate (Turnbull, "Nonparametric estimation of a survivorship
/// function with doubly censored data"), which for one kind of limit is Kaplan and Meier's. That
/// says nothing of the shape beyond the last detection, so a censored maximum-likelihood normal or
/// log-normal serves as a weak prior. A column of `logarithms` is never taken to be log-normal.
void fit_quantiles(CensoredColumn column, bool logarithms, double* quantiles);

}  // namespace usc
