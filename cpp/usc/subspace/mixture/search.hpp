#pragma once

#include <vector>

#include "usc/subspace/mixture/background.hpp"
#include "usc/subspace/mixture/competition.hpp"

namespace usc::mixture {

struct Mixture {
    std::vector<Background> backgrounds;
    Parts parts;
};

/// Grows a mixture for as long as new parts of `min_size` objects gain more than they cost. The
/// table is left holding its backgrounds.
Mixture search_mixture(Cells& cells, std::vector<ColumnScale>& scales, double min_size, Run& run);

}  // namespace usc::mixture
