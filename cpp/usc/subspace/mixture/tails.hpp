#pragma once

#include "usc/subspace/mixture/constants.hpp"

namespace usc::subspace {

/// Gives each of a mixture's components the degrees of freedom, and with them the scale, under
/// which its objects' distances are likeliest.
Mixture with_best_tails(const Table& table, Mixture mixture, Run& run);

}  // namespace usc::subspace
