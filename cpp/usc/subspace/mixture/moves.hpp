#pragma once

#include "usc/subspace/mixture/shares.hpp"

namespace usc::subspace {

/// Takes some components out of a mixture, and puts others in.
struct Move {
    Rows removed;
    Mixture added;
    /// What it is expected to add to the score.
    double gain = -HUGE_VAL;
};

/// The best two components, or more if `in_many_parts`, for the objects of one, judged on those
/// objects alone.
Move best_split(const Sample& sample, const Space& space, const Scored& now, const Pool& pool,
                const Shares& shares, size_t c, bool in_many_parts, Run& run);

/// Merges of components that share objects, or of any two if `all_pairs`, and deaths. Best first.
std::vector<Move> merges_and_deaths(const Scored& now, const Shares& shares, bool all_pairs);

/// The mixture after those of the moves that touch no component of an earlier one.
Mixture after(const Mixture& mixture, const std::vector<const Move*>& moves);

}  // namespace usc::subspace
