#pragma once

#include <optional>

#include "usc/centers/k_means/descent.hpp"

namespace usc::lloyd {

/// With holes, a center that is wrong in one column repels the points that have that column, and so
/// never learns it. This finds the columns that a center's points lack far more often than others
/// do, and moves it there to the points that would come over. Returns nothing if there are none.
std::optional<Matrix> unlock_columns(const Points& points, const Solution& solution, Run& run);

}  // namespace usc::lloyd
