#pragma once

#include <cmath>
#include <cstddef>

namespace usc {

/// `value`, or 0 if `tested` is NaN. It takes no branch, since holes cannot be predicted.
inline double where_measured(double tested, double value) {
    using Pair = double __attribute__((vector_size(16)));
    const Pair test{tested, tested};
    const Pair chosen = test == test ? Pair{value, value} : Pair{};
    return chosen[0];
}

inline double zero_if_nan(double value) { return where_measured(value, value); }

inline bool nothing_measured(const double* values, std::size_t count) {
    // Four at a time, which seldom are all missing.
    std::size_t j = 0;
    for (; j + 4 <= count; j += 4) {
        if (std::isnan(values[j]) + std::isnan(values[j + 1]) + std::isnan(values[j + 2]) +
                std::isnan(values[j + 3]) <
            4)
            return false;
    }
    bool nothing = true;
    for (; j < count; ++j) nothing &= std::isnan(values[j]);
    return nothing;
}

}  // namespace usc
