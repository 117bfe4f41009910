#include "usc/centers/solvers/surpluses.hpp"

#include "usc/support/parallel.hpp"

namespace usc::centers {

size_t DenseSurpluses::measure(const Column& prices, double* surpluses, Run& run) const {
    const auto& kernels = site_kernels();
    // This runs thousands of times, and on a busy machine each meeting of threads can cost a time
    // slice, so only large tables are shared out.
    parallel_blocks(
        run, sites(), 24 * block_size(prices.size()), [&](size_t begin, size_t end, size_t) {
            for (size_t c = begin; c < end; ++c)
                surpluses[c] = kernels.surplus(prices.data(), columns_[c], prices.size());
        });
    return (2 * prices.size() + 150) * sites();
}

void DenseSurpluses::count_served(const Column& prices, size_t site, double* tally) const {
    site_kernels().count_served(prices.data(), columns_[site], prices.size(), tally);
}

size_t SparseSurpluses::measure(const Column& prices, double* surpluses, Run& run) const {
    run.checkpoint();
    const SparseCosts::Lists& lists = costs_.by_client;
    std::fill_n(surpluses, sites(), 0.0);
    size_t visited = 0;
    for (size_t i = 0; i < lists.size(); ++i) {
        const double price = prices[i];
        size_t e = lists.begin(i);
        for (const size_t end = lists.end(i); e < end && lists.costs[e] < price; ++e)
            surpluses[lists.others[e]] += price - lists.costs[e];
        visited += e - lists.begin(i);
    }
    return 12 * visited + 200 * lists.size() + 150 * sites();
}

void SparseSurpluses::count_served(const Column& prices, size_t site, double* tally) const {
    const SparseCosts::Lists& lists = costs_.by_site;
    for (size_t e = lists.begin(site); e < lists.end(site); ++e)
        tally[lists.others[e]] -= lists.costs[e] < prices[lists.others[e]];
}

}  // namespace usc::centers
