#pragma once

#include "usc/centers/cost/evaluation.hpp"

namespace usc::centers {

/// How centers serve the objects, in the user's units.
struct Service {
    /// Each object's expected distance from its center, given that it is present; for k-means the
    /// root mean square. NaN if nothing was measured.
    std::vector<double> distances;
    /// The expected demand on each center.
    std::vector<double> loads;
};

/// Unless they are `assigned`, objects use the center nearest to where they appear. `demands` is
/// null for the objects' masses, and `known` is empty or holds the distances already.
Service measure_service(const Objects& objects, Metric metric, MatrixView centers,
                        const Labels& labels, bool assigned, Objective objective,
                        const double* demands, std::vector<double> known, Run& run);

/// The sum of the demands with each label.
std::vector<double> loads_by_label(const Objects& objects, const Labels& labels, size_t k,
                                   const double* demands);

}  // namespace usc::centers
