#include "usc/centers/capacity/annealing.hpp"

#include <algorithm>
#include <array>

#include "usc/centers/solvers/cooling.hpp"

namespace usc::centers {
namespace {

using Index = std::uint32_t;

// A point in the plane has about six neighbours, and this reaches the ring beyond them.
constexpr size_t near_sites = 12;
// Temperatures, in the mean cost of a client: from where clusters change their shape, to where only
// ties move.
constexpr double hot = 0.3;
constexpr double cold = 0.02;
// A fine rises five times as fast as it falls, so a cluster is overfull a sixth of the time.
constexpr double fine_rise = 1.1, fine_fall = 0.98;
// Fines stay within these multiples of their start, so that they can recover and sums keep their
// digits.
constexpr double least_fine = 0.1, most_fine = 1e9;
// Centers move slowly, so a client's nearest clusters are looked up only every so many sweeps.
constexpr size_t sweeps_per_lookup = 16;
constexpr size_t most_partners = 24, repair_sweeps = 40;

class Annealer {
  public:
    Annealer(const CapacityProblem& problem, const Neighbours* neighbours, const Plan& plan,
             const std::vector<Index>& slots, Random& random)
        : problem_(problem),
          neighbours_(neighbours),
          random_(random),
          taken_(problem.table.sites()) {
        std::vector<Index> local(plan.sites.size(), ~Index{0});
        for (const size_t site : plan.sites) ++taken_[site];
        for (const Index slot : slots) {
            local[slot] = static_cast<Index>(clusters_.size());
            clusters_.emplace_back().slot = slot;
            place(clusters_.back(), plan.sites[slot]);
        }
        for (Index i = 0; i < plan.labels.size(); ++i) {
            if (local[plan.labels[i]] == ~Index{0}) continue;
            clients_.push_back({i, 0, 0, problem.demands[i], {}});
            join(static_cast<Index>(clients_.size() - 1), local[plan.labels[i]]);
        }
    }

    double work() const { return static_cast<double>(work_); }

    void run(Plan& plan, size_t sweeps, Run& run) {
        if (clients_.empty()) return;
        look_up();
        const auto [unit, demand] = typical_client();
        first_fine_ = unit / demand;
        for (Cluster& cluster : clusters_) cluster.fine = first_fine_;
        Cooling cooling(hot * unit, cold * unit, sweeps);
        std::pair least{HUGE_VAL, HUGE_VAL};
        for (size_t sweep = 0; sweep < sweeps + repair_sweeps; ++sweep, cooling.cool()) {
            if (sweep % sweeps_per_lookup == 0 || clients_.size() > 1000) run.checkpoint();
            if (sweep % sweeps_per_lookup == 1) look_up();
            if (sweep == sweeps) cooling.freeze();
            for (Index c = 0; c < clients_.size() && clusters_.size() > 1; ++c)
                move_client(c, cooling);
            for (Cluster& cluster : clusters_) {
                if (neighbours_ && cluster.slot >= problem_.pinned) move_center(cluster, cooling);
            }
            const auto reached = settle_accounts(sweep >= sweeps);
            if (reached < least) least = reached, write(plan);
            work_ += 130 * clients_.size() + 300 * clusters_.size();
        }
    }

  private:
    struct Client {
        Index number, cluster, place;
        double demand;
        std::array<Index, 4> near;  // Its cheapest clusters.
    };
    struct Cluster {
        Index slot = 0;
        size_t site = 0;
        const double* costs = nullptr;
        double capacity = 0, load = 0, fine = 0;
        std::vector<Index> members;

        double fine_at(double other_load) const {
            return fine * std::max(0.0, other_load - capacity);
        }
        double fine_for(double more) const { return fine_at(load + more) - fine_at(load); }
    };

    void place(Cluster& cluster, size_t site) const {
        cluster.site = site;
        cluster.costs = problem_.table.kept_column(site);
        cluster.capacity = problem_.capacities[site];
    }

    void join(Index c, Index to) {
        Cluster& cluster = clusters_[to];
        clients_[c].cluster = to, clients_[c].place = static_cast<Index>(cluster.members.size());
        cluster.members.push_back(c);
        cluster.load += clients_[c].demand;
    }

    void shift(Index c, Index to) {
        Cluster& from = clusters_[clients_[c].cluster];
        clients_[from.members[clients_[c].place] = from.members.back()].place = clients_[c].place;
        from.members.pop_back();
        from.load -= clients_[c].demand;
        join(c, to);
    }

    void look_up() {
        for (Client& client : clients_) {
            std::array<double, 4> least;
            least.fill(HUGE_VAL);
            client.near.fill(client.cluster);
            for (Index other = 0; other < clusters_.size(); ++other) {
                const double cost = clusters_[other].costs[client.number];
                size_t rank = least.size() - 1;
                if (!(cost < least[rank])) continue;
                for (; rank > 0 && cost < least[rank - 1]; --rank)
                    least[rank] = least[rank - 1], client.near[rank] = client.near[rank - 1];
                least[rank] = cost, client.near[rank] = other;
            }
        }
        work_ += 60 * clients_.size() * clusters_.size();
    }

    // The mean cost and demand, neither of them zero. Clients that sit on their centers count with
    // their next cheapest cost.
    std::pair<double, double> typical_client() const {
        double cost = 0, next = 0, demand = 0;
        for (const Client& client : clients_) {
            const double first = clusters_[client.near[0]].costs[client.number],
                         second = clusters_[client.near[1]].costs[client.number];
            if (first <= problem_.dearest) cost += first;
            if (second <= problem_.dearest) next += second;
            demand += client.demand;
        }
        const auto count = static_cast<double>(clients_.size());
        return {cost > 0   ? cost / count
                : next > 0 ? next / count
                           : 1.0,
                demand > 0 ? demand / count : 1.0};
    }

    void move_client(Index c, const Cooling& cooling) {
        const Client& client = clients_[c];
        const std::uint64_t bits = random_.bits();
        // Mostly the nearest other cluster, and now and then any: the only one with room may be
        // far.
        constexpr Index ranks[16] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 2, 2, 2, 3, 4};
        const Index rank = ranks[bits >> 8 & 15];
        Index target = rank < 4 ? client.near[rank]
                                : static_cast<Index>((bits >> 32) * clusters_.size() >> 32);
        if (target == client.cluster) target = client.near[target == client.near[0]];
        const Index home = client.cluster;
        const Cluster &from = clusters_[home], &to = clusters_[target];
        const double rise = to.costs[client.number] - from.costs[client.number],
                     relief = from.fine_for(-client.demand);
        double allowed = cooling.allowance(bits);
        // Of two clients that gain by trading places, one would gain alone if there were room.
        if (!(rise + relief < allowed) || target == home) return;
        if (rise + relief + to.fine_for(client.demand) < allowed) return shift(c, target);
        const size_t size = to.members.size(), count = std::min(size, most_partners);
        Index partner = c;
        for (size_t tried = 0, at = (bits >> 32) * size >> 32; tried < count;
             ++tried, at = at + 1 < size ? at + 1 : 0) {
            const Client& other = clients_[to.members[at]];
            const double more = client.demand - other.demand;
            const double change = rise + from.costs[other.number] - to.costs[other.number] +
                                  from.fine_for(-more) + to.fine_for(more);
            if (change < allowed) allowed = change, partner = to.members[at];
        }
        work_ += 40 * count;
        if (partner != c) shift(c, target), shift(partner, home);
    }

    void move_center(Cluster& cluster, const Cooling& cooling) {
        const std::uint64_t bits = random_.bits();
        // Mostly a step, sometimes a jump within the cluster, and seldom one to anywhere.
        const size_t kind = bits >> 8 & 15;
        const size_t site =
            kind == 0 || cluster.members.empty() ? random_.below(taken_.size())
            : kind < 4
                ? neighbours_->site_near_client(
                      clients_[cluster.members[random_.below(cluster.members.size())]].number,
                      random_)
                : neighbours_->site_near_site(cluster.site, random_);
        if (taken_[site]) return;
        const double* costs = problem_.table.kept_column(site);
        double change = cluster.fine_for(cluster.capacity - problem_.capacities[site]);
        for (const Index c : cluster.members)
            change += costs[clients_[c].number] - cluster.costs[clients_[c].number];
        if (!(change < cooling.allowance(bits))) return;
        --taken_[cluster.site], ++taken_[site];
        place(cluster, site);
    }

    // Adjusts the fines, and returns the excess and the cost. Loads are added anew, so that
    // rounding cannot build up.
    std::pair<double, double> settle_accounts(bool repairing) {
        double excess = 0, cost = 0;
        for (Cluster& cluster : clusters_) {
            double load = 0;
            for (const Index c : cluster.members)
                load += clients_[c].demand, cost += cluster.costs[clients_[c].number];
            cluster.load = load;
            excess += std::max(0.0, load - cluster.capacity);
            const double factor = load > cluster.capacity ? (repairing ? 2 : fine_rise)
                                                          : (repairing ? fine_rise : fine_fall);
            cluster.fine = std::clamp(cluster.fine * factor, first_fine_ * least_fine,
                                      first_fine_ * most_fine);
        }
        return {excess, cost};
    }

    void write(Plan& plan) const {
        for (const Cluster& cluster : clusters_) plan.sites[cluster.slot] = cluster.site;
        for (const Client& client : clients_)
            plan.labels[client.number] = clusters_[client.cluster].slot;
    }

    const CapacityProblem& problem_;
    const Neighbours* neighbours_;
    Random& random_;
    std::vector<Index> taken_;  // How many centers each site has.
    std::vector<Client> clients_;
    std::vector<Cluster> clusters_;
    double first_fine_ = 0;
    size_t work_ = 0;
};

}  // namespace

Neighbours::Neighbours(const CostTable& table, const Column& masses, Run& run)
    : width_(std::min(near_sites, table.sites())),
      sites_(table.clients() * width_),
      clients_(table.sites()) {
    std::vector<double> costs(sites_.size(), HUGE_VAL);
    for (Index site = 0; site < table.sites(); ++site) {
        run.checkpoint();
        const double* column = table.kept_column(site);
        double least = HUGE_VAL;
        for (size_t i = 0; i < table.clients(); ++i) {
            if (column[i] < least * masses[i]) least = column[i] / masses[i], clients_[site] = i;
            size_t at = (i + 1) * width_ - 1;
            if (!(column[i] < costs[at])) continue;
            for (; at > i * width_ && column[i] < costs[at - 1]; --at)
                costs[at] = costs[at - 1], sites_[at] = sites_[at - 1];
            costs[at] = column[i], sites_[at] = site;
        }
    }
}

double anneal_clusters(const CapacityProblem& problem, const Neighbours* neighbours, Plan& plan,
                       const std::vector<Index>& slots, size_t sweeps, Random& random, Run& run) {
    Annealer annealer(problem, neighbours, plan, slots, random);
    annealer.run(plan, sweeps, run);
    plan.evaluate(problem);
    return annealer.work() +
           static_cast<double>(150 * plan.labels.size() + 5 * problem.table.sites());
}

}  // namespace usc::centers
