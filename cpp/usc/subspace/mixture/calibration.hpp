#pragma once

// Two things about pdfs that are not error bars, which only the data can tell.

#include "usc/subspace/mixture/profile.hpp"

namespace usc::subspace {

/// Whether objects' means agree much better than their pdfs allow, as with the frames of a
/// recording.
bool errors_exceed_scatter(const Objects& objects, const Space& space,
                           const std::vector<Profile>& groups);

/// Whether members are sharp in their clusters' columns and not elsewhere, as in Günnemann, Kremer
/// and Seidl's set-up.
bool sharp_only_where_relevant(const Objects& objects, const Space& space,
                               const std::vector<Profile>& clusters);

/// Whether a value's error is far above its column's usual one, and a sizeable part of its spread.
bool is_vague(const Objects& objects, size_t object, size_t j, const Column& column);

}  // namespace usc::subspace
