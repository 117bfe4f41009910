#include "usc/centers/cost/sparse_costs.hpp"

#include <algorithm>
#include <atomic>

#include "usc/support/parallel.hpp"
#include "usc/support/parallel_items.hpp"

namespace usc::centers {
namespace {

using Entry = std::pair<double, std::uint32_t>;

SparseCosts::Lists transposed(const SparseCosts::Lists& by_site, size_t clients, Run& run) {
    SparseCosts::Lists lists{std::vector<size_t>(clients + 1), by_site.others, by_site.costs};
    for (const std::uint32_t client : by_site.others) ++lists.offsets[client + 1];
    std::partial_sum(lists.offsets.begin(), lists.offsets.end(), lists.offsets.begin());
    std::vector<size_t> next = lists.offsets;
    for (std::uint32_t site = 0; site < by_site.size(); ++site) {
        if (site % 64 == 0) run.checkpoint();
        for (size_t e = by_site.begin(site); e < by_site.end(site); ++e) {
            const size_t at = next[by_site.others[e]]++;
            lists.others[at] = site, lists.costs[at] = by_site.costs[e];
        }
    }
    parallel_items(run, clients, 10 * divide_up(lists.costs.size(), clients), [&](size_t i) {
        std::vector<Entry> entries(lists.end(i) - lists.begin(i));
        for (size_t e = lists.begin(i); e < lists.end(i); ++e)
            entries[e - lists.begin(i)] = {lists.costs[e], lists.others[e]};
        std::sort(entries.begin(), entries.end());
        for (size_t e = lists.begin(i); e < lists.end(i); ++e)
            std::tie(lists.costs[e], lists.others[e]) = entries[e - lists.begin(i)];
    });
    return lists;
}

}  // namespace

std::optional<SparseCosts> SparseCosts::of(const CostTable& table, const std::vector<size_t>& sites,
                                           Column ceilings, Run& run) {
    for (size_t i = 0; i < table.ceilings().size(); ++i)
        ceilings[i] = std::min(ceilings[i], table.ceilings()[i]);
    std::vector<std::vector<Entry>> columns(sites.size());
    std::vector<Column> scratch(run.threads());
    std::atomic<size_t> pairs{0};
    parallel_blocks(
        run, sites.size(), block_size(table.column_work() / 16),
        [&](size_t begin, size_t end, size_t worker) {
            for (size_t s = begin; s < end && pairs <= most_pairs; ++s) {
                const double* costs = table.column(sites[s], scratch[worker]);
                for (size_t first = 0; first < table.height(); first += 64) {
                    auto bits =
                        site_kernels().less_bits(costs + first, &ceilings[first],
                                                 std::min<size_t>(64, table.height() - first));
                    for (; bits; bits &= bits - 1) {
                        const size_t i = first + static_cast<size_t>(__builtin_ctzll(bits));
                        if (i < table.clients())
                            columns[s].emplace_back(costs[i], static_cast<std::uint32_t>(i));
                    }
                }
                pairs += columns[s].size();
            }
        });
    if (pairs > most_pairs) return std::nullopt;
    Lists by_site;
    by_site.others.reserve(pairs), by_site.costs.reserve(pairs);
    for (std::vector<Entry>& column : columns) {
        for (const auto& [cost, client] : column)
            by_site.others.push_back(client), by_site.costs.push_back(cost);
        by_site.offsets.push_back(by_site.costs.size());
        column = std::vector<Entry>();
    }
    Lists by_client = transposed(by_site, table.clients(), run);
    return SparseCosts{std::move(by_site), std::move(by_client), std::move(ceilings)};
}

}  // namespace usc::centers
