#include "usc/subspace/mixture/grouping.hpp"

#include <algorithm>
#include <cmath>

#include "usc/subspace/mixture/valleys.hpp"
#include "usc/support/parallel_items.hpp"

namespace usc::subspace {
namespace {

// Two groups touch if this share of their rows is on their border; a small group beside a much
// larger one, if that share of its own rows is.
constexpr double touching_share = 0.018, satellite_share = 0.03;
// Fine structure lies within this squared distance in each column, and costs this share of the
// gain.
constexpr double fine_distance = 10, fine_loss = 0.13;
// The nats, for each object in the table, that a difference in shape must be worth.
constexpr double least_shape_gain = 0.12;

// How many rows lie on the border between each two parts, the noise left out. Related columns make
// the model too sure of itself, so the odds between the two are tempered.
Matrix borders_between(const std::vector<Rows>& winners, const Shares& shares) {
    const size_t count = winners.size() - 1;
    Matrix borders(count, count);
    for (size_t own = 0; own < count; ++own) {
        for (const size_t row : winners[own + 1]) {
            size_t rival = own;
            float highest = 0;
            for (size_t other = 0; other < count; ++other) {
                if (other != own && shares.of(other + 1)[row] > highest)
                    highest = shares.of(other + 1)[row], rival = other;
            }
            const double odds = std::cbrt(static_cast<double>(highest / shares.of(own + 1)[row]));
            borders(rival, own) = borders(own, rival) += odds / (1 + odds);
        }
    }
    return borders;
}

// Groups that share their columns, overlap in each, and are far closer to each other than to the
// background are the fine structure of one cluster.
bool fine_structure(const Profile& a, const Profile& b) {
    double gain = 0, loss = 0;
    for (const size_t j : a.columns) {
        const ColumnFit &x = a.fits[j], &y = b.fits[j];
        if (y.measured < 3) continue;
        const double distance = x.center - y.center;
        if (distance * distance > fine_distance * (x.width + y.width)) return false;
        gain += (x.gain + y.gain) / 2;
        loss += 0.5 * std::log(pooled_width(x, y, 0.5) / std::sqrt(x.width * y.width));
    }
    return loss < fine_loss * gain;
}

// Slices of one cloud have much the same spreads. Large groups that do not are different things,
// even where they touch.
bool differ_in_shape(const Profile& a, const Profile& b, double objects) {
    double difference = 0;
    for (size_t j = 0; j < a.fits.size(); ++j) {
        const ColumnFit &x = a.fits[j], &y = b.fits[j];
        if (std::min(x.measured, y.measured) < 3) continue;
        // Bhattacharyya's distance between the spreads, less what chance gives.
        difference += 0.5 * std::log((x.width + y.width) / (2 * std::sqrt(x.width * y.width))) -
                      0.2 / x.measured - 0.2 / y.measured;
    }
    return difference * std::min(a.size, b.size) > least_shape_gain * objects;
}

// How strongly two groups suggest that they are one: 0 if they do not touch, and 1 or more for fine
// structure.
double contact(const Group& a, const Group& b, double border) {
    if (a.rows.empty() || b.rows.empty()) return 0;
    const double share = border / std::sqrt(a.profile.size * b.profile.size + 1);
    if (fine_structure(a.profile, b.profile) && fine_structure(b.profile, a.profile))
        return 1 + share;
    const double smaller = std::min(a.profile.size, b.profile.size);
    const bool satellite = 8 * smaller < std::max(a.profile.size, b.profile.size) &&
                           border > satellite_share * smaller;
    return share > touching_share || satellite ? std::min(share, 0.99) : 0;
}

bool are_distinct(const Group& a, const Group& b, bool fine, const Cells& cells, double doubt) {
    if (rises_from(a, b, cells) || rises_from(b, a, cells)) return true;
    if (fine) return false;
    return differ_in_shape(a.profile, b.profile, static_cast<double>(cells.size())) ||
           valley_between(a, b, cells, doubt);
}

}  // namespace

std::vector<Group> group_parts(const Shares& shares, const Cells& cells, Run& run) {
    const std::vector<Rows> winners = shares.winners(cells);
    Matrix borders = borders_between(winners, shares);
    const size_t count = borders.rows;
    std::vector<Group> groups(count);
    parallel_items(run, count, 16 * cells.columns() * divide_up(cells.size(), winners.size()),
                   [&](size_t g) { groups[g] = Group({g + 1}, winners[g + 1], cells); });

    Matrix contacts(count, count);
    const auto measure_contacts = [&](size_t a) {
        for (size_t b = 0; b < count; ++b)
            contacts(std::min(a, b), std::max(a, b)) =
                a == b ? 0 : contact(groups[a], groups[b], borders(a, b));
    };
    for (size_t g = 0; g < count; ++g) measure_contacts(g);
    // The more pairs are tested, the deeper the valleys that chance makes.
    const double doubt = std::log(std::max(static_cast<double>(count) / 20, 1.0));
    while (count > 1) {
        run.checkpoint();
        const auto closest = std::max_element(contacts.values.begin(), contacts.values.end());
        if (*closest == 0) break;
        const auto cell = static_cast<size_t>(closest - contacts.values.begin());
        const size_t kept = cell / count, gone = cell % count;
        Group &a = groups[kept], &b = groups[gone];
        if (are_distinct(a, b, *closest >= 1, cells, doubt)) {
            *closest = 0;
            continue;
        }
        a = united(a, b, cells);
        b = {};
        for (size_t other = 0; other < count; ++other)
            borders(other, kept) = borders(kept, other) += borders(gone, other);
        measure_contacts(kept);
        measure_contacts(gone);
    }
    groups.erase(std::remove_if(groups.begin(), groups.end(),
                                [](const Group& group) { return group.rows.empty(); }),
                 groups.end());
    return groups;
}

}  // namespace usc::subspace
