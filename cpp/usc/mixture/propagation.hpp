#pragma once

#include "usc/mixture/mixture.hpp"
#include "usc/mixture/table.hpp"

namespace usc::mixture {

/// The probability of a row's limits and counts under one component, given its other values, by
/// Minka's expectation propagation. That is exact for one limit, and for any number of them under a
/// diagonal Gaussian.
class Propagation {
  public:
    /// Returns the log probability, and writes a site for each observation. With those in their
    /// places, the row adds the right moments to a step of EM. For Student's t, `robust` is the
    /// weight that the other values give the row, and becomes the likeliest one for all of them.
    double run(const Component& component, const Block& block, size_t row, double* robust,
               Site* sites);

  private:
    // A site, as exp(log_scale + pull * y - precision * y^2 / 2) times the root of `narrowing`, and
    // the cavity that it was fitted on.
    struct Term {
        double precision = 0, pull = 0, cavity_mean = 0, cavity_variance = 0, log_scale = 0,
               narrowing = 1;
    };

    void condition(const Component& component, const Block& block, size_t row);
    void start_over(double precision_factor);
    /// Fits a site anew, unless it is still good.
    bool update(size_t i);
    void narrow(double ratio);
    void multiply(size_t i, double precision, double pull);
    double& variance(Vector& covariance, size_t i) const {
        return covariance[diagonal_ ? i : i * (size_ + 1)];
    }

    const Observation* observations_ = nullptr;
    size_t size_ = 0;
    bool diagonal_ = false;
    // The observed columns given the others, and the same about that mean given the sites too.
    Vector prior_mean_, prior_, mean_, covariance_;
    std::vector<Term> terms_;
    // The determinant of the prior over that of `covariance_`, as a logarithm and a factor.
    double log_narrowing_ = 0, narrowing_ = 1;
    Vector scratch_;
    Rows order_;
};

}  // namespace usc::mixture
