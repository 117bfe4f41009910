#include "usc/mixture/source.hpp"

#include <algorithm>
#include <cmath>

namespace usc::mixture {
namespace {

bool is_correlated(const Pdf& pdf, size_t column, size_t columns) {
    for (size_t j = 0; pdf.errors == Errors::correlated && j < columns; ++j) {
        if (j != column && pdf.variances[triangle(std::max(j, column)) + std::min(j, column)] != 0)
            return true;
    }
    return false;
}

void repeat(Vector& values, size_t times) {
    const size_t size = values.size();
    values.resize(size * times);
    for (size_t i = size; i < values.size(); ++i) values[i] = values[i - size];
}

}  // namespace

Matrix error_covariance(const Source& source, const Pdf& pdf, size_t piece) {
    if (pdf.errors == Errors::shared) return source.shared_errors();
    const size_t d = source.columns();
    const double* fields = &pdf.variances[piece * error_fields(pdf.errors, d)];
    if (pdf.errors == Errors::independent) return diagonal_matrix({fields, fields + d});
    Matrix covariance(d, d);
    for (size_t i = 0; i < d; ++i) std::copy_n(fields + triangle(i), i + 1, covariance.row(i));
    mirror(covariance);
    return covariance;
}

void Shape::standardize() {
    double mean = 0, square = 0;
    for (size_t p = 0; p < count; ++p) {
        mean += pieces[p].weight * pieces[p].mean;
        square += pieces[p].weight * (pieces[p].mean * pieces[p].mean + pieces[p].variance);
    }
    const double variance = square - mean * mean;
    for (size_t p = 0; p < count; ++p) {
        pieces[p].mean = (pieces[p].mean - mean) / std::sqrt(variance);
        pieces[p].variance /= variance;
    }
}

void apply_shapes(Pdf& pdf, std::vector<Shape>& shapes, size_t limit) {
    const size_t d = pdf.values.size(), fields = pdf.variances.size();
    std::sort(shapes.begin(), shapes.end(), [](const Shape& a, const Shape& b) {
        return a.importance > b.importance || (a.importance == b.importance && a.column < b.column);
    });
    for (const Shape& shape : shapes) {
        const size_t before = pdf.size(), j = shape.column;
        if (before * shape.count > limit || is_correlated(pdf, j, d)) continue;
        const size_t field = pdf.errors == Errors::correlated ? triangle(j) + j : j;
        const double std = std::sqrt(pdf.variances[field]);
        for (Vector* rows : {&pdf.values, &pdf.variances, &pdf.log_weights})
            repeat(*rows, shape.count);
        for (size_t p = 0; p < shape.count; ++p) {
            const Shape::Piece& piece = shape.pieces[p];
            const double log_weight = std::log(piece.weight);
            for (size_t row = p * before; row < (p + 1) * before; ++row) {
                pdf.values[row * d + j] += piece.mean * std;
                pdf.variances[row * fields + field] *= piece.variance;
                pdf.log_weights[row] += log_weight;
            }
        }
    }
}

void add_images(Pdf& pdf, size_t column, double step, bool both_ways) {
    constexpr size_t most_images = 36;
    const size_t count = both_ways && pdf.images < 9 ? 3 : 2;
    if (pdf.images * count > most_images || std::isnan(pdf.values[column])) return;
    const size_t before = pdf.size(), d = pdf.values.size() / before;
    for (Vector* rows : {&pdf.values, &pdf.variances, &pdf.log_weights}) repeat(*rows, count);
    for (size_t row = before; row < count * before; ++row)
        pdf.values[row * d + column] += row < 2 * before ? step : -step;
    pdf.images *= count;
}

}  // namespace usc::mixture
