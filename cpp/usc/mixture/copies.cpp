#include "usc/mixture/copies.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "usc/mixture/circle.hpp"

namespace usc::mixture {
namespace {

// Negative, zero or positive, with NaN last.
int compare(const double* a, const double* b, size_t count) {
    for (size_t j = 0; j < count; ++j) {
        if (a[j] != b[j] && (a[j] == a[j] || b[j] == b[j]))
            return a[j] < b[j] || b[j] != b[j] ? -1 : 1;
    }
    return 0;
}

// Empty if no column wraps.
std::vector<Circle> open_circles(const Objects& objects, const Rows& rows) {
    std::vector<Circle> circles;
    for (size_t j = 0; objects.periods && j < objects.dimensions(); ++j)
        circles.push_back(open_circle(objects, rows, j));
    return circles;
}

// Values on circles count from their cuts, so that turning them keeps the order.
int compare(const Objects& objects, const std::vector<Circle>& circles, size_t a, size_t b) {
    const size_t d = objects.dimensions();
    for (size_t j = 0; j < circles.size(); ++j) {
        const double x = circles[j].opened(objects.mean(a, j)),
                     y = circles[j].opened(objects.mean(b, j));
        if (const int order = compare(&x, &y, 1)) return order;
    }
    if (const int order = compare(objects.mean.row(a), objects.mean.row(b), d);
        order || objects.precise())
        return order;
    if (const int order = compare(objects.std.row(a), objects.std.row(b), d)) return order;
    if (!objects.discrete()) {
        const Densities& pdfs = objects.densities;
        for (size_t j = 0; pdfs.limits && j < d; ++j) {
            const double x = objects.measurement_error(a, j), y = objects.measurement_error(b, j);
            if (const int order = compare(&x, &y, 1)) return order;
        }
        const int order = compare(pdfs.location.row(a), pdfs.location.row(b), d);
        return order || !pdfs.factors ? order : compare(pdfs.factor(a), pdfs.factor(b), d * d);
    }
    const Atoms& atoms = objects.atoms;
    if (atoms.count(a) != atoms.count(b)) return atoms.count(a) < atoms.count(b) ? -1 : 1;
    const int order = compare(atoms.values.row(atoms.begin(a)), atoms.values.row(atoms.begin(b)),
                              atoms.count(a) * d);
    return order || !atoms.weights ? order
                                   : compare(atoms.weights + atoms.begin(a),
                                             atoms.weights + atoms.begin(b), atoms.count(a));
}

}  // namespace

Rows in_order_of_values(const Objects& objects, Rows rows) {
    const std::vector<Circle> circles = open_circles(objects, rows);
    std::stable_sort(rows.begin(), rows.end(),
                     [&](size_t a, size_t b) { return compare(objects, circles, a, b) < 0; });
    return rows;
}

std::pair<Rows, Vector> distinct_objects(const Objects& objects, const Rows& rows,
                                         const Vector& weights) {
    Rows places = all_rows(rows.size());
    const std::vector<Circle> circles = open_circles(objects, rows);
    std::stable_sort(places.begin(), places.end(), [&](size_t a, size_t b) {
        return compare(objects, circles, rows[a], rows[b]) < 0;
    });
    Rows distinct;
    Vector totals;
    for (const size_t place : places) {
        if (weights[place] == 0) continue;
        if (distinct.empty() || compare(objects, circles, distinct.back(), rows[place]) != 0) {
            distinct.push_back(rows[place]);
            totals.push_back(0);
        }
        totals.back() += weights[place];
    }
    return {std::move(distinct), std::move(totals)};
}

Rows with_copies(const Rows& rows, const Vector& weights) {
    constexpr double most_copies = 65536;
    const double factor =
        std::min(1.0, most_copies / std::accumulate(weights.begin(), weights.end(), 0.0));
    Rows copies;
    for (size_t i = 0; i < rows.size(); ++i)
        copies.insert(copies.end(),
                      static_cast<size_t>(std::max(1.0, std::round(factor * weights[i]))), rows[i]);
    return copies;
}

}  // namespace usc::mixture
