#include "usc/subspace/mixture/shares.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "usc/mixture/likelihood.hpp"

namespace usc::subspace {

Shares::Shares(const Sample& sample, const Table& table, const Mixture& mixture, Run& run)
    : members(mixture.size()), labels(sample.size()), losses(mixture.size()) {
    constexpr double smallest = 0.005;
    struct Entry {
        size_t place, component;
        double degree;
    };
    std::vector<std::vector<Entry>> by_block(table.blocks.size());
    for_each_block(table, mixture, run, [&](const Block& block, const Responsibilities& found) {
        std::vector<Entry>& entries = by_block[static_cast<size_t>(&block - table.blocks.data())];
        for (size_t i = 0; i < block.places.size(); ++i) {
            double highest = 0;
            for (size_t c = 0; c < mixture.size(); ++c) {
                const double degree = found.of_object(block, i, c);
                if (degree > smallest) entries.push_back({block.places[i], c, degree});
                if (degree > highest)
                    highest = degree, labels[block.places[i]] = static_cast<std::int64_t>(c);
            }
        }
    });
    std::map<std::pair<size_t, size_t>, Overlap> pairs;
    for (const std::vector<Entry>& entries : by_block) {
        for (size_t e = 0; e < entries.size(); ++e) {
            const auto [place, c, r] = entries[e];
            const double weight = sample.weights[place];
            members[c].places.push_back(place);
            members[c].degrees.push_back(r);
            members[c].weights.push_back(weight * r);
            members[c].count += weight * r;
            losses[c] -= weight * (std::log(std::max(1 - r, 1e-12)) + r);
            for (size_t f = e; f-- > 0 && entries[f].place == place;) {
                const size_t other = entries[f].component;
                const double s = entries[f].degree;
                Overlap& overlap =
                    pairs.try_emplace({other, c}, Overlap{other, c, 0, 0}).first->second;
                overlap.common += weight * r * s;
                overlap.entropy += weight * (r * std::log1p(s / r) + s * std::log1p(r / s));
            }
        }
    }
    for (const auto& [pair, overlap] : pairs) overlaps.push_back(overlap);
}

}  // namespace usc::subspace
