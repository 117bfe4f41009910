#pragma once

#include <cstdint>

#include "usc/data/objects.hpp"
#include "usc/support/random.hpp"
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
void represent(const Objects& objects, size_t object, size_t limit, Random random, double* values,
               double* weights);

/// A number that depends on the object's means and deviations, and not on its row. Moments that
/// differ only by rounding, in these `units` of the columns, almost always give the same one.
std::uint64_t fingerprint(const Objects& objects, size_t object, const double* units);

}  // namespace usc
