#pragma once

#include <vector>

namespace usc {

/// Sorts numbers, none of which is NaN, several times as fast as by comparisons alone.
void sort_numbers(std::vector<double>& values);

}  // namespace usc
