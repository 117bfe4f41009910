#include "usc/subspace/mixture/moves.hpp"

#include <algorithm>
#include <cmath>

#include "usc/mixture/maximization.hpp"
#include "usc/subspace/mixture/partitions.hpp"

namespace usc::subspace {
namespace {

constexpr size_t few_components = 5;

}  // namespace

Move best_split(const Sample& sample, const Space& space, const Scored& now, const Pool& pool,
                const Shares& shares, size_t c, bool in_many_parts, Run& run) {
    const Shares::Members& members = shares.members[c];
    Rows places;
    Vector weights;
    for (size_t i = 0; i < members.places.size(); ++i) {
        if (members.degrees[i] > 0.05)
            places.push_back(members.places[i]), weights.push_back(members.weights[i]);
    }
    Move move{{c}, {}};
    if (places.size() < 2) return move;
    const Table table(sample, places, weights, run);
    Partitions partitions(sample, std::move(places), std::move(weights),
                          is_diagonal(now.mixture[c].covariance));
    partitions.clip_outliers();
    Fitting fitting;
    // Among a few components a split changes the pool, so the parts are pooled with each other.
    if (now.size() > few_components) fitting.pool = &pool, fitting.total = now.total();
    const double unit = fitting.pool ? table.total_weight / fitting.total : 1;
    Component parent = now.mixture[c];
    parent.weight = unit;
    fitting.most_steps = 3;
    const Scored whole = fit(table, {parent}, space, fitting, run);
    const double before = whole.score;
    fitting.most_steps = 20;
    fitting.fewest = 0.5;
    bool likelier = now.mixture[c].weight * static_cast<double>(now.size()) > 2;
    const auto attempt = [&](Mixture start) {
        if (start.size() < 2) return;
        for (Component& part : start) part.weight *= unit;
        fitting.goal = before + std::max(move.gain, -now.cost / static_cast<double>(now.size()));
        Scored parts = fit(table, std::move(start), space, fitting, run);
        const double gain = parts.score - before;
        likelier |= gain + entropy_share * parts.sums.entropy > 0;
        if (parts.size() > 1 && gain > move.gain && (gain > 0 || parts.size() == 2))
            move.added = std::move(parts.mixture), move.gain = gain;
    };
    attempt(partitions.k_means(2, Partitions::standardized, run));
    if (sample.columns() > 1) {
        attempt(partitions.best_cut());
        if (!is_diagonal(parent.covariance))
            attempt(partitions.k_means(2, Partitions::sphered, run));
    }
    // Where only the entropy refuses two, there may be a row of groups, which no one cut parts.
    const auto is_in_doubt = [&] { return in_many_parts && likelier && move.gain < 0; };
    for (size_t k = 3; k <= 6 && is_in_doubt(); k += k / 2)
        attempt(partitions.k_means(k, Partitions::unscaled, run));
    if (is_in_doubt() && whole.size() == 1) {
        const Component observed = as_observed(whole.mixture[0], whole.sums.components[0]);
        if (const size_t k = partitions.finer_than(observed, run))
            attempt(partitions.k_means(k, Partitions::unscaled, run));
    }
    for (Component& part : move.added) part.weight *= now.mixture[c].weight / unit;
    return move;
}

std::vector<Move> merges_and_deaths(const Scored& now, const Shares& shares, bool all_pairs) {
    const size_t k = now.size();
    if (k < 2) return {};
    const double saving = now.cost / static_cast<double>(k);
    Mixture observed;
    Vector spreads;
    // Less the classification log-likelihood, up to a constant for each object.
    const auto spread = [](const Component& one) {
        return one.weight * (Cholesky(one.covariance).log_determinant() / 2 - std::log(one.weight));
    };
    std::vector<Move> moves;
    for (size_t c = 0; c < k; ++c) {
        observed.push_back(as_observed(now.mixture[c], now.sums.components[c]));
        observed[c].weight = shares.members[c].count + 1e-9;
        spreads.push_back(spread(observed[c]));
        moves.push_back({{c}, {}, saving - shares.losses[c]});
    }
    Matrix entropies(k, k, all_pairs ? 0 : -1);
    for (const Shares::Overlap& overlap : shares.overlaps)
        entropies(overlap.first, overlap.second) = overlap.entropy;
    for (size_t b = 1; b < k; ++b) {
        for (size_t a = 0; a < b; ++a) {
            if (entropies(a, b) < 0) continue;
            const double loss = spread(merged(observed[a], observed[b])) - spreads[a] - spreads[b];
            moves.push_back({{a, b}, {}, saving - loss - (1 - entropy_share) * entropies(a, b)});
        }
    }
    std::stable_sort(moves.begin(), moves.end(),
                     [](const Move& a, const Move& b) { return a.gain > b.gain; });
    moves.resize(std::min(moves.size(), 2 * k));
    for (Move& move : moves) {
        if (move.removed.size() == 2)
            move.added = {merged(now.mixture[move.removed[0]], now.mixture[move.removed[1]])};
    }
    return moves;
}

Mixture after(const Mixture& mixture, const std::vector<const Move*>& moves) {
    std::vector<bool> gone(mixture.size());
    Mixture added, all;
    for (const Move* move : moves) {
        if (std::any_of(move->removed.begin(), move->removed.end(),
                        [&](size_t c) { return gone[c]; }))
            continue;
        for (const size_t c : move->removed) gone[c] = true;
        added.insert(added.end(), move->added.begin(), move->added.end());
    }
    for (size_t c = 0; c < mixture.size(); ++c) {
        if (!gone[c]) all.push_back(mixture[c]);
    }
    all.insert(all.end(), added.begin(), added.end());
    return all;
}

}  // namespace usc::subspace
