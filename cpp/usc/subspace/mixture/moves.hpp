#pragma once

// The two ways to grow a mixture. Each refines proposals on the rows of one part alone.

#include <cmath>

#include "usc/subspace/mixture/competition.hpp"
#include "usc/support/random.hpp"

namespace usc::subspace {

/// In nats. Less than this can be had from the background's misfit alone.
constexpr double least_profit_per_member = 0.08;

/// New parts that gain more than they cost, from a table of the noise's rows.
Parts draw_from_noise(const Cells& cells, double min_size, Random random, Run& run);

struct Split {
    Parts halves;               ///< Empty if no proposal gave two of the minimum size.
    double profit = -HUGE_VAL;  ///< The nats that they gain over the whole, less their cost.
};

/// The best way to replace a part by two, from a table of its rows.
Split best_split(const Profile& part, const Cells& cells, double min_size, Random random, Run& run);

}  // namespace usc::subspace
