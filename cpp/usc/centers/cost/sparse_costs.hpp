#pragma once

#include <optional>
#include <vector>

#include "usc/centers/cost/cost_table.hpp"

namespace usc::centers {

/// The entries of a table that lie below each client's ceiling. It stands for the table in which no
/// client pays more than that. With many centers, few entries are left.
struct SparseCosts {
    struct Lists {
        std::vector<size_t> offsets{0};
        std::vector<std::uint32_t> others;  ///< The clients of a site, or the sites of a client.
        std::vector<double> costs;

        size_t size() const { return offsets.size() - 1; }
        size_t begin(size_t list) const { return offsets[list]; }
        size_t end(size_t list) const { return offsets[list + 1]; }
    };

    /// About 200 MB.
    static constexpr size_t most_pairs = size_t{1} << 23;

    /// For these sites, which it numbers from 0. Returns nothing if there are too many entries.
    static std::optional<SparseCosts> of(const CostTable& table, const std::vector<size_t>& sites,
                                         Column ceilings, Run& run);

    size_t clients() const { return by_client.size(); }
    size_t sites() const { return by_site.size(); }
    size_t pairs() const { return by_site.costs.size(); }

    Lists by_site;
    Lists by_client;  ///< Cheapest first.
    Column ceilings;
};

}  // namespace usc::centers
