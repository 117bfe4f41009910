#pragma once

#include <vector>

#include "usc/data/objects.hpp"
#include "usc/support/run.hpp"

namespace usc::centers {

/// A column's own distribution: the mixture of its measured values, each weighted by its
/// probability. A missing value is an independent draw from it.
struct ColumnPdf {
    /// Distinct and rising. They are a large sample if the objects' pdfs are continuous.
    std::vector<double> values;
    std::vector<double> probabilities;
    std::vector<double> cumulative;
    double mean = 0;
    double variance = 0;

    double quantile(double share) const;
};

/// The distributions of the columns in which some objects have a value missing.
class MissingValues {
  public:
    /// Centroids need only each column's mean and variance, which take no sorting.
    enum class Detail { moments, full };

    /// Throws std::invalid_argument if a column has no value at all.
    MissingValues(const Objects& objects, Run& run, Detail detail = Detail::full);
    /// Takes the distributions from the columns of `stand_ins`, and not from the objects.
    MissingValues(const Objects& objects, MatrixView stand_ins, Run& run);

    bool any() const { return !columns_.empty(); }
    bool in(size_t j) const { return any() && !columns_[j].values.empty(); }
    const ColumnPdf& column(size_t j) const { return columns_[j]; }

    /// Evenly spaced quantiles of every column: all that a result keeps of the distributions.
    Matrix stand_ins(const Objects& objects, Run& run) const;
    /// One row of stand-ins, which is all that squared distances need. Like the quantiles, it comes
    /// from a sample of the objects in columns where nothing is missing.
    Matrix column_means(const Objects& objects, Run& run) const;

  private:
    /// Calls `use(j, pdf)` for every column.
    template <class Use>
    void for_each_column(const Objects& objects, Run& run, Use use) const;

    std::vector<ColumnPdf> columns_;
};

/// The centroid reduction: an object's expected squared distance from a center is that of its mean
/// plus its variance.
class Centroids {
  public:
    Centroids(const Objects& objects, const MissingValues& missing, Run& run);

    /// The objects' own array, unless values are missing.
    MatrixView means() const { return completed_.rows ? completed_.view() : given_; }
    /// The sum over objects of mass times variance.
    double scatter() const { return scatter_; }

  private:
    MatrixView given_;
    Matrix completed_;
    double scatter_ = 0;
};

}  // namespace usc::centers
