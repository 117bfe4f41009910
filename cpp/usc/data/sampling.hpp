#pragma once

#include <cstdint>
#include <vector>

#include "usc/data/objects.hpp"
#include "usc/support/run.hpp"

namespace usc {

/// Writes `count` independent joint draws from one object's pdf, given that it is present, a row
/// each. They depend on the seed and the object's number alone, so rows can be drawn on demand.
void draw(const Objects& objects, size_t object, size_t count, std::uint64_t seed, double* out);

/// `draw` for every object in turn, with the run's seed.
void draw_all(const Objects& objects, size_t count, double* out, Run& run);

/// How many samples `represent` writes for an object.
size_t sample_count(const Objects& objects, size_t object, size_t limit);

/// Writes at most `limit` samples that stand for an object, and their probabilities, which sum to
/// its mass. Its own atoms are used as they are if there are no more than that; otherwise the
/// samples are drawn and weigh the same. `weights` may be null.
void represent(const Objects& objects, size_t object, size_t limit, std::uint64_t seed,
               double* values, double* weights);

/// All objects as discrete pdfs of at most `limit` atoms each, by `represent`. Discrete data that
/// is within the limit is viewed, not copied.
class Discretized {
  public:
    Discretized(const Objects& objects, size_t limit, std::uint64_t seed, Run& run);
    Discretized(const Discretized&) = delete;
    Discretized& operator=(const Discretized&) = delete;

    const Atoms& atoms() const { return atoms_; }
    /// Whether the atoms are a random sample, and not the pdfs themselves.
    bool sampled() const { return !offsets_.empty(); }

  private:
    Atoms atoms_;
    Matrix values_;
    std::vector<std::int64_t> offsets_;
    std::vector<double> weights_;
};

}  // namespace usc
