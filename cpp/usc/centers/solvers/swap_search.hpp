#pragma once

#include <vector>

#include "usc/centers/cost/cost_table.hpp"
#include "usc/support/random.hpp"

namespace usc::centers {

/// k open sites of a table, improved by exchanging one for another.
///
/// Each client remembers its two cheapest open sites, so one pass over a column prices that site
/// against all k (Resende and Werneck), and a swap that helps is made at once (Schubert and
/// Rousseeuw's FasterPAM).
class SwapSearch {
  public:
    /// The first `pinned` sites stay open. Some other must follow them.
    SwapSearch(const CostTable& table, std::vector<size_t> open, Run& run, size_t pinned = 0);

    const CostTable& table() const { return *table_; }
    const std::vector<size_t>& open() const { return open_; }
    double cost() const { return cost_; }
    /// Each client's cost.
    const Column& costs() const { return best_; }
    /// The slots of a client's cheapest and second cheapest open sites.
    size_t owner(size_t client) const { return owner_[client]; }
    size_t runner_up(size_t client) const { return runner_up_[client]; }

    /// Swaps until no single swap helps, or until `most_visits` sites have been tried.
    void descend(Run& run, size_t most_visits = ~size_t{0});
    /// Descends from other sites, and moves there if that ends cheaper. Says whether it did.
    bool try_start(const std::vector<size_t>& open, Run& run);
    /// Makes a few random swaps.
    void shake(Random& random);
    /// Shakes and descends `rounds` times, and keeps the best: swaps of several sites at once.
    void iterate(size_t rounds, Random& random, Run& run);

  private:
    const double* open_column(size_t slot) const;
    void offer(size_t client, std::uint32_t slot, double cost);
    void add_up();
    void swap(size_t slot, size_t site);
    /// Writes the change in cost if the site with this column replaced each open one.
    void changes(const double* column, double* out) const;
    bool promising(const double* column, std::vector<double>& changes, size_t& slot) const;

    const CostTable* table_;
    size_t pinned_;
    std::vector<size_t> open_;
    mutable std::vector<Column> columns_;  // Those of the open sites, unless the table keeps them.
    Column best_, second_;
    Column capped_;  // Empty, or `second_` with its huge values cut down.
    std::vector<std::uint32_t> owner_, runner_up_;
    std::vector<double> closing_;  // What closing each site would cost.
    double cost_ = 0;
    size_t next_site_ = 0;
};

}  // namespace usc::centers
