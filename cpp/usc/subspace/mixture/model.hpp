#pragma once

// Subspace clustering without parameters. docs/subspace.md describes the model.

#include <string>
#include <vector>

#include "usc/subspace/mixture/background.hpp"
#include "usc/subspace/mixture/competition.hpp"
#include "usc/subspace/mixture/coupling.hpp"
#include "usc/subspace/mixture/overlap.hpp"

namespace usc::subspace {

/// All that is needed to place an object. It holds no rows.
struct Model {
    std::vector<ColumnScale> scales;
    std::vector<Background> backgrounds;
    Coupling coupling;
    Parts parts;
    std::vector<Profile> clusters;
    std::vector<Link> links;
};

/// A cluster in the user's units. Centers and spreads are aligned with the columns.
struct Description {
    std::vector<std::int64_t> columns;
    std::vector<double> centers;
    std::vector<double> spreads;  ///< Standard deviations of the true values.
    double evidence = 0;
};

Description describe(const Model& model, size_t cluster);

/// Renumbers the clusters, strongest first.
void order_by_evidence(Model& model);

/// Leaves out the clusters with fewer than `min_size` members. Returns whether there were any.
bool drop_small_clusters(Model& model, const std::vector<size_t>& sizes, size_t min_size);

/// A model as bytes that the same build can read back.
std::string serialize(const Model& model);
Model deserialize(const std::string& bytes);

}  // namespace usc::subspace
