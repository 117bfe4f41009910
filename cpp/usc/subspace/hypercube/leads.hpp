#pragma once

#include "usc/subspace/hypercube/problem.hpp"

namespace usc::hypercube {

/// Columns in which one medoid may have a cluster, with bounds on its rank. Every subspace with
/// enough support lies within one lead.
struct Lead {
    struct Column {
        std::uint32_t number;
        Rank ceiling;  ///< Of the subspaces with this column.
    };

    size_t medoid = 0;
    std::vector<Column> columns;        ///< In rising order.
    std::vector<Rank> ceiling_by_size;  ///< From one dimension on.
    Rank ceiling = 0;
    /// The bound of one good subspace, which is usually a little above the best true rank.
    Rank guess = 0;
};

/// Screens a medoid by its profiles alone, comparing no samples.
std::vector<Lead> find_leads(const Problem& problem, size_t medoid);

}  // namespace usc::hypercube
