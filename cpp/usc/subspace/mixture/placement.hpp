#pragma once

#include <cstdint>
#include <vector>

#include "usc/subspace/mixture/model.hpp"

namespace usc::subspace {

/// An object is a member if it more likely belongs than not.
constexpr float member_degree = 0.5f;

/// The chances that a block of objects belongs to each part and each cluster of a model.
class Placement {
  public:
    /// The table must hold the model's backgrounds.
    Placement(const Model& model, Cells cells, Run& run);
    Placement(const Model& model, const Objects& objects, size_t begin, size_t end, Run& run);

    const Cells& cells() const { return cells_; }
    const Shares& shares() const { return shares_; }
    const float* degrees(size_t cluster) const { return &degrees_[cluster * cells_.stride()]; }
    /// The cluster with the highest degree, or -1 if the row is a member of none. Between degrees
    /// that are as good as equal, as in nested clusters, the more specific cluster wins.
    std::int64_t label(size_t row) const;

    /// How many objects to place at a time, so that their table stays in the cache.
    static size_t block_rows(const Model& model);

  private:
    Cells cells_;
    Shares shares_;
    Floats degrees_;
    Floats primary_degrees_;
};

struct Membership {
    std::vector<std::int64_t> objects;
    std::vector<double> degrees;
};

struct Assignment {
    std::vector<std::int64_t> labels;
    std::vector<Membership> clusters;
};

Assignment assign(const Model& model, const Objects& objects, Run& run);

/// Every object's degree in every cluster.
Matrix degrees(const Model& model, const Objects& objects, Run& run);

}  // namespace usc::subspace
