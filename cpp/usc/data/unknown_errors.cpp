#include "usc/data/unknown_errors.hpp"

#include <algorithm>
#include <cmath>

#include "usc/support/parallel.hpp"

namespace usc {
namespace {

/// Level beyond the first and the last knot.
double interpolate(const double* knots, const double* heights, size_t count, double value) {
    // Counting has no branch to mispredict, and there are few knots.
    size_t next = 0;
    for (size_t k = 0; k < count; ++k) next += knots[k] <= value;
    if (next == 0 || next == count) return heights[next ? count - 1 : 0];
    const double start = knots[next - 1] / 2,
                 within = (value / 2 - start) / (knots[next] / 2 - start);
    return heights[next - 1] + within * (heights[next] - heights[next - 1]);
}

}  // namespace

void fill_errors(MatrixView location, const std::int8_t* limits, const ErrorCurves& curves,
                 double* below, double* above, Run& run) {
    const size_t d = location.columns;
    double* const sides[] = {below, above ? above : below};
    parallel_blocks(run, location.rows, block_size(8 * d), [&](size_t begin, size_t end, size_t) {
        for (size_t cell = begin * d; cell < end * d; ++cell) {
            const double value = location.values[cell], given[] = {sides[0][cell], sides[1][cell]};
            for (size_t side = 0; side < (above ? 2 : 1) && !std::isnan(value); ++side) {
                if (!std::isnan(given[side])) continue;
                const MatrixView heights =
                    limits && limits[cell] ? curves.typical : curves.cautious[side];
                const double error = interpolate(curves.values.row(cell % d), heights.row(cell % d),
                                                 heights.columns, value);
                // A side that is not known is taken to be no shorter than the one that is.
                sides[side][cell] = given[1 - side] > error ? given[1 - side] : error;
            }
        }
    });
}

}  // namespace usc
