#pragma once

// How much work to spend, and when to stop.

#include <algorithm>
#include <cmath>

#include "usc/support/matrix.hpp"
#include "usc/support/random.hpp"
#include "usc/support/step.hpp"

namespace usc::centers {

/// When a search may stop: once cost + constant <= ratio * (bound + constant).
struct Goal {
    double ratio = 1 + 1e-9;
    double constant = 0;
    /// Whether to spend the larger budget, and to branch.
    bool insist = false;

    double needed_bound(double cost) const { return (cost + constant) / ratio - constant; }
    bool met(double cost, double bound) const { return bound >= needed_bound(cost); }
};

/// A lower bound, and whether the work on it ended because its budget was spent.
struct Bound {
    double value = 0;
    bool out_of_budget = false;

    void raise(double other) { value = std::max(value, other); }
};

/// How many steps of `work` each fit in `budget`, kept between `least` and `most`. Budgets count
/// work, never time, so that results can be reproduced; a unit is about a tenth of a nanosecond.
inline size_t steps_within(double budget, size_t work, size_t least, size_t most) {
    const double steps = budget / static_cast<double>(std::max<size_t>(work, 1));
    return std::max(least, static_cast<size_t>(std::clamp(steps, 0.0, static_cast<double>(most))));
}

/// How hard to search. Raising either number only adds attempts, or lets one run longer on the same
/// path, so it never gives a worse answer.
struct Effort {
    /// 1 is one quick descent, 0 adds a thorough search, and more add that search and further
    /// descents.
    size_t starts = 0;
    double factor = 1;

    bool thorough() const { return starts != 1; }

    /// Calls `attempt(thorough, random, run)` for the attempts that every search of this kind
    /// makes.
    template <class Attempt>
    void first_attempts(Run& run, Attempt attempt) const {
        Random quick(run.seed(), 1), careful(run.seed(), 2);
        attempt(false, quick, run);
        if (thorough()) attempt(true, careful, run);
    }

    /// Likewise for those that `starts` adds and, if the search does not spend it itself, `factor`.
    template <class Attempt>
    void further_attempts(bool repeat_for_factor, Run& run, Attempt attempt) const {
        const size_t descents = starts > 1 ? starts - 1 : 0;
        const size_t repeats = repeat_for_factor ? static_cast<size_t>(std::ceil(factor)) - 1 : 0;
        run.plan(descents + repeats);
        for (size_t done = 0; done < descents + repeats; ++done) {
            const bool repeat = done >= descents;
            // Each has a stream of its own, whatever the other number is.
            Random random(run.seed() + (repeat ? 2 : 1), repeat ? done - descents : done);
            Run step = step_of(run);
            attempt(repeat && thorough(), random, step);
            run.advance();
        }
    }
};

}  // namespace usc::centers
