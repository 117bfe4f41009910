#pragma once

#include "usc/centers/problem/sites.hpp"

namespace usc::centers {

/// k-median, or k-means if distances are squared. Every client of the cloud must be an object.
struct SumProblem {
    const Cloud& cloud;
    /// Null if centers may be anywhere.
    const Sites* candidates;
    size_t k;
    unsigned squarings;
    /// These come first among the k centers. Only `solve_constrained` and `relocate` heed them.
    Sites fixed = {};

    Shape shape() const { return {squarings}; }
};

/// Whether a search tries every candidate against every client, and leaves more to `search_table`.
bool searches_all_candidates(const SumProblem& problem, bool thorough);

/// One descent or, if `thorough`, more where that is cheap. There must be more candidates than k.
Choice search_sums(const SumProblem& problem, bool thorough, Random& random, Run& run);

/// Whether the columns of k open sites fit in memory.
bool can_swap(const SumProblem& problem);

/// Improves a choice among all candidates by `bound_and_improve`, and returns its bound. A
/// `certificate` gets a larger budget.
Bound search_table(const SumProblem& problem, Choice& choice, Goal goal, bool certificate,
                   double effort, Run& run);

/// Moves free centers from these places to a local optimum.
Choice refine_centers(const SumProblem& problem, Matrix centers, Run& run);

/// Moves one free center to a costly atom and refines, again and again, while that is cheap.
void relocate(const SumProblem& problem, Choice& best, Random& random, Run& run);

}  // namespace usc::centers
