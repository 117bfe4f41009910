#pragma once

#include <cstdint>

#include "usc/support/matrix.hpp"
#include "usc/support/run.hpp"

namespace usc {

/// Errors at a few rising values of each column. Each matrix has a row per column.
struct ErrorCurves {
    MatrixView values;
    /// For the minus and the plus side of a value with no error.
    MatrixView cautious[2];
    /// For a limit.
    MatrixView typical;
};

/// Interpolates the errors that are NaN beside a value. `above` and `limits` may be null.
void fill_errors(MatrixView location, const std::int8_t* limits, const ErrorCurves& curves,
                 double* below, double* above, Run& run);

}  // namespace usc
