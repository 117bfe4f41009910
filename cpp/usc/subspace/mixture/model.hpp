#pragma once

// Subspace clustering without parameters. docs/subspace.md describes the model.

#include "usc/mixture/posterior.hpp"
#include "usc/subspace/mixture/overlap.hpp"

namespace usc::subspace {

/// All that is needed to place an object. It holds no rows.
struct Model {
    struct Cluster {
        Rows components;
        Rows columns;
        double evidence = 0;
    };

    Space space;
    Mixture mixture;
    std::vector<Cluster> clusters;  ///< The strongest evidence first.
    std::vector<Link> links;
    /// The factor on a cluster's likelihood for each vague value in its columns.
    double vague_odds = 1;
    /// The copies of a row that count as one object.
    double weight_unit = 1;

    size_t columns() const { return space.columns.size(); }
    /// Leaves out all clusters but these, and numbers them in this order.
    void keep_clusters(const Rows& kept);
};

/// The least degree of a member.
constexpr double member_degree = 0.5;

/// Labels are clusters here, and an object without one has its highest degree.
Labels label_objects(const Model& model, const Objects& objects, Run& run);

/// The degree in each cluster, a row for each object.
Matrix memberships(const Model& model, const Objects& objects, Run& run);

struct Assignment {
    struct Members {
        Rows objects;
        Vector degrees;
    };
    Labels labels;
    /// For each cluster, the objects that have any degree to speak of.
    std::vector<Members> clusters;
};

Assignment assign(const Model& model, const Objects& objects, Run& run);

Denoised denoise(const Model& model, const Objects& objects, Run& run);

Matrix draw_values(const Model& model, size_t count, Run& run);

}  // namespace usc::subspace
