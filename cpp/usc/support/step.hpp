#pragma once

#include "usc/support/run.hpp"

namespace usc {

/// A run for one planned step of `whole`. It stops when that does, but what it plans is not
/// reported, so the total that the user sees does not grow with each step.
inline Run step_of(Run& whole) {
    return Run(whole.seed(), whole.threads(),
               [&whole](std::size_t, std::size_t) { whole.checkpoint(); });
}

}  // namespace usc
