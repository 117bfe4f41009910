#include "usc/subspace/mixture/overlap.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "usc/support/parallel.hpp"

namespace usc::subspace {
namespace {

// In nats for each member. Only sharp clusters share objects: broad ones that touch are rivals.
constexpr double sharp_in_each_column = 1.2, sharp_in_all = 2;
// In nats: what the shared objects must be worth together.
constexpr double least_link_gain = 4;

Rows without(const Rows& some, const Rows& others) {
    Rows rest;
    std::set_difference(some.begin(), some.end(), others.begin(), others.end(),
                        std::back_inserter(rest));
    return rest;
}

// Whether the host would keep most of its gain in a column if it took the guests in.
bool agree(const Profile::Entry& guest, const Profile::Entry& host) {
    const double square = std::pow(host.offset(guest.center), 2),
                 both = guest.variance + host.variance;
    return square < 16 * both &&
           std::log((both / 2 + square / 4) / host.variance) / 2 < 0.4 * host.gain;
}

double log_density(const Cell& cell, const Profile::Entry& entry) {
    const double variance = entry.variance + cell.variance,
                 square = std::pow(entry.offset(cell.value), 2) / variance;
    return -(std::log(variance) + (tail_freedom + 1) * std::log1p(square / tail_freedom)) / 2;
}

// The likeliest share of objects that are members, given their likelihood ratios, if it is clearly
// above zero.
std::optional<double> member_share(const Vector& ratios) {
    double share = 0.1, gain = 0;
    for (int step = 0; step < 12; ++step) {
        double members = 0;
        for (const double ratio : ratios) members += share * ratio / (share * ratio + 1 - share);
        share = (members + 0.01) / (static_cast<double>(ratios.size()) + 0.02);
    }
    for (const double ratio : ratios) gain += std::log(share * ratio + 1 - share);
    return gain > least_link_gain ? std::optional(share) : std::nullopt;
}

std::optional<Link> link_between(const Profile& guests, const Profile& host, const Objects& objects,
                                 const Space& space) {
    if (host.gain_in(host.columns) <
        sharp_in_each_column * static_cast<double>(host.columns.size()))
        return std::nullopt;
    const Rows tested = without(host.columns, guests.columns);
    for (const size_t j : without(host.columns, tested)) {
        if (!agree(guests.entries[j], host.entries[j])) return std::nullopt;
    }
    // Each must be sharp where the other says nothing, or they are rivals for the same objects.
    if (guests.gain_in(without(guests.columns, host.columns)) < sharp_in_all) return std::nullopt;
    Link link;
    if (tested.empty()) return link;
    if (host.gain_in(tested) < sharp_in_all) return std::nullopt;
    for (const size_t j : tested) link.tests.push_back({j, host.entries[j], guests.entries[j]});
    Vector ratios;
    for (const size_t row : guests.rows)
        ratios.push_back(std::exp(std::min(link.log_likelihood_ratio(objects, row, space), 60.0)));
    const std::optional<double> share = member_share(ratios);
    if (!share) return std::nullopt;
    link.log_prior_odds = std::log(*share / (1 - *share));
    return link;
}

bool is_intersection(const Profile& own, const std::vector<Link>& links,
                     const std::vector<Profile>& profiles) {
    Rows unexplained = own.columns;
    for (const Link& link : links) {
        if (link.tests.empty() || link.log_prior_odds > 1)
            unexplained = without(unexplained, profiles[link.cluster].columns);
    }
    return own.gain_in(unexplained) < sharp_in_all && unexplained.size() < own.columns.size();
}

}  // namespace

double Link::log_likelihood_ratio(const Objects& objects, size_t object, const Space& space) const {
    double sum = 0;
    for (const Test& test : tests) {
        const Cell cell = read_cell(objects, object, test.column, space.columns[test.column]);
        if (cell.value == cell.value)
            sum += log_density(cell, test.host) - log_density(cell, test.guest);
    }
    return sum;
}

double Link::probability(const Objects& objects, size_t object, const Space& space) const {
    if (tests.empty()) return 1;
    return 1 / (1 + std::exp(std::min(
                        -log_prior_odds - log_likelihood_ratio(objects, object, space), 100.0)));
}

Overlaps link_groups(const std::vector<Rows>& groups, const std::vector<Profile>& profiles,
                     const Objects& objects, const Space& space, Run& run) {
    // Until the intersections are known, a link's cluster is the number of a group.
    std::vector<std::vector<Link>> links(groups.size());
    parallel_blocks(run, groups.size(), 4, [&](size_t first, size_t last, size_t) {
        for (size_t g = first; g < last; ++g) {
            for (size_t host = 0; host < groups.size(); ++host) {
                std::optional<Link> link =
                    host == g ? std::nullopt
                              : link_between(profiles[g], profiles[host], objects, space);
                if (!link) continue;
                link->components = groups[g];
                link->cluster = host;
                links[g].push_back(std::move(*link));
            }
        }
    });
    Overlaps found;
    std::vector<std::optional<size_t>> cluster_of(groups.size());
    for (size_t g = 0; g < groups.size(); ++g) {
        if (is_intersection(profiles[g], links[g], profiles)) continue;
        cluster_of[g] = found.groups.size();
        found.groups.push_back(g);
    }
    for (std::vector<Link>& of_group : links) {
        for (Link& link : of_group) {
            if (!cluster_of[link.cluster]) continue;
            link.cluster = *cluster_of[link.cluster];
            found.links.push_back(std::move(link));
        }
    }
    return found;
}

}  // namespace usc::subspace
