#include "usc/subspace/mixture/redundancy.hpp"

#include <algorithm>
#include <cmath>

#include "usc/subspace/mixture/estimation.hpp"

namespace usc::subspace {
namespace {

// The regression on products costs the fourth power of the columns.
constexpr size_t most_columns = 10, rows_per_term = 4;
// A row with values this far out, such as a sentinel in each column, would be all of the variance.
constexpr double wild = 30;

// The share of the last term's variance that the others leave.
double unexplained(const Matrix& products, const Rows& terms) {
    Matrix some(terms.size(), terms.size());
    for (size_t a = 0; a < terms.size(); ++a) {
        for (size_t b = 0; b < terms.size(); ++b)
            some(a, b) = products(terms[a], terms[b]) * (a == b ? 1 + 1e-9 : 1);
    }
    return std::pow(Cholesky(some).factor().values.back(), 2) / (some.values.back() + 1e-300);
}

}  // namespace

Rows redundant_columns(const Sample& sample) {
    const size_t d = sample.columns();
    Rows places;
    Vector weights;
    for (size_t i = 0; i < sample.size(); ++i) {
        if (std::all_of(sample.points.row(i), sample.points.row(i + 1),
                        [](double z) { return std::abs(z) < wild; }))
            places.push_back(i), weights.push_back(sample.weights[i]);
    }
    if (2 * places.size() < sample.size())
        places = all_rows(sample.size()), weights = sample.weights;
    const Component whole = moments_of(sample, places, weights, false);
    const Cholesky root(whole.covariance);
    Rows found;
    for (size_t j = 0; j < d; ++j) {
        if (std::pow(root.factor()(j, j), 2) < redundant_share * whole.covariance(j, j))
            found.push_back(j);
    }

    // Term (a, b) is the product of two columns, where column d is the constant.
    std::vector<std::pair<size_t, size_t>> terms;
    for (size_t a = 0; a <= d && d <= most_columns; ++a) {
        for (size_t b = a; b <= d; ++b) terms.emplace_back(a, b);
    }
    const size_t count = rows_per_term * terms.size();
    if (d < 2 || d > most_columns || places.size() < count) return found;
    Matrix products(terms.size(), terms.size());
    Vector x(d + 1, 1.0), row(terms.size());
    for (size_t i = 0; i < count; ++i) {
        for (size_t j = 0; j < d; ++j)
            x[j] = sample.points(places[i * places.size() / count], j) - whole.mean[j];
        for (size_t t = 0; t < terms.size(); ++t) row[t] = x[terms[t].first] * x[terms[t].second];
        add_outer(products, row, 1);
    }
    for (size_t j = d; j-- > 0;) {
        const auto usable = [&](size_t column) {
            return column != j && std::find(found.begin(), found.end(), column) == found.end();
        };
        Rows regression;
        for (size_t t = 0; t < terms.size(); ++t) {
            if (usable(terms[t].first) && usable(terms[t].second)) regression.push_back(t);
        }
        regression.push_back(static_cast<size_t>(
            std::find(terms.begin(), terms.end(), std::pair(j, d)) - terms.begin()));
        if (unexplained(products, regression) < redundant_share) found.push_back(j);
    }
    return found;
}

}  // namespace usc::subspace
