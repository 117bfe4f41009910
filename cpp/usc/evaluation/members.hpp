#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "usc/support/run.hpp"

namespace usc::evaluation {

/// Writes the rows of each label from 0 on to `rows`, which has room for all `n`. Returns where
/// each label's rows start, and then where the last end. Labels are from -1, for none, to `n`.
std::vector<std::size_t> sort_rows_by_label(const std::int64_t* labels, std::size_t n,
                                            std::int64_t* rows, Run& run);

}  // namespace usc::evaluation
