#include "usc/centers/solvers/reachability.hpp"

#include <algorithm>
#include <cfloat>

#include "usc/centers/solvers/covering.hpp"
#include "usc/centers/solvers/table_search.hpp"

namespace usc::centers {
namespace {

// About a second for each of the search for a cover and the proof that there is none.
constexpr double budget = 1e10;

}  // namespace

CostTable out_of_reach(const Cloud& cloud, const Matrix& sites) {
    return {
        cloud.clients(), sites.rows, 4 * cloud.site_work(),
        [&cloud, farthest = farthest_likely(cloud, sites, DBL_TRUE_MIN)](size_t site, double* out) {
            Column scratch;
            const double* distances = farthest.column(site, scratch);
            for (size_t i = 0; i < farthest.height(); ++i) out[i] = distances[i] > cloud.limit();
        }};
}

std::vector<size_t> left_out(const CostTable& table, const std::vector<size_t>& open, Run& run) {
    const Column missed = table.cheapest(open, 1, run);
    std::vector<size_t> clients;
    for (size_t i = 0; i < table.clients(); ++i) {
        if (missed[i] > 0) clients.push_back(i);
    }
    return clients;
}

std::vector<size_t> reach_all(const Cloud& cloud, const Matrix& sites, std::vector<size_t> open,
                              size_t pinned, double effort, Run& run) {
    CostTable table = out_of_reach(cloud, sites);
    if (left_out(table, open, run).empty()) return open;
    if (pinned == open.size()) throw Infeasible{left_out(table, open, run), true};
    table.keep(run);
    if (auto isolated = left_out(table, numbers_below(sites.rows), run); !isolated.empty())
        throw Infeasible{std::move(isolated), true};
    Random random(run.seed(), 10);
    open = shrink_radius(table, std::move(open), pinned, budget, effort, random, run);
    if (left_out(table, open, run).empty()) return open;
    // The number of clients left out is a k-median cost, and any bound above zero is a proof.
    CostTable rest = table.capped(table.cheapest({open.data(), open.data() + pinned}, 1, run));
    SwapSearch search(rest.keep(run), {open.data() + pinned, open.data() + open.size()}, run);
    search.descend(run);
    Column ones(table.height());
    std::fill_n(ones.begin(), table.clients(), 1.0);
    constexpr Goal above_zero{1e6, 0, true};
    const Bound bound = bound_and_improve(search, ones, above_zero, budget, run, effort);
    std::copy(search.open().begin(), search.open().end(), open.data() + pinned);
    if (search.cost() > 0) throw Infeasible{left_out(table, open, run), bound.value > 0};
    return open;
}

}  // namespace usc::centers
