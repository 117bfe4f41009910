#pragma once

#include <algorithm>
#include <vector>

#include "usc/centers/solvers/surpluses.hpp"

namespace usc::centers {

/// The sum of the prices less the sites' `surplus`, lowered by more than rounding can have added.
double bound_from(const Column& prices, double surplus);

/// Raises the Lagrangian bound: for any price per client, no k sites cost less than the sum of the
/// prices minus the k largest surpluses, a site's surplus being the sum of max(price - cost, 0).
/// It follows an average of past subgradients (Barahona and Anbil's volume algorithm).
class PriceAscent {
  public:
    /// A client's price moves in proportion to its `scale`.
    PriceAscent(Column prices, Column scales);

    const Column& prices() const { return prices_; }
    /// Whether steps have become too short to matter.
    bool stalled() const { return pace_ < 2e-4; }
    void quicken() { pace_ = std::max(pace_, 0.03); }

    /// Takes up to `steps` steps towards `target`, a cost that can be reached, and returns the
    /// bound for these columns. It stops at `enough`. The first `forced` columns are always open.
    double climb(const Surpluses& sites, size_t forced, size_t k, double target, double enough,
                 size_t steps, Run& run);

    /// About the work of the last climb.
    double work() const { return static_cast<double>(work_); }
    /// For each column of the last climb, how often it was open lately.
    const std::vector<double>& usage() const { return usage_; }

  private:
    Column prices_, scales_, direction_;
    std::vector<double> usage_;
    double pace_ = 0.1, blend_ = 0.1;
    size_t failures_ = 0, work_ = 0;
};

/// The bound for a whole table, in linear memory: it climbs on a working set of sites, and looks at
/// all of them only between climbs.
class LagrangianBound {
  public:
    LagrangianBound(const CostTable& table, size_t k, PriceAscent ascent, Run& run);

    static size_t working_sites(size_t k) { return 256 + 6 * k; }

    /// One climb, and one look at all sites.
    void raise(double target, double enough, Run& run);
    /// About the work of that.
    size_t stage_work() const;

    double value() const { return value_; }
    bool stalled() const { return ascent_.stalled(); }
    const PriceAscent& ascent() const { return ascent_; }
    /// Each site's surplus at the current prices, negated so that the best is smallest.
    const std::vector<double>& deficits() const { return deficits_; }
    /// How often the last climb opened each site.
    std::vector<double> usage() const;

  private:
    double price(Run& run);
    /// Exchanges the least useful working sites for outside ones with a high surplus.
    void renew(Run& run);

    const CostTable& table_;
    size_t k_, width_, steps_;
    PriceAscent ascent_;
    double value_ = 0;
    std::vector<double> deficits_;

    // For each working site: its number, its column, and its usage in recent climbs.
    std::vector<size_t> working_;
    std::vector<const double*> columns_;
    std::vector<double> credit_;
    std::vector<Column> scratch_;
};

}  // namespace usc::centers
