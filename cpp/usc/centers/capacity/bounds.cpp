#include "usc/centers/capacity/bounds.hpp"

#include <algorithm>

#include "usc/centers/problem/sites.hpp"
#include "usc/centers/solvers/lagrangian.hpp"
#include "usc/support/parallel_items.hpp"

namespace usc::centers {
namespace {

// Trying everything takes at most a few hundredths of a second.
constexpr size_t most_clients = 24, most_nodes = 2'000'000;
constexpr double most_subsets = 20'000;
// A full center turns clients away, so their lists reach further than without capacities.
constexpr size_t listed_centers = 6;
constexpr size_t steps_per_climb = 100, most_climbs = 30;
constexpr double budget = 3e10;

// The sites that are not among the pinned ones of `open`.
std::vector<size_t> movable_sites(const CapacityProblem& problem, const std::vector<size_t>& open) {
    std::vector<size_t> sites;
    const size_t* last = open.data() + problem.pinned;
    for (size_t site = 0; site < problem.table.sites(); ++site) {
        if (std::find(open.data(), last, site) == last) sites.push_back(site);
    }
    return sites;
}

// Depth-first search over the clients' labels, largest demand first.
class Enumeration {
  public:
    explicit Enumeration(const CapacityProblem& problem)
        : problem_(problem),
          order_(smallest(problem.demands.data(), problem.demands.size(), most_clients)),
          rest_(order_.size() + 1) {
        std::reverse(order_.begin(), order_.end());
        plan_.labels.resize(order_.size());
    }

    // Returns false if the nodes ran out.
    bool try_sites(const std::vector<size_t>& sites) {
        plan_.sites = sites;
        for (size_t depth = order_.size(); depth-- > 0;) {
            double least = HUGE_VAL;
            for (const size_t site : sites)
                least = std::min(least, problem_.cost(order_[depth], site));
            rest_[depth] = rest_[depth + 1] + least;
        }
        loads_.assign(sites.size(), 0.0);
        assign_from(0, 0);
        return nodes_ < most_nodes;
    }

    Plan best;

  private:
    void assign_from(size_t depth, double cost) {
        if (++nodes_ >= most_nodes || cost + rest_[depth] >= best.cost) return;
        if (depth == order_.size()) {
            best = {plan_.sites, plan_.labels, cost, 0};
            return;
        }
        const size_t client = order_[depth];
        for (std::uint32_t slot = 0; slot < loads_.size(); ++slot) {
            const size_t site = plan_.sites[slot];
            const double before = loads_[slot], after = before + problem_.demands[client];
            if (after > problem_.capacities[site] || problem_.cost(client, site) > problem_.dearest)
                continue;
            loads_[slot] = after, plan_.labels[client] = slot;
            assign_from(depth + 1, cost + problem_.cost(client, site));
            loads_[slot] = before;
        }
    }

    const CapacityProblem& problem_;
    std::vector<size_t> order_;
    std::vector<double> rest_, loads_;  // The least that the clients from each depth on can cost.
    Plan plan_;
    size_t nodes_ = 0;
};

// A full site charges a toll per unit of demand. By duality, its surplus is at most the toll on its
// capacity plus what the clients gain beyond the toll, whatever the toll is.
class KnapsackSurpluses final : public Surpluses {
  public:
    KnapsackSurpluses(const SparseCosts& costs, const std::vector<double>& demands,
                      std::vector<double> capacities)
        : costs_(costs), demands_(demands), capacities_(std::move(capacities)) {}

    size_t sites() const override { return costs_.sites(); }
    const Column& ceilings() const override { return costs_.ceilings; }

    size_t measure(const Column& prices, double* surpluses, Run& run) const override {
        parallel_blocks(run, sites(), 16 * block_size(costs_.pairs() / sites()),
                        [&](size_t begin, size_t end, size_t) {
                            std::vector<Item> items;
                            for (size_t site = begin; site < end; ++site) {
                                const double toll = pack(prices, site, items);
                                surpluses[site] = toll > 0 ? toll * capacities_[site] : 0.0;
                                for (const Item& item : items)
                                    surpluses[site] +=
                                        std::max(0.0, item.gain - toll * demands_[item.client]);
                            }
                        });
        return 50 * costs_.pairs();
    }

    void count_served(const Column& prices, size_t site, double* tally) const override {
        std::vector<Item> items;
        pack(prices, site, items);
        double room = capacities_[site];
        for (const Item& item : items) {
            const double demand = demands_[item.client];
            tally[item.client] -= demand <= room ? 1 : room / demand;
            room = std::max(0.0, room - demand);
        }
    }

  private:
    struct Item {
        double gain, density;
        std::uint32_t client;
    };

    // Lists the clients that would pay, the best per unit first if not all fit, and returns the
    // toll.
    double pack(const Column& prices, size_t site, std::vector<Item>& items) const {
        const SparseCosts::Lists& lists = costs_.by_site;
        items.clear();
        double load = 0;
        for (size_t e = lists.begin(site); e < lists.end(site); ++e) {
            const std::uint32_t client = lists.others[e];
            const double gain = prices[client] - lists.costs[e];
            if (gain > 0)
                items.push_back({gain, gain / demands_[client], client}), load += demands_[client];
        }
        if (load <= capacities_[site]) return 0;
        std::sort(items.begin(), items.end(), [](const Item& a, const Item& b) {
            return a.density > b.density || (a.density == b.density && a.client < b.client);
        });
        load = 0;
        for (const Item& item : items) {
            if ((load += demands_[item.client]) > capacities_[site]) return item.density;
        }
        return 0;
    }

    const SparseCosts& costs_;
    const std::vector<double>& demands_;
    std::vector<double> capacities_;
};

}  // namespace

bool lacks_capacity(const CapacityProblem& problem, const std::vector<size_t>& open) {
    std::vector<double> capacities, others;
    for (size_t slot = 0; slot < problem.pinned; ++slot)
        capacities.push_back(problem.capacities[open[slot]]);
    for (const size_t site : movable_sites(problem, open))
        others.push_back(problem.capacities[site]);
    std::sort(others.rbegin(), others.rend());
    capacities.insert(capacities.end(), others.data(),
                      others.data() + (open.size() - problem.pinned));
    const std::vector<double>& demands = problem.demands;
    const auto [least, most] = std::minmax_element(demands.begin(), demands.end());
    // No site holds more clients than it would of the smallest.
    double places = *least > 0 ? 0 : HUGE_VAL;
    for (const double capacity : capacities)
        places += *least > 0 ? std::floor(capacity / *least) : 0.0;
    return std::accumulate(demands.begin(), demands.end(), 0.0) >
               std::accumulate(capacities.begin(), capacities.end(), 0.0) ||
           *most > *std::max_element(capacities.begin(), capacities.end()) ||
           places < static_cast<double>(demands.size());
}

std::optional<Plan> enumerate_plans(const CapacityProblem& problem, const std::vector<size_t>& open,
                                    Run& run) {
    if (problem.table.clients() > most_clients) return std::nullopt;
    const std::vector<size_t> movable = movable_sites(problem, open);
    std::vector<size_t> chosen = numbers_below(open.size() - problem.pinned), sites = open;
    if (count_subsets(movable.size(), chosen.size()) > most_subsets) return std::nullopt;
    Enumeration search(problem);
    do {
        run.checkpoint();
        for (size_t c = 0; c < chosen.size(); ++c) sites[problem.pinned + c] = movable[chosen[c]];
        if (!search.try_sites(sites)) return std::nullopt;
    } while (next_subset(chosen, movable.size()));
    return search.best;
}

double bound_plans(const CapacityProblem& problem, const Plan& plan, Run& run) {
    const CostTable& table = problem.table;
    std::vector<size_t> sites(plan.sites.data(), plan.sites.data() + problem.pinned);
    for (const size_t site : movable_sites(problem, plan.sites)) sites.push_back(site);
    std::vector<double> capacities;
    for (const size_t site : sites) capacities.push_back(problem.capacities[site]);
    Column ceilings = table.cheapest(plan.sites, listed_centers, run), prices(table.height()),
           scales = prices;
    for (size_t i = 0; i < table.clients(); ++i) {
        prices[i] = problem.cost(i, plan.sites[plan.labels[i]]), scales[i] = 1;
        ceilings[i] = std::min(std::max(ceilings[i], 2 * prices[i]), plan.cost);
    }
    const auto costs = SparseCosts::of(table, sites, std::move(ceilings), run);
    if (!costs) return 0;
    const KnapsackSurpluses surpluses(*costs, problem.demands, std::move(capacities));
    PriceAscent ascent(std::move(prices), std::move(scales));
    double bound = 0, spent = 0;
    for (size_t climb = 0; climb < most_climbs && spent < budget && !ascent.stalled(); ++climb) {
        bound = std::max(bound, ascent.climb(surpluses, problem.pinned, plan.sites.size(),
                                             plan.cost, plan.cost, steps_per_climb, run));
        spent += ascent.work();
    }
    return bound;
}

}  // namespace usc::centers
