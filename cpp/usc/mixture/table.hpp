#pragma once

#include <cstdint>
#include <vector>

#include "usc/mixture/source.hpp"
#include "usc/support/aligned.hpp"
#include "usc/support/run.hpp"

namespace usc::mixture {

using Rows = std::vector<size_t>;

/// 0, 1, and so on below `count`.
Rows all_rows(size_t count);

/// A few hundred Gaussians of objects' pdfs, with one kind of errors, as the kernels read them.
/// Arrays with an entry for each row are padded to whole panels.
struct Block {
    Errors errors = Errors::shared;
    size_t columns = 0;
    AlignedVector<double> fields;
    Vector values;    ///< For shared errors, the values once more, row by row.
    Vector measured;  ///< How many columns each row has.
    bool complete = true;
    /// What each row adds to its log density under any component.
    Vector log_weights;

    /// The place of each object among those that were asked for.
    Rows places;
    /// Object i owns the rows from `offsets[i]` up to `offsets[i + 1]`.
    Rows offsets{0};
    Vector weights;  ///< Of the objects.

    /// Row i has the observations from `first_observation[i]` up to `first_observation[i + 1]`.
    /// Both are empty if no row has any.
    std::vector<Observation> observations;
    Rows first_observation;

    /// If not empty, the log density of components that are held fixed, and the entropy among them.
    Vector held_log_density, held_entropy;

    size_t rows() const { return offsets.back(); }
    size_t stride() const { return round_up(rows(), simd::panel_rows); }
    bool has_observations(size_t row) const {
        return !observations.empty() && first_observation[row] < first_observation[row + 1];
    }
    /// Where a field is, in a panel's layout.
    size_t place_of(size_t row, size_t field) const {
        const size_t lane = row % simd::panel_rows;
        return (row - lane) * (columns + error_fields(errors, columns)) + field * simd::panel_rows +
               lane;
    }
    /// The field of the errors' covariance of two columns, for j <= i.
    size_t error_field(size_t i, size_t j) const {
        return columns + (errors == Errors::correlated ? triangle(i) + j : i);
    }
    double value(size_t row, size_t j) const { return fields[place_of(row, j)]; }
    double error(size_t row, size_t i, size_t j) const {
        return fields[place_of(row, error_field(i, j))];
    }
    simd::Panels panels() const {
        return {fields.data(), stride() / simd::panel_rows, columns, errors};
    }
};

/// The blocks of the objects at the places from `begin` up to `end`. Place i is object `objects[i]`
/// with the weight `weights[i]`; null stands for i and for 1.
std::vector<Block> read_blocks(const Source& source, const size_t* objects, const double* weights,
                               size_t begin, size_t end);

/// How many objects to give `read_blocks` at a time.
constexpr size_t objects_per_reading = 1024;

/// Objects, laid out once for many passes.
struct Table {
    /// `weights` has an entry for each of `objects`, or none.
    Table(const Source& source, const Rows& objects, const Vector& weights, Run& run);

    size_t columns;
    size_t size;
    double total_weight = 0;
    Matrix shared_errors;
    std::vector<Block> blocks;
};

}  // namespace usc::mixture
