#include "usc/centers/cost/cost_table.hpp"

#include "usc/support/parallel.hpp"

namespace usc::centers {

CostTable::CostTable(size_t clients, size_t sites, size_t work_per_site, Fill fill)
    : clients_(clients), sites_(sites), work_(work_per_site), fill_(std::move(fill)) {}

CostTable::CostTable(const Cloud& cloud, const Matrix& sites, Shape shape)
    : CostTable(cloud.clients(), sites.rows, cloud.site_work(),
                [&cloud, &sites, shape](size_t site, double* out) {
                    cloud.costs(sites.row(site), shape, 0, cloud.clients(), out);
                }) {}

CostTable& CostTable::keep(Run& run) {
    if (kept() || !fits(clients_, sites_)) return *this;
    entries_.resize(height() * sites_);
    parallel_blocks(run, sites_, 8 * block_size(work_), [&](size_t begin, size_t end, size_t) {
        for (size_t site = begin; site < end; ++site) fill_(site, &entries_[site * height()]);
    });
    return *this;
}

const double* CostTable::column(size_t site, Column& scratch) const {
    if (kept()) return &entries_[site * height()];
    scratch.resize(height());
    fill_(site, scratch.data());
    return scratch.data();
}

CostTable CostTable::regrets(Run& run) const {
    Column least(height(), HUGE_VAL), scratch;
    for (size_t site = 0; site < sites_; ++site) {
        run.checkpoint();
        const double* costs = column(site, scratch);
        for (size_t i = 0; i < least.size(); ++i) least[i] = std::min(least[i], costs[i]);
    }
    return {clients_, sites_, work_ + height(),
            [this, least = std::move(least)](size_t site, double* out) {
                fill_(site, out);
                for (size_t i = 0; i < least.size(); ++i) out[i] -= least[i];
            }};
}

void CostTable::for_each(Run& run, const std::function<void(size_t, const double*)>& use) const {
    std::vector<Column> scratch(run.threads());
    parallel_blocks(run, sites_, block_size(column_work() / 16),
                    [&](size_t begin, size_t end, size_t worker) {
                        for (size_t site = begin; site < end; ++site)
                            use(site, column(site, scratch[worker]));
                    });
}

}  // namespace usc::centers
