#include "usc/centers/solvers/branch_and_bound.hpp"

#include "usc/centers/solvers/lagrangian.hpp"

namespace usc::centers {
namespace {

constexpr size_t steps_per_node = 80, deepest = 500;

// Depth-first search over which sites are open, with the Lagrangian bound at each node.
class Branching {
  public:
    Branching(SwapSearch& search, Goal goal, double budget, Run& run)
        : search_(search), goal_(goal), budget_(budget), run_(run), k_(search.open().size()) {}

    // A bound on the solutions that open the first `forced` of `sites` and no site outside them.
    double explore(std::vector<size_t> sites, size_t forced, PriceAscent ascent, double bound,
                   size_t depth) {
        double set_aside = HUGE_VAL;  // The least bound of the parts that have been split off.
        while (!goal_.met(search_.cost(), bound) && budget_ > 0 && depth < deepest) {
            if (forced == k_ || sites.size() == k_) {
                sites.resize(k_);
                return std::min(set_aside, consider(sites));
            }
            std::vector<const double*> columns;
            for (const size_t site : sites)
                columns.push_back(search_.table().column(site, unused_));
            ascent.quicken();
            const double value = ascent.climb(
                DenseSurpluses(columns, search_.table().ceilings()), forced, k_, search_.cost(),
                goal_.needed_bound(search_.cost()), steps_per_node, run_);
            budget_ -= static_cast<double>(steps_per_node * (2 * search_.table().height() + 150) *
                                           (sites.size() + k_ + 20));
            bound = std::max(bound, value);
            if (goal_.met(search_.cost(), bound)) break;

            // Opening a site outside the best k costs the bound its shortfall in surplus.
            std::vector<double> deficits(sites.size(), -HUGE_VAL);
            for (size_t c = forced; c < sites.size(); ++c)
                deficits[c] = -site_kernels().surplus(ascent.prices().data(), columns[c],
                                                      ascent.prices().size());
            std::vector<size_t> order = smallest(deficits.data(), sites.size(), sites.size());
            const double last_open = deficits[order[k_ - 1]];
            while (order.size() > k_) {
                const double if_opened = value + (deficits[order.back()] - last_open) * (1 - 1e-9);
                if (!goal_.met(search_.cost(), if_opened)) break;
                set_aside = std::min(set_aside, if_opened);
                order.pop_back();
            }
            const auto doubt = [&](size_t c) { return std::abs(ascent.usage()[c] - 0.55); };
            const auto undecided =
                std::min_element(order.data() + forced, order.data() + order.size(),
                                 [&](size_t a, size_t b) { return doubt(a) < doubt(b); });
            std::rotate(order.data() + forced, undecided, undecided + 1);
            for (size_t& c : order) c = sites[c];
            sites = std::move(order);
            consider({sites.data(), sites.data() + k_});
            if (sites.size() == k_) continue;

            set_aside = std::min(set_aside, explore(sites, forced + 1, ascent, bound, depth + 1));
            sites.erase(sites.begin() + static_cast<std::ptrdiff_t>(forced));
        }
        return std::min(set_aside, bound);
    }

    bool out_of_budget() const { return budget_ <= 0; }

  private:
    double consider(const std::vector<size_t>& open) {
        const double cost = SwapSearch(search_.table(), open, run_).cost();
        if (cost < search_.cost()) search_.try_start(open, run_);
        return cost * (1 - 1e-12);
    }

    SwapSearch& search_;
    Goal goal_;
    double budget_;
    Run& run_;
    size_t k_;
    Column unused_;
};

}  // namespace

Bound branch_and_bound(SwapSearch& search, const PriceAscent& ascent, double known, Goal goal,
                       double budget, Run& run) {
    Branching branching(search, goal, budget, run);
    const double value =
        branching.explore(numbers_below(search.table().sites()), 0, ascent, known, 0);
    return {value, branching.out_of_budget()};
}

}  // namespace usc::centers
