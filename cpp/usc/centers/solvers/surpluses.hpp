#pragma once

#include <vector>

#include "usc/centers/cost/sparse_costs.hpp"

namespace usc::centers {

/// What the Lagrangian bound needs of a set of sites: what each would gain if it were paid a price
/// for every client that it served.
class Surpluses {
  public:
    virtual ~Surpluses() = default;
    virtual size_t sites() const = 0;
    /// No price may exceed these. Empty if there is no limit.
    virtual const Column& ceilings() const = 0;
    /// Writes each site's surplus, and returns about the work of that.
    virtual size_t measure(const Column& prices, double* surpluses, Run& run) const = 0;
    /// Subtracts from `tally` the share of each client that a site serves for its surplus.
    virtual void count_served(const Column& prices, size_t site, double* tally) const = 0;
};

/// Whole columns of costs, which it views.
class DenseSurpluses final : public Surpluses {
  public:
    DenseSurpluses(const std::vector<const double*>& columns, const Column& ceilings)
        : columns_(columns), ceilings_(ceilings) {}
    size_t sites() const override { return columns_.size(); }
    const Column& ceilings() const override { return ceilings_; }
    size_t measure(const Column& prices, double* surpluses, Run& run) const override;
    void count_served(const Column& prices, size_t site, double* tally) const override;

  private:
    const std::vector<const double*>& columns_;
    const Column& ceilings_;
};

/// Visits only the entries below each client's price. It views the costs.
class SparseSurpluses final : public Surpluses {
  public:
    explicit SparseSurpluses(const SparseCosts& costs) : costs_(costs) {}
    size_t sites() const override { return costs_.sites(); }
    const Column& ceilings() const override { return costs_.ceilings; }
    size_t measure(const Column& prices, double* surpluses, Run& run) const override;
    void count_served(const Column& prices, size_t site, double* tally) const override;

  private:
    const SparseCosts& costs_;
};

}  // namespace usc::centers
