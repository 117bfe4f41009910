#pragma once

#include "usc/centers/problem/cloud.hpp"

namespace usc::centers {

/// A lower bound on the k-means cost of any k centers, from Peng and Wei's semidefinite relaxation.
/// It starts from good `centers`, and takes up to `steps` steps. The cloud is Euclidean, and has an
/// atom with weight and without holes for each object.
double semidefinite_bound(const Cloud& cloud, const Matrix& centers, size_t steps, Run& run);

/// About the work of a step.
size_t semidefinite_work(size_t atoms, size_t k);

}  // namespace usc::centers
