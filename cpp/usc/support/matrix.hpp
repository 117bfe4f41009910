#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace usc {

using std::size_t;

/// A read-only view of a row-major table. It does not own its values.
struct MatrixView {
    const double* values = nullptr;
    size_t rows = 0;
    size_t columns = 0;

    const double* row(size_t i) const { return values + i * columns; }
    double operator()(size_t i, size_t j) const { return values[i * columns + j]; }
};

/// A row-major table that owns its values.
struct Matrix {
    std::vector<double> values;
    size_t rows = 0;
    size_t columns = 0;

    Matrix() = default;
    Matrix(size_t row_count, size_t column_count, double fill = 0.0)
        : values(row_count * column_count, fill), rows(row_count), columns(column_count) {}

    double* row(size_t i) { return values.data() + i * columns; }
    const double* row(size_t i) const { return values.data() + i * columns; }
    double& operator()(size_t i, size_t j) { return values[i * columns + j]; }
    double operator()(size_t i, size_t j) const { return values[i * columns + j]; }
    MatrixView view() const { return {values.data(), rows, columns}; }
};

}  // namespace usc
