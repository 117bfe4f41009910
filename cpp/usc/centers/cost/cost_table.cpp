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

CostTable& CostTable::keep(Run& run, size_t most) {
    if (kept() || height() * sites_ > most) return *this;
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

CostTable CostTable::capped(Column ceilings) const {
    CostTable table(clients_, sites_, work_ + height(),
                    [fill = fill_, ceilings](size_t site, double* out) {
                        fill(site, out);
                        for (size_t i = 0; i < ceilings.size(); ++i)
                            out[i] = std::min(out[i], ceilings[i]);
                    });
    table.ceilings_ = std::move(ceilings);
    return table;
}

Column CostTable::cheapest(const std::vector<size_t>& sites, size_t rank, Run& run) const {
    std::vector<Column> ranked(rank, Column(height(), HUGE_VAL));
    Column scratch, carried;
    for (const size_t site : sites) {
        run.checkpoint();
        const double* costs = column(site, scratch);
        carried.assign(costs, costs + height());
        for (Column& level : ranked) {
            for (size_t i = 0; i < level.size(); ++i) {
                const double low = std::min(level[i], carried[i]),
                             high = std::max(level[i], carried[i]);
                level[i] = low, carried[i] = high;
            }
        }
    }
    std::fill(ranked.back().data() + clients_, ranked.back().data() + height(), 0.0);
    return std::move(ranked.back());
}

void CostTable::for_each(Run& run, const std::function<void(size_t, const double*)>& use) const {
    std::vector<Column> scratch(run.threads());
    parallel_blocks(run, sites_, block_size(column_work() / 16),
                    [&](size_t begin, size_t end, size_t worker) {
                        for (size_t site = begin; site < end; ++site)
                            use(site, column(site, scratch[worker]));
                    });
}

bool can_price(const Cloud& cloud, size_t sites) {
    // About a second.
    constexpr double most_pass_work = 1e10;
    return cloud.metric() == Metric::given ||
           static_cast<double>(sites * cloud.site_work()) <= most_pass_work;
}

}  // namespace usc::centers
