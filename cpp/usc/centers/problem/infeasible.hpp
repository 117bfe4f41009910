#pragma once

#include <cstddef>
#include <vector>

namespace usc::centers {

/// Thrown if no plan was found that serves every client within its reach and the capacities.
struct Infeasible {
    /// Those that the best attempt left out.
    std::vector<std::size_t> clients;
    /// Whether it is proved that no plan exists.
    bool proved = false;
    /// Whether the attempt failed for lack of capacity, and not of reach.
    bool capacity = false;
};

}  // namespace usc::centers
