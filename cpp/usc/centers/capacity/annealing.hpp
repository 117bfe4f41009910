#pragma once

#include "usc/centers/capacity/problem.hpp"
#include "usc/support/random.hpp"

namespace usc::centers {

/// Which sites are near which, judged by the table alone.
class Neighbours {
  public:
    Neighbours(const CostTable& table, const Column& masses, Run& run);

    size_t nearest_site(size_t client) const { return sites_[client * width_]; }
    size_t site_near_client(size_t client, Random& random) const {
        return sites_[client * width_ + random.below(width_)];
    }
    size_t site_near_site(size_t site, Random& random) const {
        return site_near_client(clients_[site], random);
    }

  private:
    size_t width_;
    std::vector<std::uint32_t> sites_;  // The cheapest few of each client.
    std::vector<size_t> clients_;       // The nearest to each site.
};

/// Simulated annealing on the clusters in some `slots` of a plan. Clients change their cluster
/// alone or in pairs, and centers step to nearby sites, if there are `neighbours`. An overfull
/// cluster pays a fine that rises for as long as it is. Returns about the work spent.
double anneal_clusters(const CapacityProblem& problem, const Neighbours* neighbours, Plan& plan,
                       const std::vector<std::uint32_t>& slots, size_t sweeps, Random& random,
                       Run& run);

}  // namespace usc::centers
