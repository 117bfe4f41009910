#include "usc/subspace/mixture/overlap.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "usc/support/parallel.hpp"

namespace usc::subspace {
namespace {

// In nats for each member. Only sharp clusters share objects: broad ones that touch are rivals.
constexpr double sharp_in_each_column = 1.5, sharp_in_all = 2;
// In nats: what the shared objects must be worth together.
constexpr double least_link_gain = 4;

// Whether the host would keep most of its gain in a column if it took the guests in.
bool agree(const ColumnFit& guest, const ColumnFit& host) {
    const double distance = guest.center - host.center;
    return distance * distance < 16 * (guest.width + host.width) &&
           0.5 * std::log(pooled_width(host, guest, 0.5) / host.width) < 0.4 * host.gain;
}

// The likeliest share of objects that are members, given their log-likelihood ratios, if it is
// clearly above zero.
std::optional<double> member_share(const Floats& gains, size_t count) {
    std::vector<double> ratios(count);
    for (size_t i = 0; i < count; ++i) ratios[i] = std::exp(std::min(gains[i], 60.0f));
    double share = 0.1;
    for (int step = 0; step < 12; ++step) {
        double members = 0;
        for (const double ratio : ratios) members += share * ratio / (share * ratio + 1 - share);
        share = (members + 0.01) / (static_cast<double>(count) + 0.02);
    }
    double gain = 0;
    for (const double ratio : ratios) gain += std::log(share * ratio + 1 - share);
    return gain > least_link_gain ? std::optional(share) : std::nullopt;
}

std::optional<Link> link_between(const Group& guests, const Cells& guest_cells,
                                 const Profile& host) {
    const Profile& own = guests.profile;
    Link link{guests.parts, 0, without(host.columns, own.columns)};
    for (const size_t j : without(host.columns, link.columns)) {
        if (!agree(own.fits[j], host.fits[j])) return std::nullopt;
    }
    // Each must be sharp where the other says nothing, or they are rivals for the same objects.

    if (gain_in(own, without(own.columns, host.columns)) < sharp_in_all) return std::nullopt;
    if (gain_in(host, host.columns) <
        sharp_in_each_column * static_cast<double>(host.columns.size()))
        return std::nullopt;
    if (link.columns.empty()) return link;
    if (gain_in(host, link.columns) < sharp_in_all) return std::nullopt;
    Floats gains(guest_cells.stride());
    add_gains(host, link.columns, guest_cells, gains.data());
    const std::optional<double> share = member_share(gains, guest_cells.size());
    if (!share) return std::nullopt;
    link.log_prior_odds = static_cast<float>(std::log(*share / (1 - *share)));
    return link;
}

bool is_intersection(const Group& group, const std::vector<Link>& links,
                     const std::vector<Group>& groups) {
    Rows unexplained = group.profile.columns;
    for (const Link& link : links) {
        if (link.columns.empty() || link.log_prior_odds > 1)
            unexplained = without(unexplained, groups[link.cluster].profile.columns);
    }
    return !links.empty() && gain_in(group.profile, unexplained) < sharp_in_each_column &&
           unexplained.size() < group.profile.columns.size();
}

}  // namespace

Clusters link_groups(const std::vector<Group>& groups, const Cells& cells, Run& run) {
    // Until the intersections are known, a link's cluster is the number of a group.
    std::vector<std::vector<Link>> links(groups.size());
    parallel_blocks(run, groups.size(), 4, [&](size_t first, size_t last, size_t) {
        for (size_t g = first; g < last; ++g) {
            const Cells own(cells, groups[g].rows);
            for (size_t host = 0; host < groups.size(); ++host) {
                std::optional<Link> link =
                    host == g ? std::nullopt : link_between(groups[g], own, groups[host].profile);
                if (!link) continue;
                link->cluster = host;
                links[g].push_back(std::move(*link));
            }
        }
    });
    Clusters clusters;
    std::vector<std::optional<size_t>> cluster_of(groups.size());
    for (size_t g = 0; g < groups.size(); ++g) {
        if (is_intersection(groups[g], links[g], groups)) continue;
        cluster_of[g] = clusters.profiles.size();
        clusters.links.push_back({groups[g].parts, *cluster_of[g], {}, 0, true});
        clusters.profiles.push_back(groups[g].profile);
        clusters.groups.push_back(g);
    }
    for (std::vector<Link>& of_group : links) {
        for (Link& link : of_group) {
            if (!cluster_of[link.cluster]) continue;
            link.cluster = *cluster_of[link.cluster];
            clusters.links.push_back(std::move(link));
        }
    }
    return clusters;
}

}  // namespace usc::subspace
