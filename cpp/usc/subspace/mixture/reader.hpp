#pragma once

#include <optional>

#include "usc/subspace/mixture/columns.hpp"
#include "usc/subspace/mixture/factors.hpp"
#include "usc/support/random.hpp"

namespace usc::subspace {

/// Draws say something about their correlations only if there are so many for each column.
constexpr size_t draws_per_column = 10;

/// The coordinates in which the mixture lives.
struct Space {
    Columns columns;
    Factors factors;
    /// Whether errors keep their correlations, which costs the cube of the number of columns.
    bool correlated = false;

    size_t size() const { return factors.narrows() ? factors.size() : columns.size(); }
    /// The user's column behind a coordinate, or null for a factor.
    const Column* column_of(size_t coordinate) const {
        if (!factors.narrows()) return &columns[coordinate];
        return coordinate < factors.kept.size() ? &columns[factors.kept[coordinate]] : nullptr;
    }
    /// The variance that every component adds to a coordinate.
    double ridge(size_t coordinate) const {
        const Column* column = column_of(coordinate);
        return column ? column->ridge : factors.ridges[coordinate - factors.kept.size()];
    }
    /// The error variances that a component at this place holds, beside the scatter of its true
    /// values.
    Vector absorbed(const Vector& mean) const;
};

/// One value in a column's standard units, and its error variance beyond the absorbed one.
struct Cell {
    double value, variance;
};

/// A limit stands for the column's own distribution beyond it.
Cell read_cell(const Objects& objects, size_t object, size_t j, const Column& column);

/// Objects in a space. A pdf is its moments, with a few Gaussians for its widest non-Gaussian
/// columns.
class Reader : public Source {
  public:
    /// With `dequantize`, each tied value is moved to a fixed, random place in the range that it
    /// stands for. A density fitted to those cannot gain from the ties, and has no valleys between
    /// them.
    Reader(const Objects& objects, const Space& space, bool dequantize);

    size_t columns() const override { return space_.size(); }
    const Matrix& shared_errors() const override { return none_; }
    void read(size_t object, Pdf& pdf) const override { read(object, object, pdf); }
    /// `key` chooses the random places.
    void read(size_t object, size_t key, Pdf& pdf) const;

  private:
    void observe(size_t object, size_t j, Random& random, Pdf& pdf) const;
    void shape(size_t object, Pdf& pdf) const;
    void correlate(size_t object, Pdf& pdf) const;

    const Objects& objects_;
    const Space& space_;
    const bool dequantize_, gaussian_;
    Rows filled_circles_;
    const Matrix none_;
};

/// Weighted objects that have been read and dequantized, numbered by their places.
class Sample : public Source {
  public:
    Sample(const Objects& objects, const Space& space, Rows rows, Vector weights, Run& run);

    size_t columns() const override { return points.columns; }
    const Matrix& shared_errors() const override { return none_; }
    void read(size_t place, Pdf& pdf) const override { pdf = pdfs_[place]; }
    size_t size() const { return rows.size(); }
    void set(size_t place, const Pdf& pdf);
    /// Whether any object has a limit, or images on a circle.
    bool is_incomplete() const;

    /// The share of objects that have errors or missing values, and so cost a factorisation each.
    double noisy_share() const;

    Rows rows;
    Vector weights;
    /// Each value's mean and error variance. A missing one is 0, with a huge variance.
    Matrix points, variances;
    /// Of each coordinate's lattice, or 0.
    Vector steps;

  private:
    std::vector<Pdf> pdfs_;
    const Matrix none_;
};

}  // namespace usc::subspace
