#pragma once

#include <optional>

#include "usc/centers/problem/discretize.hpp"

namespace usc::centers {

enum class Objective { means, median, center };

constexpr unsigned squarings_of(Objective objective) { return objective == Objective::means; }

/// For k-center, an object goes where its expected fourth power of distance is least: that heeds
/// its far atoms, as the maximum does.
constexpr Shape center_label_shape{2, 0, 1, true};

struct Cost {
    double value = 0;
    /// Set only if the value is estimated from samples.
    std::optional<double> standard_error;
    /// How many draws from each sampled object the estimate rests on.
    size_t draws = 0;

    void scale(double factor) {
        value *= factor;
        if (standard_error) *standard_error *= factor;
    }
};

/// The exact cost of embedded centers on a cloud, in the user's units. Null labels give the
/// unassigned cost.
double cloud_cost(const Cloud& cloud, const Space& space, const Matrix& centers,
                  const std::int64_t* labels, Objective objective, Run& run);

/// The sum over objects of mass times variance. An object's expected squared distance from a center
/// is that of its mean plus its variance, unless it has uneven holes.
double scatter_of(const Objects& objects, Run& run);

/// An estimate in the user's units, for embedded centers. The cost is linear in each object's pdf,
/// so its exact value on a sample is unbiased, the expected maximum included. Independent
/// replicates give the standard error.
Cost sampled_cost(const Discretizer& source, const Space& space, const Matrix& centers,
                  const std::int64_t* labels, Objective objective, size_t draws, Run& run);

/// The expected cost over all possible worlds. Null labels give the unassigned cost, and an object
/// with the label -1 must have nothing measured. If sampling is needed, it takes about `draws` from
/// each object, or a number that suits their count if that is 0.
Cost expected_cost(const Objects& objects, Metric metric, MatrixView centers,
                   const std::int64_t* labels, Objective objective, size_t draws, Run& run);

/// An owning copy.
Matrix copy_of(MatrixView view);

}  // namespace usc::centers
