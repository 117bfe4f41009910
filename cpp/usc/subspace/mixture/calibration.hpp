#pragma once

#include "usc/subspace/mixture/competition.hpp"

namespace usc::subspace {

/// Learns from a first fit what the pdfs mean, and records it in the scales. Returns whether they
/// changed. Error bars, which only say how well a value is known, change nothing. Two other kinds
/// do:
///
/// - Pdfs that show how an object varies, such as the frames of a recording, are wider than the
/// error
///   of its mean. Members' means then agree better than their pdfs allow.
/// - Where objects are sharp only in their clusters' columns, a wide pdf speaks against membership.
bool calibrate(std::vector<ColumnScale>& scales, const Parts& parts, const Cells& cells, Run& run);

}  // namespace usc::subspace
