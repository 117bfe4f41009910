#pragma once

#include "usc/centers/problem/cloud.hpp"

namespace usc::centers {

/// Turns objects into clouds: exactly where that is possible, and otherwise by unbiased sampling.
class Discretizer {
  public:
    Discretizer(const Objects& objects, const Space& space) : objects_(objects), space_(space) {}

    /// False for continuous pdfs.
    bool exact() const { return objects_.discrete(); }

    /// All objects, with about `draws` atoms for each if they have to be sampled.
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

    const Objects& objects_;

    const Space& space_;
};

}  // namespace usc::centers
