#pragma once

#include <cstddef>
#include <cstdint>

namespace usc::simd {

/// Rows lie across the lanes in panels of this many, so that sums over rows run in one order on
/// every back end. Field f of row i is at `(i / panel_rows * fields + f) * panel_rows + i %
/// panel_rows`.
constexpr std::size_t panel_rows = 8;

/// The error variance of a missing value, against which any other vanishes in rounding.
constexpr double absent_variance = 0x1p160;

/// What follows a row's values among its fields.
enum class Errors {
    shared,       ///< Nothing: the errors are the same for all rows, and may be zero.
    independent,  ///< A variance for each column.
    correlated,   ///< The lower triangle of a covariance, row by row.
};

struct Panels {
    const double* fields;
    std::size_t count;
    std::size_t columns;
    Errors errors;
};

/// A component as the kernels read it.
struct Gaussian {
    const double* mean;
    /// For shared errors, the inverse Cholesky factor of the covariance plus theirs; otherwise the
    /// covariance. It is square, or only its diagonal.
    const double* matrix;
    bool diagonal;
};

/// With P the inverse of a component's covariance plus a row's, a = P (x - mean), r the row's
/// responsibility and u its robust weight, these are sums over rows. The matrices are lower
/// triangles within squares, or diagonals if the component's is.
struct ScoreSums {
    double* pull;               ///< r u a
    double* outer;              ///< r u a a'
    double* precision;          ///< r P
    double* squared_precision;  ///< r P_jj^2
};

struct MixtureKernels {
    /// Writes each row's squared Mahalanobis distance and, unless the errors are shared, the log
    /// determinant of its total covariance.
    void (*distances)(const Panels& panels, const Gaussian& component, double* scratch,
                      double* squares, double* log_determinants);
    /// The same for rows with errors of their own and `count` components that share a square
    /// covariance, which is factorised once. Their means are `columns` apart, and so are their
    /// squares by all rows.
    void (*tied_distances)(const Panels& panels, const Gaussian& first, std::size_t count,
                           double* scratch, double* squares, double* log_determinants);
    /// Turns squared distances into `constant` plus the log density, without its normalisation.
    /// `log_determinants` may be null. With `freedom` above 0 the density is Student's, in as many
    /// dimensions as `measured` says, and the robust weights (nu + m) / (nu + square) are written.
    void (*log_densities)(double* squares, const double* log_determinants, const double* measured,
                          std::size_t rows, double constant, double freedom, double* robust);
    /// Turns `count` arrays of log densities, `rows` apart, into responsibilities, and writes each
    /// row's log total and entropy. A responsibility below e^-36 of the highest becomes zero.
    void (*normalize)(double* scores, std::size_t count, std::size_t rows, double* log_totals,
                      double* entropies);
    /// Adds w (x - mean) to `first`, and w (x - mean)(x - mean)' to the lower triangle of `second`
    /// or only its diagonal, for the listed rows of a row-major table. It may read a panel's width
    /// beyond the ends of `values` and `mean`.
    void (*add_scatter)(const double* values, std::size_t columns, const std::uint32_t* rows,
                        const double* weights, std::size_t count, const double* mean, bool diagonal,
                        double* scratch, double* first, double* second);
    /// For rows with errors of their own. `robust` holds r u.
    void (*add_scores)(const Panels& panels, const Gaussian& component, const double* weights,
                       const double* robust, double* scratch, const ScoreSums& sums);
};

/// How many rows `add_scatter` holds in its scratch space at a time.
constexpr std::size_t scatter_rows = 64;

}  // namespace usc::simd
