#include "usc/subspace/mixture/stored.hpp"

#include <algorithm>
#include <cmath>

namespace usc::subspace {
namespace {

using mixture::all_finite;
using mixture::expect;

// `all_fields` cannot count private members. A warp derives its gain and its offset.
static_assert(sizeof(Warp) == sizeof(WarpParameters) + 2 * sizeof(double),
              "Warp has a member that would not be saved: add it to WarpParameters");

// A draw takes a normal number for each degree of freedom, and fits use far fewer.
constexpr double most_freedom = 1000;

bool distinct_below(Rows numbers, size_t count) {
    std::sort(numbers.begin(), numbers.end());
    return numbers.empty() || (numbers.back() < count &&
                               std::adjacent_find(numbers.begin(), numbers.end()) == numbers.end());
}

bool none_negative(const Vector& values) {
    return all_finite(values) &&
           std::all_of(values.begin(), values.end(), [](double x) { return x >= 0; });
}

void validate_column(const Column& column) {
    mixture::validate(column.scale);
    const Warp& warp = column.warp;
    expect(none_negative({warp.shift(), warp.power(), 1 - warp.power()}) &&
               all_finite({warp.anchor(), warp(0)}),
           "a column's warp is out of range");
    for (const Column::PointMass& mass : column.masses)
        expect(std::isfinite(mass.value) && mass.width >= 0, "a point mass is out of range");
    expect(none_negative({column.absorbed, column.ridge, column.error_factor}),
           "a column's variances are out of range");
}

void validate_factors(const Factors& factors, size_t columns) {
    const size_t others = factors.others.size(), q = factors.loadings.columns;
    Rows all = factors.kept;
    all.insert(all.end(), factors.others.begin(), factors.others.end());
    expect(distinct_below(all, columns) && (all.size() == columns || all.empty()) &&
               std::is_sorted(factors.kept.begin(), factors.kept.end()),
           "the factors do not cover each column once");
    if (!factors.narrows()) return;
    expect(factors.mean.size() == others && factors.noise.size() == others &&
               factors.loadings.rows == others && factors.ridges.size() == q &&
               factors.exact_covariance.rows == q && factors.size() <= columns,
           "the factors' shapes do not agree");
    expect(all_finite(factors.mean) && all_finite(factors.loadings.values) &&
               none_negative(factors.ridges) && none_negative(factors.noise) &&
               *std::min_element(factors.noise.begin(), factors.noise.end()) > 0 &&
               std::isfinite(factors.exact_log_determinant) &&
               mixture::is_covariance(factors.exact_covariance, q),
           "the factors are out of range");
}

void validate_link(const Link& link, const Model& model) {
    expect(link.cluster < model.clusters.size() &&
               distinct_below(link.components, model.mixture.size()) &&
               std::isfinite(link.log_prior_odds),
           "a link is out of range");
    for (const Link::Test& test : link.tests) {
        expect(test.column < model.columns(), "a link tests a column that does not exist");
        for (const Profile::Entry& entry : {test.host, test.guest}) {
            expect(std::isfinite(entry.center) && entry.variance > 0 &&
                       none_negative({entry.variance, entry.period}),
                   "a link's test is out of range");
        }
    }
}

}  // namespace

void validate(const Model& model) {
    for (const Column& column : model.space.columns) validate_column(column);
    validate_factors(model.space.factors, model.columns());
    mixture::validate(model.mixture, model.space.size());
    for (const Component& component : model.mixture) {
        const double freedom = component.freedom;
        expect(freedom >= 1 && freedom <= most_freedom && freedom == std::floor(freedom),
               "a component's degrees of freedom are out of range");
    }
    for (const Model::Cluster& cluster : model.clusters) {
        expect(distinct_below(cluster.components, model.mixture.size()) &&
                   distinct_below(cluster.columns, model.columns()),
               "a cluster has a component or a column that does not exist");
    }
    for (const Link& link : model.links) validate_link(link, model);
    expect(model.vague_odds > 0 && model.vague_odds <= 1 && model.weight_unit > 0 &&
               std::isfinite(model.weight_unit),
           "the odds of vague values, or the unit of weights, are out of range");
}

}  // namespace usc::subspace
