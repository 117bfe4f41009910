#pragma once

#include "usc/centers/cloud.hpp"
#include "usc/centers/missing.hpp"

namespace usc::centers {

/// Turns objects into clouds: exactly where that is possible, and otherwise by unbiased sampling.
class Discretizer {
  public:
    Discretizer(const Objects& objects, const MissingValues& missing, const Space& space);

    /// False for continuous pdfs, and if the missing values have too many combinations to list.
    bool exact() const { return exact_; }
    /// How many objects `cloud` has to draw for.
    size_t sampled_objects() const { return sampled_objects_; }

    /// All objects, with about `draws` atoms for each that has to be sampled.
    Cloud cloud(bool assigned, size_t draws, std::uint64_t seed, Run& run) const;

    /// The objects from `begin` to `end` of that cloud.
    Cloud part(size_t begin, size_t end, bool assigned, size_t draws, std::uint64_t seed,
               Run& run) const;
    /// How many objects make a part that fits in the cache.
    size_t part_size(size_t draws) const;
    size_t size() const { return objects_.size(); }

    /// Some objects, given that they are present. All use the same random numbers, so an object's
    /// atoms do not depend on which row it is in.
    Cloud conditional_cloud(const std::vector<size_t>& objects, size_t draws, Run& run) const;

  private:
    struct Plan;
    Cloud build(size_t begin, size_t end, bool assigned, const Plan& plan, Run& run) const;
    size_t copies(size_t object, size_t atom, size_t draws) const;
    void complete(double* rows, double* weights, size_t count, const Plan& plan,
                  size_t stream) const;

    const Objects& objects_;
    const MissingValues& missing_;
    const Space& space_;
    bool exact_ = false;
    size_t sampled_objects_ = 0;
};

}  // namespace usc::centers
