#pragma once

#include <vector>

#include "usc/centers/cost/cost_table.hpp"

namespace usc::centers {

/// Each client goes whole to one of k sites of a kept table, and no site takes more than it can
/// hold.
struct CapacityProblem {
    const CostTable& table;
    const std::vector<double>& demands;  ///< For each client.
    std::vector<double> capacities;      ///< For each site.
    /// So many of a plan's sites, from the first, must stay.
    size_t pinned;
    /// A cost above this stands for a pair that cannot be reached.
    double dearest;

    double cost(size_t client, size_t site) const { return table.kept_column(site)[client]; }
};

struct Plan {
    std::vector<size_t> sites;
    std::vector<std::uint32_t> labels;  ///< Each client's place in `sites`.
    double cost = HUGE_VAL;
    /// The sum of the loads beyond the capacities.
    double excess = HUGE_VAL;

    bool better_than(const Plan& other) const {
        return excess < other.excess || (excess == other.excess && cost < other.cost);
    }
    std::vector<double> loads(const CapacityProblem& problem) const {
        std::vector<double> sums(sites.size());
        for (size_t i = 0; i < labels.size(); ++i) sums[labels[i]] += problem.demands[i];
        return sums;
    }
    /// Sets the cost and the excess.
    void evaluate(const CapacityProblem& problem) {
        cost = excess = 0;
        for (size_t i = 0; i < labels.size(); ++i) cost += problem.cost(i, sites[labels[i]]);
        const std::vector<double> sums = loads(problem);
        for (size_t slot = 0; slot < sites.size(); ++slot)
            excess += std::max(0.0, sums[slot] - problem.capacities[sites[slot]]);
    }
};

}  // namespace usc::centers
