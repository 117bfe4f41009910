#pragma once

#include <optional>

#include "usc/centers/problem/cloud.hpp"

namespace usc::centers {

/// Each continuous object's expected distance from its labelled center. There is a formula for
/// Manhattan distance, and for Euclidean distance from Gaussians; otherwise the result is empty,
/// as it is if a pdf reaches half a turn from its center.
/// Everything is in the user's units.
std::vector<double> exact_distances(const Objects& objects, Metric metric, MatrixView centers,
                                    const std::int64_t* labels, Run& run);

/// A continuous object's expected squared Euclidean distance from a center, where columns wrap.
double mean_square_on_torus(const Objects& objects, size_t object, const double* center);

/// The sum over objects of mass times a value.
double sum_by_mass(const Objects& objects, const std::vector<double>& values, Run& run);

/// Whether `fourth_powers` applies: to symmetric, uncorrelated continuous pdfs in Euclidean space.
bool has_fourth_powers(const Objects& objects, const Space& space);

/// Writes an object's expected fourth power of distance from each embedded center.
void fourth_powers(const Objects& objects, size_t object, const Space& space, const Matrix& centers,
                   std::vector<double>& scratch, double* out);

/// Labels the objects from `begin` to `end` whose mean is nearest to one center by more than
/// `margin` times their typical error, and gives the others -1. Under a norm, such an object is
/// also nearest to it on average: by convexity no center is nearer to it than to its mean.
void label_clear_cases(const Objects& objects, size_t begin, size_t end, const Space& space,
                       const Matrix& centers, double margin, std::int64_t* labels);

}  // namespace usc::centers
