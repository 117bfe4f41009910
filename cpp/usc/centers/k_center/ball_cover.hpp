#pragma once

#include "usc/centers/cost/cost_table.hpp"

// What the two guaranteed k-center methods share: covering weighted atoms with balls.

namespace usc::centers {

/// 1 / (1 - 1/e): the most that treating a pdf's atoms as independent points lowers a cost by.
constexpr double independence_factor = 1.5819767068693265;

/// The atoms whose distance exceeds `radius`, as independent points with these weights.
Cloud atoms_beyond(const Cloud& cloud, const Column& weights, const Column& distances,
                   double radius);

/// The distances from the atoms to the sites, both of which it views.
CostTable distance_table(const Cloud& cloud, const Matrix& sites);

/// The weight within `radius` of each site, negated so that the best is smallest.
std::vector<double> ball_deficits(const CostTable& distances, const Column& weights, double radius,
                                  Run& run);

/// The least positive and the greatest distance between a site and an atom that has weight.
std::pair<double, double> distance_range(const CostTable& distances, const Column& weights,
                                         Run& run);

}  // namespace usc::centers
