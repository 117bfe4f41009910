#pragma once

#include <functional>

#include "usc/centers/problem/cloud.hpp"

namespace usc::centers {

/// The cost of each client at each site, a column per site. The swap search and the Lagrangian
/// bound see a problem only through this. Columns are computed when asked for, unless they are
/// kept.
class CostTable {
  public:
    /// Writes a site's column, with zeros up to a whole tile. Several threads may call it at once.
    using Fill = std::function<void(size_t site, double* out)>;

    CostTable(size_t clients, size_t sites, size_t work_per_site, Fill fill);
    /// Views the cloud and the sites.
    CostTable(const Cloud& cloud, const Matrix& sites, Shape shape);

    /// Whether a table of this size is small enough to keep.
    static bool fits(size_t clients, size_t sites) {
        return padded(clients) * sites <= most_entries;
    }
    /// Computes all columns once, if they have at most so many entries.
    CostTable& keep(Run& run, size_t most = most_entries);
    bool kept() const { return !entries_.empty(); }

    size_t clients() const { return clients_; }
    size_t sites() const { return sites_; }
    /// The length of a column.
    size_t height() const { return padded(clients_); }
    /// The work of fetching and reading one column.
    size_t column_work() const { return 3 * height() + 200 + (kept() ? 0 : work_); }

    /// A site's column: the kept one, or else `scratch` filled with it.
    const double* column(size_t site, Column& scratch) const;

    const double* kept_column(size_t site) const { return &entries_[site * height()]; }
    /// A table of what each client pays beyond its cheapest site. It has the same best solutions,
    /// and views this one.
    CostTable regrets(Run& run) const;

    /// A table in which no client pays more than its ceiling, such as its cost at sites that are
    /// open in any case.
    CostTable capped(Column ceilings) const;
    /// Empty unless it is capped.
    const Column& ceilings() const { return ceilings_; }
    /// Each client's cost at the `rank`th cheapest of some sites, from 1; infinite if they are
    /// fewer.
    Column cheapest(const std::vector<size_t>& sites, size_t rank, Run& run) const;

    /// Calls `use(site, column)` for every site, in parallel.
    void for_each(Run& run, const std::function<void(size_t, const double*)>& use) const;

  private:
    static constexpr size_t most_entries = size_t{1} << 22;

    size_t clients_, sites_, work_;
    Fill fill_;
    Column entries_, ceilings_;
};

/// Whether a look at every pair of a client and one of these many sites is affordable.
bool can_price(const Cloud& cloud, size_t sites);

}  // namespace usc::centers
