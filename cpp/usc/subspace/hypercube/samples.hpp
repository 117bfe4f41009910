#pragma once

#include "usc/data/objects.hpp"
#include "usc/subspace/hypercube/model.hpp"
#include "usc/support/buffer.hpp"
#include "usc/support/run.hpp"

namespace usc::hypercube {

constexpr size_t max_samples = 2048;

/// From the cheapest to the most general.
enum class Weighting {
    equal,       ///< Every object has as many samples, which share 1 equally.
    per_object,  ///< An object's samples weigh the same.
    per_sample,
};

/// The samples that stand for a range of objects, column by column.
class Samples {
  public:
    /// Throws std::invalid_argument if they, or their pair masks, could exceed the memory limit.
    Samples(const Objects& objects, size_t begin, size_t end, const Model& model, Run& run);

    size_t size() const { return offsets_.size() - 1; }
    size_t dimensions() const { return dimensions_; }
    /// The most samples that an object has.
    size_t depth() const { return depth_; }
    size_t total() const { return offsets_.back(); }
    Weighting weighting() const { return weighting_; }
    /// The weighting of pairs of these samples and a medoid's, which may be from other data.
    Weighting weighting_with(const Medoid& medoid) const;

    size_t begin(size_t object) const { return offsets_[object]; }
    size_t count(size_t object) const { return offsets_[object + 1] - offsets_[object]; }
    /// It is padded, so that `depth()` values can be read from any object's beginning.
    const double* column(size_t j) const { return values_.data() + j * stride_; }
    double weight(size_t object, size_t sample) const {
        return weights_.empty() ? 1.0 / static_cast<double>(count(object))
                                : weights_[begin(object) + sample];
    }

    Medoid medoid(size_t object) const;
    /// The objects that cannot be told from the medoid, and so must get its degree of 1, in rising
    /// order. None among sure points, whose copies have that degree anyway.
    std::vector<size_t> copies_of(const Medoid& medoid, const Model& model) const;

  private:
    void fill(const Objects& objects, size_t first, const Model& model, Run& run);
    Weighting find_weighting() const;
    bool is_copy(size_t object, const Medoid& medoid, const Model& model) const;

    size_t dimensions_;
    size_t depth_ = 0;
    size_t stride_ = 0;
    std::vector<size_t> offsets_;
    Buffer<double> values_;
    std::vector<double> weights_;
    Weighting weighting_;
};

/// How many objects of this many samples make one task. A multiple of `simd::profile_block`.
size_t chunk_size(size_t samples);

}  // namespace usc::hypercube
