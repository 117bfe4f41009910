#include "usc/centers/solvers/annealing.hpp"

#include <algorithm>

#include "usc/centers/solvers/cooling.hpp"

namespace usc::centers {
namespace {

// Temperatures, in the cost of a cluster: from where a center moves freely among its neighbours, to
// where it no longer does.
constexpr double hot = 0.05;
constexpr double cold = 0.001;

// A run starts at `hot`, or at down to this share of it.
constexpr double hot_range = 0.1;

// `SwapSearch`'s bookkeeping on lists, so that a swap takes time only for the clients near it.
class SparseSwaps {
  public:
    SparseSwaps(const SparseCosts& costs, std::vector<size_t> open)
        : costs_(costs),
          none_(static_cast<std::uint32_t>(open.size())),
          open_(std::move(open)),
          slots_(costs.sites(), none_),
          clients_(costs.clients()),
          closing_(none_ + 1),
          spared_(none_ + 1),
          touched_(costs.clients()) {
        for (std::uint32_t slot = 0; slot < none_; ++slot) slots_[open_[slot]] = slot;
        for (size_t i = 0; i < clients_.size(); ++i) serve(i);
    }

    const std::vector<size_t>& open() const { return open_; }
    double cost() const { return cost_; }
    double work() const { return static_cast<double>(work_); }

    void sweep(const Cooling& cooling, Random& random) {
        work_ += 25 * costs_.pairs() + 200 * slots_.size();
        const auto idlest = static_cast<std::uint32_t>(
            std::min_element(closing_.begin(), closing_.end() - 1) - closing_.begin());
        for (size_t site = 0; site < slots_.size(); ++site) {
            if (slots_[site] != none_) continue;
            const auto [change, slot] = best_exchange(site, idlest);
            if (change < cooling.allowance(random.bits())) exchange(slot, site);
        }
    }

  private:
    struct Client {
        double best = 0, second = 0;
        std::uint32_t owner = 0, runner_up = 0;
    };

    // Finds a client's two cheapest open sites anew.
    void serve(size_t i) {
        Client& client = clients_[i];
        work_ += 300;
        cost_ -= client.best, closing_[client.owner] -= client.second - client.best;
        client = {costs_.ceilings[i], costs_.ceilings[i], none_, none_};
        const SparseCosts::Lists& lists = costs_.by_client;
        for (size_t e = lists.begin(i); e < lists.end(i); ++e) {
            const std::uint32_t slot = slots_[lists.others[e]];
            if (slot == none_) continue;
            if (client.owner != none_) {
                client.second = lists.costs[e], client.runner_up = slot;
                break;
            }
            client.best = lists.costs[e], client.owner = slot;
        }
        cost_ += client.best, closing_[client.owner] += client.second - client.best;
    }

    // Only the owners of the site's clients can be cheaper to close than the idlest of all.
    std::pair<double, std::uint32_t> best_exchange(size_t site, std::uint32_t slot) {
        const SparseCosts::Lists& lists = costs_.by_site;
        double saved = 0;
        size_t count = 0;
        for (size_t e = lists.begin(site); e < lists.end(site); ++e) {
            const Client& client = clients_[lists.others[e]];
            const double cost = lists.costs[e],
                         spared = std::max(0.0, client.second - std::max(cost, client.best));
            saved += std::max(0.0, client.best - cost);
            touched_[count] = client.owner;
            count += (spared > 0) & (spared_[client.owner] == 0);
            spared_[client.owner] += spared;
        }
        double least = closing_[slot];
        for (size_t t = 0; t < count; ++t) {
            const std::uint32_t owner = touched_[t];
            if (closing_[owner] - spared_[owner] < least)
                least = closing_[owner] - spared_[owner], slot = owner;
            spared_[owner] = 0;
        }
        return {least - saved, slot};
    }

    void exchange(std::uint32_t slot, size_t site) {
        const size_t closed = open_[slot];
        slots_[closed] = none_, slots_[site] = slot, open_[slot] = site;
        const SparseCosts::Lists& lists = costs_.by_site;
        for (const size_t moved : {closed, site}) {
            for (size_t e = lists.begin(moved); e < lists.end(moved); ++e) {
                if (lists.costs[e] <= clients_[lists.others[e]].second) serve(lists.others[e]);
            }
        }
    }

    const SparseCosts& costs_;
    std::uint32_t none_;  // The slot of a closed site, and the owner of a client at its ceiling.
    std::vector<size_t> open_;
    std::vector<std::uint32_t> slots_;
    std::vector<Client> clients_;
    std::vector<double> closing_, spared_;
    std::vector<std::uint32_t> touched_;
    double cost_ = 0;
    size_t work_ = 0;
};

}  // namespace

double anneal_sites(const SparseCosts& costs, std::vector<size_t>& open, double unit, size_t sweeps,
                    Random& random, Run& run) {
    SparseSwaps swaps(costs, open);
    double least = HUGE_VAL;
    // Tables differ in the temperature that suits them, so each run draws its own.
    const double first = hot * std::pow(hot_range, random.uniform());
    Cooling cooling(first * unit, cold * unit, sweeps);
    constexpr size_t greedy_sweeps = 3;
    for (size_t sweep = 0; sweep < sweeps + greedy_sweeps; ++sweep, cooling.cool()) {
        run.checkpoint();
        if (sweep == sweeps) cooling.freeze();
        swaps.sweep(cooling, random);
        if (swaps.cost() < least) least = swaps.cost(), open = swaps.open();
    }
    return swaps.work();
}

}  // namespace usc::centers
