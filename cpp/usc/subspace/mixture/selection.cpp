#include "usc/subspace/mixture/selection.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "usc/subspace/mixture/grouping.hpp"
#include "usc/subspace/mixture/moves.hpp"
#include "usc/subspace/mixture/peaks.hpp"
#include "usc/support/parallel.hpp"

namespace usc::subspace {
namespace {

// In nats for each member: in a cluster's best column, and in all beyond the cost of naming it.
constexpr double least_best_gain = 0.35, least_net_gain = 0.3;

bool is_noise(const Group& group, double noise, const Shares& shares, const Cells& cells) {
    const Profile& profile = group.profile;
    const auto in_any_column = [&](auto holds) {
        return std::any_of(profile.columns.begin(), profile.columns.end(), holds);
    };
    // Weak gains in many columns are the background's misfit.
    if (!in_any_column([&](size_t j) { return profile.fits[j].gain > least_best_gain; }))
        return true;
    // Nearly all objects are not a cluster among them.
    if (100 * group.rows.size() > 97 * cells.size()) return true;
    // Any window on the noise gains what it costs to say which rows are in it.
    const double net_gain = gain_in(profile, profile.columns) - std::log1p(noise / profile.size);
    if (net_gain < least_net_gain) return true;
    const bool slight =
        profile.columns.size() <= 2 && net_gain < 1.5 && !shares.are_crisp(group.parts, group.rows);
    return slight && !in_any_column([&](size_t j) {
               return makes_a_bump(profile.fits[j], group.rows, cells, j);
           });
}

// Leaves to the noise the groups that are too small, or no more than a piece of it.
void drop_noise(std::vector<Group>& groups, double noise, double min_size, const Shares& shares,
                const Cells& cells) {
    const auto unwanted = [&](const Group& group) {
        return group.profile.size < min_size || is_noise(group, noise, shares, cells);
    };
    for (auto group = groups.begin();
         (group = std::find_if(groups.begin(), groups.end(), unwanted)) != groups.end();) {
        noise += group->profile.size;
        groups.erase(group);
    }
}

// A user who asks for a cluster gets one, described by its best column if none stands out.
void ensure_a_column(Profile& profile) {
    if (!profile.columns.empty()) return;
    const auto best =
        std::max_element(profile.fits.begin(), profile.fits.end(),
                         [](const ColumnFit& a, const ColumnFit& b) { return a.gain < b.gain; });
    profile.columns = {static_cast<std::uint32_t>(best - profile.fits.begin())};
}

double gain_of(const Profile& profile) {
    double total = 0;
    for (const ColumnFit& fit : profile.fits) total += std::max(fit.gain, 0.0f) * fit.measured;
    return total;
}

double loss_of_uniting(const Profile& a, const Profile& b) {
    double united_gain = 0;
    for (size_t j = 0; j < a.fits.size(); ++j) {
        const ColumnFit &x = a.fits[j], &y = b.fits[j];
        const double width = pooled_width(x, y, y.measured / (x.measured + y.measured + 1e-9));
        united_gain += std::max(0.0, x.measured * (x.gain - 0.5 * std::log(width / x.width)) +
                                         y.measured * (y.gain - 0.5 * std::log(width / y.width)));
    }
    const double size = a.size + b.size;
    return gain_of(a) + gain_of(b) - united_gain + a.size * std::log(a.size / size) +
           b.size * std::log(b.size / size);
}

void remove_a_cluster(std::vector<Group>& groups, const std::vector<size_t>& candidates,
                      const Cells& cells) {
    double least = HUGE_VAL;
    size_t gone = 0, taker = 0;
    for (const size_t a : candidates) {
        for (const size_t b : candidates) {
            const double loss = a == b ? gain_of(groups[a].profile)
                                       : loss_of_uniting(groups[a].profile, groups[b].profile);
            if (loss < least) least = loss, gone = a, taker = b;
        }
    }
    if (taker != gone) {
        groups[taker] = united(groups[taker], groups[gone], cells);
        ensure_a_column(groups[taker].profile);
    }
    groups.erase(groups.begin() + static_cast<std::ptrdiff_t>(gone));
}

// Makes a group of a new part, which takes some of a whole's rows.
Group group_of_new_part(Profile part, Rows rows, const Group& whole, Parts& parts,
                        const Cells& cells) {
    for (std::uint32_t& row : rows) row = whole.rows[row];
    Group group({parts.size()}, std::move(rows), cells);
    ensure_a_column(group.profile);
    parts.push_back(std::move(part));
    return group;
}

Group outside_of(const std::vector<Group>& groups, const Parts& parts, const Cells& cells) {
    std::vector<size_t> free_parts(parts.size());
    std::iota(free_parts.begin(), free_parts.end(), 0);
    Rows rows = all_rows(cells);
    for (const Group& group : groups) {
        rows = without(rows, group.rows);
        for (const size_t p : group.parts)
            free_parts.erase(std::find(free_parts.begin(), free_parts.end(), p));
    }
    return {std::move(free_parts), std::move(rows), cells};
}

// Splits the group that gains most by it, or makes a group of the rows outside all others.
bool add_a_cluster(std::vector<Group>& groups, Parts& parts, const Cells& cells, double min_size,
                   Run& run) {
    std::vector<Split> splits(groups.size());
    parallel_for(run, groups.size(), [&](size_t g, size_t) {
        splits[g] = best_split(groups[g].profile, Cells(cells, groups[g].rows), min_size,
                               Random(run.seed(), g), run);
    });
    const auto best =
        std::max_element(splits.begin(), splits.end(),
                         [](const Split& a, const Split& b) { return a.profit < b.profit; });
    const bool can_split = best != splits.end() && !best->halves.empty();
    Group outside = outside_of(groups, parts, cells);
    if (outside.profile.size >= min_size &&
        (!can_split ||
         (!outside.profile.columns.empty() && evidence(outside.profile) > best->profit))) {
        ensure_a_column(outside.profile);
        groups.push_back(std::move(outside));
        return true;
    }
    if (!can_split) return false;
    const auto at = groups.begin() + (best - splits.begin());
    const Group whole = std::move(*at);
    groups.erase(at);
    for (const size_t p : whole.parts) parts[p] = {};
    const Cells own(cells, whole.rows);
    const std::vector<Rows> sides = Shares(best->halves, own, run).winners(own);
    for (size_t side = 0; side < 2; ++side)
        groups.push_back(group_of_new_part(best->halves[side], sides[side], whole, parts, cells));
    return true;
}

}  // namespace

Clusters select_clusters(Parts& parts, const Cells& cells, double min_size,
                         std::optional<size_t> wanted, Run& run) {
    const Shares shares(parts, cells, run);
    std::vector<Group> groups = group_parts(shares, cells, run);
    drop_noise(groups, parts[0].size, min_size, shares, cells);
    Clusters clusters = link_groups(groups, cells, run);
    if (!wanted) return clusters;
    for (size_t tries = 0; tries < 2 * *wanted && clusters.profiles.size() < *wanted; ++tries) {
        if (!add_a_cluster(groups, parts, cells, min_size, run)) break;
        clusters = link_groups(groups, cells, run);
    }
    while (clusters.profiles.size() > *wanted) {
        remove_a_cluster(groups, clusters.groups, cells);
        clusters = link_groups(groups, cells, run);
    }
    return clusters;
}

}  // namespace usc::subspace
