#include "usc/subspace/mixture/valleys.hpp"

#include <algorithm>
#include <cmath>

namespace usc::subspace {
namespace {

// A valley is lower than this share of the peaks beside it.
constexpr double valley_depth = 0.9;
// In nats: a column is sharp where one group is about four times as narrow as the other.
constexpr double sharp_gain = 1.3;

// Where rows lie on the line from a's center (0) to b's (1), judged by their well-measured values.
std::vector<float> positions(const Group& group, const Profile& a, const Profile& b,
                             const Cells& cells) {
    // More rows would not change the picture.
    const size_t count = std::min<size_t>(group.rows.size(), 600);
    Rows rows(count);
    for (size_t i = 0; i < count; ++i) rows[i] = group.rows[i * group.rows.size() / count];
    std::vector<float> along(count), length(count, 1e-20f);
    for (size_t j = 0; j < cells.columns(); ++j) {
        const ColumnFit &from = a.fits[j], &to = b.fits[j];
        const float step = to.center - from.center, variance = (from.variance + to.variance) / 2;
        // A chance difference would only add noise, or a false valley.
        if (!(step * step > 4 * (from.width / from.measured + to.width / to.measured))) continue;
        const float *mean = cells.mean(j), *error = cells.variance(j);
        for (size_t i = 0; i < count; ++i) {
            const float weight = step / (variance + error[rows[i]]);
            along[i] += weight * (mean[rows[i]] - from.center);
            length[i] += weight * step;
        }
    }
    for (size_t i = 0; i < count; ++i) along[i] /= length[i];
    std::sort(along.begin(), along.end());
    return along;
}

struct Projection {
    std::vector<float> positions;
    double weight, middle, spread;

    Projection(const Group& group, const Profile& a, const Profile& b, const Cells& cells)
        : positions(subspace::positions(group, a, b, cells)) {
        const size_t count = positions.size();
        weight = static_cast<double>(group.rows.size()) / static_cast<double>(count);
        middle = positions[count / 2];
        spread = std::max((positions[count - 1 - count / 6] - positions[count / 6]) / 2.0, 1e-3);
    }

    // The rows near a place, under a triangular kernel.
    double count_near(double place, double reach) const {
        double count = 0;
        for (auto at = std::lower_bound(positions.begin(), positions.end(), place - reach);
             at != positions.end() && *at < place + reach; ++at) {
            count += 1 - std::abs(*at - place) / reach;
        }
        return count * weight;
    }
};

}  // namespace

bool rises_from(const Group& peak, const Group& plateau, const Cells& cells) {
    Rows columns;
    double sharpness = 0;
    for (const std::uint32_t j : without(peak.profile.columns, plateau.profile.columns)) {
        const ColumnFit &own = peak.profile.fits[j], &theirs = plateau.profile.fits[j];
        const double beyond =
            std::min<double>(own.gain, 0.5 * std::log(theirs.width / own.width)) - sharp_gain;
        if (beyond <= 0 || theirs.measured < 3) continue;
        sharpness += beyond;
        columns.push_back(j);
    }
    if (sharpness < 1.0) return false;
    double own = 0, rise = 0;
    for (const size_t j : columns) {
        Surroundings around(peak.profile.fits[j]);
        around.count(peak.rows, cells, j);
        own += around.inside();
        around.count(plateau.rows, cells, j);
        rise += around.rise();
    }
    return rise > 0.5 * own;
}

bool valley_between(const Group& a, const Group& b, const Cells& cells, double doubt) {
    const Projection left(a, a.profile, b.profile, cells), right(b, a.profile, b.profile, cells);
    constexpr int steps = 24;
    double density[steps + 1], noise[steps + 1];
    const double fewest = static_cast<double>(std::min(a.rows.size(), b.rows.size()));
    const double smoothing = 2.5 * std::pow(fewest, -0.2);
    for (int step = 0; step <= steps; ++step) {
        const double share = static_cast<double>(step) / steps,
                     place = left.middle + share * (right.middle - left.middle);
        const double reach = smoothing * (left.spread + share * (right.spread - left.spread));
        const double count = left.count_near(place, reach) + right.count_near(place, reach);
        density[step] = count / reach;
        noise[step] = std::sqrt(count + 1) / reach;
    }
    for (int step = 1; step < steps; ++step) {
        const double peak = std::min(*std::max_element(density, density + step),
                                     *std::max_element(density + step + 1, density + steps + 1));
        if (density[step] + doubt * noise[step] < valley_depth * peak) return true;
    }
    return false;
}

}  // namespace usc::subspace
