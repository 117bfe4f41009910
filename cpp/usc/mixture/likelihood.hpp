#pragma once

#include <vector>

#include "usc/mixture/propagation.hpp"
#include "usc/support/parallel.hpp"

namespace usc::mixture {

const simd::MixtureKernels& kernels();

/// The log density at its center of a standard Gaussian, or of Student's t if `freedom` is above 0.
double log_normalisation(double freedom, size_t columns);

/// A mixture, with all that does not depend on the object worked out. It refers to the mixture.
class Density {
  public:
    Density(const Mixture& mixture, const Matrix& shared_errors);

    const Mixture& mixture() const { return mixture_; }
    size_t size() const { return mixture_.size(); }
    simd::Gaussian for_kernels(size_t c, Errors errors) const;
    /// The inverse Cholesky factor of a component's covariance plus the shared errors.
    const Matrix& whitener(size_t c) const { return prepared_[c].whitener; }
    /// The logarithm of a component's weight times its normalisation in so many columns, with the
    /// determinant if the errors are shared.
    double constant(size_t c, size_t measured, Errors errors) const;
    /// If components share a covariance that is worth factorising once, their means in a row.
    const Vector& tied_means() const { return tied_means_; }

  private:
    struct Prepared {
        Vector padded_mean;
        Matrix whitener;
        double log_weight, log_determinant, normalisation;
    };

    const Mixture& mixture_;
    std::vector<Prepared> prepared_;
    Vector tied_means_;
};

/// The E-step on one block after another, in the same memory.
class Responsibilities {
  public:
    void compute(const Density& density, const Block& block);

    /// For each row, the probability of a component, given that the row is its object's true one.
    /// One past the last component stands for those that are held fixed.
    const double* of(size_t c) const { return &shares_[c * stride_]; }
    /// The weights with which Student's t discounts far rows.
    const double* robust(size_t c) const { return &robust_[c * stride_]; }
    /// What stands for each of the block's observations under a component, in the rows where that
    /// has any responsibility.
    const Site* sites(size_t c) const { return sites_.data() + c * observations_; }
    /// The probability of each row among those of its object.
    const double* row_shares() const { return row_shares_.data(); }
    /// For each row, without its `log_weights`.
    const double* log_totals() const { return log_totals_.data(); }
    const double* entropies() const { return entropies_.data(); }
    /// For each object.
    const double* log_likelihoods() const { return log_likelihoods_.data(); }

    /// The probability that an object of the block is from a component.
    double of_object(const Block& block, size_t object, size_t c) const {
        double sum = 0;
        for (size_t row = block.offsets[object]; row < block.offsets[object + 1]; ++row)
            sum += row_shares_[row] * of(c)[row];
        return sum;
    }

    /// Enough for any kernel on the last block.
    double* scratch() { return scratch_.data(); }

  private:
    void add_observations(const Density& density, const Block& block);
    void combine_rows(const Block& block);

    size_t stride_ = 0, observations_ = 0;
    std::vector<Site> sites_;
    Propagation propagation_;
    AlignedVector<double> shares_, robust_, scratch_;
    Vector log_totals_, entropies_, row_shares_, log_likelihoods_;
};

/// Calls `visit(block, responsibilities)` for every block, on any thread.
template <class Visit>
void for_each_block(const Table& table, const Mixture& mixture, Run& run, Visit visit) {
    const Density density(mixture, table.shared_errors);
    std::vector<Responsibilities> own(run.threads());
    parallel_blocks(run, table.blocks.size(), 4, [&](size_t begin, size_t end, size_t worker) {
        for (size_t b = begin; b < end; ++b) {
            own[worker].compute(density, table.blocks[b]);
            visit(table.blocks[b], own[worker]);
        }
    });
}

/// The same for the first `count` objects of a source, which are read as they are needed.
template <class Visit>
void for_each_block(const Source& source, size_t count, const Mixture& mixture, Run& run,
                    Visit visit) {
    const Density density(mixture, source.shared_errors());
    std::vector<Responsibilities> own(run.threads());
    parallel_blocks(run, count, objects_per_reading, [&](size_t begin, size_t end, size_t worker) {
        for (const Block& block : read_blocks(source, nullptr, nullptr, begin, end)) {
            run.checkpoint();
            own[worker].compute(density, block);
            visit(block, own[worker]);
        }
    });
}

/// Adds these components to every later mixture on the table, so that a few others can be fitted
/// among them at the cost of those few (the partial EM of Ueda, Nakano, Ghahramani and Hinton).
void hold(Table& table, const Mixture& fixed, Run& run);

}  // namespace usc::mixture
