#include "usc/subspace/mixture/moves.hpp"

#include <algorithm>

#include "usc/subspace/mixture/boxes.hpp"
#include "usc/subspace/mixture/cuts.hpp"

namespace usc::subspace {
namespace {

constexpr size_t medoids_in_noise = 256, medoids_in_part = 16;
constexpr int steps_per_trial = 12;
// Boxes come best first, so after this many have failed the rest are chance too.
constexpr int most_failures = 6;

Profile part_from(const Cells& cells, const Rows& rows) {
    Profile part;
    fit_part(part, cells, Members(cells, rows), 3);
    return part;
}

// Parts that may replace others, and the nats that they gain beyond their cost.
struct Trial {
    Parts parts;
    double profit = 0;
    Rows newest_rows;
};

Trial try_parts(Parts parts, const Cells& cells, double min_size, Run& run) {
    const Shares shares = compete(parts, cells, steps_per_trial, run);
    std::vector<Rows> winners = shares.winners(cells);
    double profit = shares.gain();
    for (size_t p = 1; p < parts.size(); ++p) {
        const bool viable = parts[p].size >= min_size && !winners[p].empty();
        profit -= viable ? part_cost(parts[p]) : HUGE_VAL;
    }
    return {std::move(parts), profit, std::move(winners.back())};
}

Trial try_halves(const Rows& side, const Cells& cells, double min_size, Run& run) {
    if (side.size() < 3 || side.size() + 3 > cells.size()) return {{}, -HUGE_VAL, {}};
    return try_parts(
        {Profile{}, part_from(cells, without(all_rows(cells), side)), part_from(cells, side)},
        cells, min_size, run);
}

}  // namespace

Parts draw_from_noise(const Cells& cells, double min_size, Random random, Run& run) {
    std::vector<Rows> proposals = propose_boxes(cells, medoids_in_noise, random, run);
    const size_t boxes = proposals.size();
    const std::vector<Rows> cuts = propose_cuts(cells, random);
    for (const Rows& side : cuts) {
        proposals.push_back(without(all_rows(cells), side));
        proposals.push_back(side);
    }
    proposals.push_back(propose_outskirts(cells));
    Parts found;
    std::vector<bool> taken(cells.size()), tried(cells.size());
    int failures = 0;
    for (size_t number = 0; number < proposals.size(); ++number) {
        const Rows& rows = proposals[number];
        const auto share_in = [&](const std::vector<bool>& set) {
            return static_cast<double>(std::count_if(rows.begin(), rows.end(),
                                                     [&](size_t row) { return set[row]; })) /
                   static_cast<double>(rows.size());
        };
        if (rows.size() < 3 || share_in(taken) > 0.4) continue;
        if (number < boxes && (failures >= most_failures || share_in(tried) > 0.6)) continue;
        Parts parts{Profile{}, part_from(cells, rows)};
        parts[0].size = static_cast<double>(cells.size() - rows.size());
        Trial trial = try_parts(std::move(parts), cells, min_size, run);
        if (trial.profit > least_profit_per_member * trial.parts[1].size) {
            for (const size_t row : trial.newest_rows) taken[row] = true;
            found.push_back(std::move(trial.parts[1]));
        } else {
            ++failures;
            for (const size_t row : rows) tried[row] = true;
        }
    }
    if (!found.empty()) return found;

    // Two peaks that fill a column gain only together: either alone leaves the other to the noise.
    Trial both = try_halves(cuts.back(), cells, min_size, run);
    if (both.profit > least_profit_per_member * static_cast<double>(cells.size()) / 2)
        found = {both.parts[1], both.parts[2]};
    return found;
}

Split best_split(const Profile& part, const Cells& cells, double min_size, Random random,
                 Run& run) {
    std::vector<Rows> proposals = propose_boxes(cells, medoids_in_part, random, run);
    proposals.resize(std::min<size_t>(proposals.size(), 1));
    for (Rows& side : propose_cuts(cells, random)) proposals.push_back(std::move(side));
    Parts whole{Profile{}, part};
    const double unsplit = compete(whole, cells, 2, run).gain() - part_cost(part);
    Split best;
    for (const Rows& rows : proposals) {
        const Trial trial = try_halves(rows, cells, min_size, run);
        if (trial.profit - unsplit > best.profit)
            best = {{trial.parts[1], trial.parts[2]}, trial.profit - unsplit};
    }
    return best;
}

}  // namespace usc::subspace
