#include "usc/subspace/mixture/peaks.hpp"

#include <algorithm>
#include <cmath>

namespace usc::subspace {
namespace {

bool counts_in(const Profile& part, std::uint32_t j) {
    return std::binary_search(part.columns.begin(), part.columns.end(), j);
}

// Against the whole column, whose variance is about 1.
bool is_narrow(const ColumnFit& fit) { return fit.measured >= 5 && fit.width < 0.35f; }

// If nearly all objects lie in peaks, the column has no background: the one that was fitted is just
// another peak, which no part could gain by.
bool all_in_peaks(const Parts& parts, std::uint32_t j) {
    double total = 0, in_peaks = 0;
    for (const Profile& part : parts) {
        const ColumnFit& fit = part.fits[j];
        total += fit.measured;
        if (is_narrow(fit) || (counts_in(part, j) && fit.gain > 0.5f)) in_peaks += fit.measured;
    }
    return in_peaks > 0.9 * total;
}

// A cluster of most objects is the peak of the first background, and gains little over it. What
// shows it is a part that gains by lying around it.
bool has_halo(const Parts& parts, std::uint32_t j, const ColumnScale& scale) {
    return std::any_of(parts.begin(), parts.end(), [&](const Profile& part) {
        const ColumnFit& fit = part.fits[j];
        return fit.measured >= 20 && fit.variance > 0.4f * scale.full_variance && fit.gain > 0.4f;
    });
}

}  // namespace

bool makes_a_bump(const ColumnFit& fit, const Rows& members, const Cells& cells, size_t j) {
    Surroundings own(fit), all(fit);
    own.count(members, cells, j);
    all.count(all_rows(cells), cells, j);
    return all.rise() > std::max(0.3 * own.inside(), 2.5 * std::sqrt(all.inside()));
}

std::vector<size_t> parts_standing_out(const Parts& parts, const Shares& shares,
                                       const std::vector<Rows>& members, const Cells& cells,
                                       std::uint32_t column) {
    if (parts.size() == 1) return {};
    const ColumnScale& scale = cells.scale(column);
    const bool only_peaks = all_in_peaks(parts, column), halo = has_halo(parts, column, scale);
    const auto stands_out = [&](size_t p) {
        const ColumnFit& fit = parts[p].fits[column];
        if (only_peaks && is_narrow(fit) && shares.are_crisp({p}, members[p])) return true;
        const double breadth = fit.variance / scale.full_variance;
        const bool gains =
            breadth < 0.6 && (counts_in(parts[p], column) || (scale.echo && fit.gain > 0.3f));
        // Other columns must say who belongs, or any window on a skewed column would do. If they
        // leave no doubt, it does not matter that a neighbouring cluster hides the bump.
        const double gain_elsewhere =
            gains ? gain_in(parts[p], without(parts[p].columns, {column})) : 0;
        if (gain_elsewhere > 2.5) return true;
        return (gain_elsewhere > 0.15 || (halo && breadth < 0.05)) &&
               makes_a_bump(fit, members[p], cells, column);
    };
    std::vector<size_t> standing_out;
    for (size_t p = 0; p < parts.size(); ++p) {
        if (stands_out(p)) standing_out.push_back(p);
    }
    return standing_out;
}

}  // namespace usc::subspace
