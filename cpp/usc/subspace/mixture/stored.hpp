#pragma once

// The stored form of a subspace model. The quoted names and their meanings are part of the file
// format (docs/saving.md), so changing one takes a new format version.

#include "usc/mixture/stored.hpp"
#include "usc/subspace/mixture/model.hpp"

namespace usc::subspace {

/// All else in a `Warp` follows from these.
struct WarpParameters {
    double anchor = 0, shift = 0, power = 0;
};

inline WarpParameters stored_form(const Warp& warp) {
    return {warp.anchor(), warp.shift(), warp.power()};
}

inline Warp restored(const WarpParameters& warp) {
    return warp.shift == 0 ? Warp() : Warp(warp.anchor, warp.shift, warp.power);
}

constexpr auto fields(Of<WarpParameters>) {
    return all_fields(field("anchor", &WarpParameters::anchor),
                      field("shift", &WarpParameters::shift),
                      field("power", &WarpParameters::power));
}

constexpr auto fields(Of<Column::PointMass>) {
    return all_fields(field("value", &Column::PointMass::value),
                      field("width", &Column::PointMass::width));
}

constexpr auto fields(Of<Column>) {
    return all_fields(field("scale", &Column::scale), field("warp", &Column::warp),
                      field("point_masses", &Column::masses),
                      field("absorbed_variance", &Column::absorbed), field("ridge", &Column::ridge),
                      field("error_factor", &Column::error_factor),
                      field("counted", &Column::counted));
}

constexpr auto fields(Of<Factors>) {
    return all_fields(field("kept", &Factors::kept), field("others", &Factors::others),
                      field("mean", &Factors::mean), field("noise", &Factors::noise),
                      field("loadings", &Factors::loadings),
                      field("exact_covariance", &Factors::exact_covariance),
                      field("exact_log_determinant", &Factors::exact_log_determinant),
                      field("ridges", &Factors::ridges));
}

constexpr auto fields(Of<Space>) {
    return all_fields(field("columns", &Space::columns), field("factors", &Space::factors),
                      field("correlated", &Space::correlated));
}

constexpr auto fields(Of<Profile::Entry>) {
    using Entry = Profile::Entry;
    return all_fields(field("center", &Entry::center), field("variance", &Entry::variance),
                      field("measured", &Entry::measured), field("gain", &Entry::gain),
                      field("period", &Entry::period));
}

constexpr auto fields(Of<Link::Test>) {
    return all_fields(field("column", &Link::Test::column), field("host", &Link::Test::host),
                      field("guest", &Link::Test::guest));
}

constexpr auto fields(Of<Link>) {
    return all_fields(field("components", &Link::components), field("cluster", &Link::cluster),
                      field("tests", &Link::tests), field("log_prior_odds", &Link::log_prior_odds));
}

constexpr auto fields(Of<Model::Cluster>) {
    return all_fields(field("components", &Model::Cluster::components),
                      field("columns", &Model::Cluster::columns),
                      field("evidence", &Model::Cluster::evidence));
}

constexpr auto fields(Of<Model>) {
    return all_fields(field("space", &Model::space), field("components", &Model::mixture),
                      field("clusters", &Model::clusters), field("links", &Model::links),
                      field("vague_odds", &Model::vague_odds),
                      field("weight_unit", &Model::weight_unit));
}

/// Throws `std::invalid_argument` for what no fit gives, and so no method is ready for.
void validate(const Model& model);

}  // namespace usc::subspace
