#include "usc/subspace/mixture/background.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "usc/support/parallel_items.hpp"

namespace usc::subspace {
namespace {

// A histogram with equal counts follows skew, heavy tails and ties alike.
struct Bin {
    double low, high;
    double span;  // Its width if tied values were spread over their cell of the lattice.
    double mass;
    bool in_tail;

    float middle() const { return static_cast<float>((low + high) / 2); }
};

// The outermost bins are halved again and again, since the density changes fastest there.
std::vector<double> bin_shares(double count) {
    const int bins = std::clamp(static_cast<int>(std::sqrt(count) / 1.6), 3, 20);
    std::vector<double> shares;
    for (int bin = 0; bin <= bins; ++bin) shares.push_back(static_cast<double>(bin) / bins);
    for (double tail = 1.0 / bins / 3; tail * count >= 1.5 && tail > 1e-3; tail /= 3) {
        shares.insert(shares.begin() + 1, tail);
        shares.insert(shares.end() - 1, 1 - tail);
    }
    return shares;
}

std::vector<Bin> histogram(const std::vector<Sighting>& sightings, double count, double lattice) {
    const std::vector<double> shares = bin_shares(count);
    const double full_share = shares[shares.size() / 2] - shares[shares.size() / 2 - 1];
    std::vector<Bin> bins;
    // The tie that holds the edge, and the weight before it.
    size_t next = 0;
    double before = 0, tied = 0, value = sightings.front().value;
    double low = value, spread_low = value - lattice / 2;
    for (size_t edge = 1; edge < shares.size(); ++edge) {
        const bool last = edge + 1 == shares.size();
        while (next < sightings.size() && (last || before + tied < shares[edge] * count)) {
            before += std::exchange(tied, 0);
            value = sightings[next].value;
            while (next < sightings.size() && sightings[next].value == value)
                tied += sightings[next++].weight;
        }
        const double spread_high =
            value + lattice * (std::min((shares[edge] * count - before) / tied, 1.0) - 0.5);
        const double mass = shares[edge] - shares[edge - 1];
        bins.push_back(
            {low, value, std::max(spread_high - spread_low, 0.0), mass, mass < 0.5 * full_share});
        low = value;
        spread_low = spread_high;
    }
    return bins;
}

float unusual_variance(float variance, const ColumnScale& scale) {
    return std::max(variance - 4 * scale.common_variance, 0.0f);
}

// Values with wide errors that share a mean are no peak, so each is moved about within its error.
std::vector<Sighting> scattered_sightings(simd::CellColumn column, const ColumnScale& scale) {
    Floats places(column.mean, column.mean + column.modes * column.rows);
    for (std::uint32_t cell = 0; cell < places.size(); ++cell) {
        // Multiples of the golden ratio fill the interval evenly.
        const auto offset =
            static_cast<float>(static_cast<std::int32_t>(cell * 0x9e3779b9)) * 0x1p-31f;
        places[cell] += offset * std::sqrt(unusual_variance(column.variance[cell], scale));
    }
    column.mean = places.data();
    return sorted_sightings(column);
}

// A value whose error spans the column says little about where values lie. Errors that grow with
// the value are not of that kind, and ignoring those values would thin the tails.
float trust(float mean, float variance, const ColumnScale& scale) {
    const float doubt = unusual_variance(variance, scale) / std::max(1.0f, mean * mean / 6);
    return 1 / (1 + doubt * doubt);
}

// A gap between two peaks is what clusters are there to explain, so the background must not.
void fill_valleys(std::vector<Bin>& bins, const ColumnScale& scale) {
    const auto width = [&](const Bin& bin) {
        return std::sqrt(bin.span * bin.span + 12 * scale.least_variance(bin.middle()));
    };
    const auto peak = [&](size_t first, size_t last) {
        double highest = 0;
        for (size_t b = first; b < last; ++b) {
            if (!bins[b].in_tail) highest = std::max(highest, bins[b].mass / width(bins[b]));
        }
        return highest;
    };
    std::vector<double> levels;
    for (size_t b = 0; b < bins.size(); ++b)
        levels.push_back(std::min(peak(0, b), peak(b + 1, bins.size())));
    // Shallower valleys are chance.
    const double depth = 0.75;
    for (size_t b = 0; b < bins.size(); ++b)
        bins[b].mass = std::max(bins[b].mass, depth * levels[b] * width(bins[b]));
}

}  // namespace

Background anywhere(const ColumnScale& scale, double weight) {
    constexpr int pieces = 4;
    const float width = std::sqrt(12 * scale.full_variance) / pieces;
    Background background;
    for (int piece = 0; piece < pieces; ++piece) {
        background.push_back(
            {scale.full_center + width * (static_cast<float>(piece) - (pieces - 1) / 2.0f),
             0.25f * width * width + scale.resolution, static_cast<float>(weight / pieces)});
    }
    return background;
}

Background fit_background(const Cells& cells, size_t column, const float* weights) {
    const ColumnScale& scale = cells.scale(column);
    std::vector<Sighting> sightings = scattered_sightings(cells.column(column), scale);
    double count = 0, explained = 0;
    for (Sighting& sighting : sightings) {
        const float weight = sighting.weight *
                             trust(cells.mean(column)[sighting.row], sighting.variance, scale),
                    rest = std::max(weights[sighting.row], 0.0f);
        explained += weight * (cells.presence()[sighting.row] - rest);
        count += sighting.weight = weight * rest;
    }
    // Values that are left over may be few, or all in one place. The explained ones stand in for
    // those that could have been anywhere.
    if (count < 8) return anywhere(scale, 1);
    const double fitted_share = count / (count + 0.05 * explained + std::min(explained, 100.0));
    sightings.erase(std::remove_if(sightings.begin(), sightings.end(),
                                   [](const Sighting& s) { return s.weight < 0.01f; }),
                    sightings.end());
    if (sightings.empty()) return anywhere(scale, 1);

    std::vector<Bin> bins = histogram(sightings, count, 2 * std::sqrt(scale.resolution));
    fill_valleys(bins, scale);
    double total = 0;
    for (const Bin& bin : bins) total += bin.mass;
    Background background;
    for (const Bin& bin : bins) {
        const double spread = 0.45 * (bin.high - bin.low);
        background.push_back(
            {bin.middle(),
             std::max(static_cast<float>(spread * spread), scale.least_variance(bin.middle())),
             static_cast<float>(fitted_share * bin.mass / total)});
    }
    if (fitted_share < 1) {
        for (const simd::Bump& bump : anywhere(scale, 1 - fitted_share)) background.push_back(bump);
    }
    return background;
}

void apply_backgrounds(const std::vector<Background>& backgrounds, Cells& cells, Run& run) {
    parallel_items(run, cells.columns(), 16 * cells.size(), [&](size_t j) {
        const ColumnScale& scale = cells.scale(j);
        float* inverse = cells.inverse_background(j);
        // The histogram is of values as observed, so it holds the errors that they all
        // share.
        kernels().inverse_density(cells.column(j), backgrounds[j].data(), backgrounds[j].size(),
                                  scale.common_variance * scale.discount, inverse);
        if (scale.vague_odds == 1) return;
        const float *variance = cells.variance(j), per_vague = 1 / scale.vague_variance();
        for (size_t i = 0; i < cells.size(); ++i) {
            const float vagueness = std::min(variance[i] * per_vague, 1e3f);
            const float odds =
                scale.vague_odds + (1 - scale.vague_odds) / (1 + vagueness * vagueness);
            inverse[i] *= variance[i] == simd::missing_variance ? 1 : odds;
        }
    });
}

}  // namespace usc::subspace
