#pragma once

#include <vector>

#include "usc/data/circles.hpp"
#include "usc/data/objects.hpp"
#include "usc/density/shapes.hpp"
#include "usc/simd/density.hpp"
#include "usc/support/aligned.hpp"
#include "usc/support/run.hpp"

namespace usc::density {

using simd::Radius;

/// Decides whether two objects are present and within a radius with at least some probability.
///
/// For discrete pdfs the answer is exact. Continuous ones are drawn from until the answer is clear,
/// or the standard error of the probability is about 0.01. Either way it depends on nothing but the
/// two objects and the seed.
class PairTest {
  public:
    /// Working memory, for one thread.
    struct Scratch {
        AlignedVector<double> points;
        std::vector<float> parameters;
        std::vector<double> draws;
        AlignedVector<float> deviations[2];
    };

    PairTest(const Objects& objects, Run& run);

    /// An object that is paired with itself stands for two independent copies.
    bool passes(size_t first, size_t second, Radius radius, double probability,
                Scratch& scratch) const;

  private:
    enum class Verdict { no, yes, unclear };

    bool by_atoms(size_t first, size_t second, Radius radius, double probability,
                  Scratch& scratch) const;
    Verdict by_drawn_atoms(size_t first, size_t second, Radius radius, double probability,
                           Scratch& scratch) const;
    bool by_densities(size_t first, size_t second, Radius radius, double probability,
                      Scratch& scratch) const;
    simd::DrawnObject with_shapes(size_t object, const simd::DrawnObject& drawn, size_t table,
                                  double scale, AlignedVector<float>& deviations) const;
    void draw_standard_values();
    bool own_factors() const { return objects_.densities.factor_stride != 0; }

    const Objects& objects_;
    Run& run_;
    const simd::DensityKernels& kernels_;
    /// All pairs scale the same draws, so none need be stored per object. For each step there is a
    /// table for the first object and one for the second, as `simd::DrawnObject` describes.
    AlignedVector<float> standard_draws_;
    size_t table_size_ = 0;
    Shapes shapes_;
    std::vector<float> ones_;
};

/// The square of the distance between two points, in scaled units.
inline double squared_distance(const double* a, const double* b, size_t columns, Radius radius) {
    double sum = 0;
    for (size_t j = 0; j < columns; ++j) {
        const double period = radius.periods ? radius.periods[j] : 0;
        const double step = shorter_way(a[j] - b[j], period) * radius.scale;
        sum += step * step;
    }
    return sum;
}

}  // namespace usc::density
