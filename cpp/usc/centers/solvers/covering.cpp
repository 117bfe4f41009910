#include "usc/centers/solvers/covering.hpp"

#include <algorithm>
#include <utility>

#include "usc/centers/cost/sparse_costs.hpp"

namespace usc::centers {
namespace {

using Index = std::uint32_t;
using Weight = std::int64_t;

// The search gives up after this many steps without a cover, for each pair of a center and a
// watched client.
constexpr double patience = 20;

// Weighting local search for a set cover at a radius that only shrinks.
//
// It watches only the clients that some solution has left out. With few centers those are a small
// part of all, at the rims of the clusters, and a step takes time only for them.
class Cover {
  public:
    Cover(const SparseCosts& costs, std::vector<size_t> open, double radius)
        : costs_(costs),
          bare_(static_cast<Index>(open.size())),
          shared_(bare_ + 1),
          open_(std::move(open)),
          radius_(radius),
          clients_(costs.clients()),
          watched_by_(costs.sites()),
          moved_at_(costs.sites()),
          losses_(shared_ + 1),
          spared_(shared_ + 1) {}

    const std::vector<size_t>& open() const { return open_; }
    double work() const { return static_cast<double>(work_); }
    size_t watched() const { return watched_.size(); }
    bool covers_watched() const { return uncovered_.empty(); }

    // Each client's cost under the open sites.
    std::vector<double> reached() {
        std::vector<double> least(costs_.ceilings.data(), costs_.ceilings.data() + clients_.size());
        const SparseCosts::Lists& lists = costs_.by_site;
        for (const size_t site : open_) {
            for (size_t e = lists.begin(site); e < lists.end(site); ++e)
                least[lists.others[e]] = std::min(least[lists.others[e]], lists.costs[e]);
            work_ += 20 * (lists.end(site) - lists.begin(site));
        }
        return least;
    }

    // From now on a client is covered by the sites that cost less than this.
    void shrink_to(double radius) {
        radius_ = radius;
        for (auto& list : watched_by_) list.clear();
        std::fill(losses_.begin(), losses_.end(), 0);
        uncovered_.clear();
        for (const Index i : std::exchange(watched_, {})) watch(i);
    }

    // The client's ceiling must not be below the radius.
    void watch(Index i) {
        Client& client = clients_[i];
        const SparseCosts::Lists& lists = costs_.by_client;
        client.covers = client.slots = 0;
        for (client.end = lists.begin(i);
             client.end < lists.end(i) && lists.costs[client.end] < radius_; ++client.end)
            watched_by_[lists.others[client.end]].push_back(i);
        for (Index slot = 0; slot < bare_; ++slot) {
            const auto& list = watched_by_[open_[slot]];
            if (!list.empty() && list.back() == i) ++client.covers, client.slots ^= slot;
        }
        work_ += 30 * (client.end - lists.begin(i) + bare_);
        watched_.push_back(i);
        enter(i);
    }

    // Makes the best swap that covers one client, and makes those left out heavier. Returns false
    // if no site covers it.
    bool step(Random& random) {
        const Index client = uncovered_[random.below(uncovered_.size())];
        const SparseCosts::Lists& lists = costs_.by_client;
        if (clients_[client].end == lists.begin(client)) return false;
        // What has just moved may not move back, for one step or two.
        recent_ = ++steps_ - 1 - random.below(2);
        Move best, idlest;
        for (Index slot = 0; slot < bare_; ++slot) offer(idlest, losses_[slot], open_[slot], slot);
        for (size_t e = lists.begin(client); e < clients_[client].end; ++e) {
            if (moved_at_[lists.others[e]] < recent_) price(lists.others[e], idlest.slot, best);
        }
        work_ += 1500 + 10 * bare_;
        if (best.change < INT64_MAX) swap(best.slot, best.site);
        for (const Index i : uncovered_) ++clients_[i].weight;
        losses_[bare_] += static_cast<Weight>(uncovered_.size());
        return true;
    }

  private:
    struct Client {
        Weight weight = 1;
        Index owner = 0;              // The one slot that covers it, or else `bare_` or `shared_`.
        Index covers = 0, slots = 0;  // How many slots cover it, and their exclusive or.
        Index place = 0;              // In `uncovered_`.
        size_t end = 0;               // Of its sites within the radius.
    };
    struct Move {
        Weight change = INT64_MAX;
        size_t age = 0, site = 0;
        Index slot = 0;
    };

    // Ties go to the sites that have rested longest.
    void offer(Move& best, Weight change, size_t site, Index slot) const {
        if (change > best.change) return;
        const size_t opened = moved_at_[open_[slot]], age = moved_at_[site] + opened;
        if ((opened < recent_ || bare_ == 1) && (change < best.change || age < best.age))
            best = {change, age, site, slot};
    }

    void price(size_t site, Index idlest, Move& best) {
        const std::vector<Index>& covered = watched_by_[site];
        for (const Index i : covered) spared_[clients_[i].owner] += clients_[i].weight;
        const Weight gain = std::exchange(spared_[bare_], 0);
        const auto close = [&](Index slot) {
            offer(best, losses_[slot] - std::exchange(spared_[slot], 0) - gain, site, slot);
        };
        if (bare_ <= 2 * covered.size()) {
            for (Index slot = 0; slot < bare_; ++slot) close(slot);
        } else {
            close(idlest);
            for (const Index i : covered) {
                if (clients_[i].owner < bare_) close(clients_[i].owner);
            }
        }
        spared_[shared_] = 0;
        work_ += 150 + 12 * (covered.size() + std::min<size_t>(bare_, 2 * covered.size()));
    }

    void enter(Index i) {
        Client& client = clients_[i];
        client.owner = client.covers == 0 ? bare_ : client.covers == 1 ? client.slots : shared_;
        losses_[client.owner] += client.weight;
        if (client.covers > 0) return;
        client.place = static_cast<Index>(uncovered_.size());
        uncovered_.push_back(i);
    }

    void count(size_t site, Index slot, bool opens) {
        for (const Index i : watched_by_[site]) {
            Client& client = clients_[i];
            losses_[client.owner] -= client.weight;
            if (client.covers == 0) {
                clients_[uncovered_[client.place] = uncovered_.back()].place = client.place;
                uncovered_.pop_back();
            }
            client.covers = opens ? client.covers + 1 : client.covers - 1;
            client.slots ^= slot;
            enter(i);
        }
        moved_at_[site] = steps_;
        work_ += 60 * watched_by_[site].size();
    }

    void swap(Index slot, size_t site) {
        count(site, slot, true);
        count(std::exchange(open_[slot], site), slot, false);
    }

    const SparseCosts& costs_;
    const Index bare_, shared_;  // The two numbers after the slots'.
    std::vector<size_t> open_;
    double radius_;
    std::vector<Client> clients_;
    std::vector<Index> watched_, uncovered_;
    std::vector<std::vector<Index>>
        watched_by_;  // For each site, the watched clients that it covers.
    std::vector<size_t> moved_at_;
    std::vector<Weight> losses_,
        spared_;  // By owner: the weight of its clients, and of those that a new site covers.
    size_t steps_ = 16, recent_ = 0, work_ = 0;
};

}  // namespace

CostTable farthest_likely(const Cloud& cloud, const Matrix& sites, double least) {
    return {cloud.clients(), sites.rows, 3 * cloud.site_work(),
            [&cloud, &sites, least](size_t site, double* out) {
                Column distances(padded(cloud.atoms()));
                cloud.distances(sites.row(site), 0, distances.size(), distances.data());
                for (size_t atom = 0; atom < distances.size(); ++atom)
                    distances[atom] = cloud.weights()[atom] >= least ? distances[atom] : 0.0;
                std::fill_n(out, padded(cloud.clients()), 0.0);
                for (size_t i = 0; i < cloud.clients(); ++i)
                    out[i] = *std::max_element(distances.data() + cloud.first_atom(i),
                                               distances.data() + cloud.first_atom(i + 1));
            }};
}

std::vector<size_t> shrink_radius(const CostTable& table, std::vector<size_t> open, size_t pinned,
                                  double budget, double effort, Random& random, Run& run) {
    const Column start = table.cheapest(open, 1, run);
    double radius = *std::max_element(start.begin(), start.end());
    Column ceilings = table.cheapest({open.data(), open.data() + pinned}, 1, run);
    for (double& ceiling : ceilings) ceiling = std::min(ceiling, radius);
    const auto costs =
        SparseCosts::of(table, numbers_below(table.sites()), std::move(ceilings), run);
    if (!costs) return open;
    Cover cover(*costs, {open.data() + pinned, open.data() + open.size()}, radius);
    const double steps_each = effort * patience * static_cast<double>(open.size() - pinned);
    for (size_t idle = 0;
         radius > 0 && cover.work() < effort * budget &&
         static_cast<double>(idle) <= steps_each * static_cast<double>(cover.watched());
         ++idle) {
        if (idle % 64 == 0) run.checkpoint();
        if (!cover.covers_watched()) {
            if (cover.step(random)) continue;
            break;
        }
        const std::vector<double> reached = cover.reached();
        const auto farthest = std::max_element(reached.begin(), reached.end());
        if (*farthest < radius) {
            std::copy(cover.open().begin(), cover.open().end(), open.data() + pinned);
            cover.shrink_to(radius = *farthest);
            idle = 0;
        } else {
            cover.watch(static_cast<Index>(farthest - reached.begin()));
        }
    }
    return open;
}

}  // namespace usc::centers
