#include "usc/centers/solvers/recombination.hpp"

#include <algorithm>
#include <map>

namespace usc::centers {
namespace {

// Taking a group from the donor changes the cost and the number of sites.
struct Group {
    double cost = 0;
    std::ptrdiff_t count = 0;
    bool taken = false;
};

// A knapsack: takes the groups that save most and leave the count as it is.
void choose(std::map<size_t, Group>& groups) {
    // On the way the count strays at most this far.
    constexpr std::ptrdiff_t reach = 32, width = 2 * reach + 1;
    std::vector<double> least(width, HUGE_VAL);
    least[reach] = 0;
    std::vector<std::vector<char>> takes;
    for (const auto& [root, group] : groups) {
        const std::vector<double> before = least;
        std::vector<char>& take = takes.emplace_back(width);
        for (std::ptrdiff_t at = std::max<std::ptrdiff_t>(0, group.count);
             at < std::min(width, width + group.count); ++at) {
            const double cost = before.data()[at - group.count] + group.cost;
            if (cost < least.data()[at]) least.data()[at] = cost, take.data()[at] = true;
        }
    }
    std::ptrdiff_t at = reach;
    for (auto group = groups.rbegin(); group != groups.rend(); ++group, takes.pop_back()) {
        group->second.taken = takes.back().data()[at];
        if (group->second.taken) at -= group->second.count;
    }
}

}  // namespace

std::vector<size_t> recombine(const SparseCosts& costs, std::vector<size_t> open,
                              const std::vector<size_t>& donor) {
    constexpr char ours = 1, theirs = 2;
    // A client at its ceiling has the last site, which both solutions share.
    const size_t nowhere = costs.sites();
    std::vector<char> owners(nowhere + 1);
    for (const size_t site : open) owners[site] |= ours;
    for (const size_t site : donor) owners[site] |= theirs;
    const auto differs = [&](size_t site) {
        return owners[site] == ours || owners[site] == theirs;
    };
    std::vector<size_t> parents = numbers_below(nowhere + 1);
    const auto root = [&](size_t site) {
        while (parents[site] != site) site = parents[site] = parents[parents[site]];
        return site;
    };
    const SparseCosts::Lists& lists = costs.by_client;
    const auto served = [&](size_t i, char solution) -> std::pair<size_t, double> {
        for (size_t e = lists.begin(i); e < lists.end(i); ++e) {
            if (owners[lists.others[e]] & solution) return {lists.others[e], lists.costs[e]};
        }
        return {nowhere, costs.ceilings[i]};
    };
    std::vector<double> changes(nowhere + 1);
    for (size_t i = 0; i < costs.clients(); ++i) {
        const auto [now, cost] = served(i, ours);
        const auto [then, other_cost] = served(i, theirs);
        if (differs(now) && differs(then)) parents[root(now)] = root(then);
        changes[differs(now) ? now : then] += other_cost - cost;
    }
    std::map<size_t, Group> groups;
    for (size_t site = 0; site < nowhere; ++site) {
        if (!differs(site)) continue;
        Group& group = groups[root(site)];
        group.cost += changes[site], group.count += owners[site] == theirs ? 1 : -1;
    }
    choose(groups);
    std::vector<size_t> arriving;
    for (size_t site = 0; site < nowhere; ++site) {
        if (owners[site] == theirs && groups[root(site)].taken) arriving.push_back(site);
    }
    for (size_t& site : open) {
        if (owners[site] != ours || !groups[root(site)].taken) continue;
        owners[site] = 0, site = arriving.back();
        arriving.pop_back();
    }
    return open;
}

}  // namespace usc::centers
