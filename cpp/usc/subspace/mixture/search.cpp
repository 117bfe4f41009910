#include "usc/subspace/mixture/search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "usc/subspace/mixture/births.hpp"
#include "usc/subspace/mixture/completion.hpp"
#include "usc/subspace/mixture/partitions.hpp"
#include "usc/subspace/mixture/redundancy.hpp"
#include "usc/subspace/mixture/tails.hpp"
#include "usc/support/parallel_items.hpp"

namespace usc::subspace {
namespace {

// A sweep over k ends after so many that are no better.
constexpr size_t patience = 2;
// Beyond this k, one start and one failure must do: splits find what they miss.
constexpr size_t few_groups = 6;
// So many moves of a kind are tried singly, though they were not expected to pay.
constexpr size_t doubtful_moves = 2;

// Whether EM has since moved a component too little for another look to show anything new.
bool is_among(const Component& component, const Mixture& earlier) {
    return std::any_of(earlier.begin(), earlier.end(), [&](const Component& other) {
        if (std::abs(other.weight - component.weight) > 0.1 * component.weight) return false;
        double square = 0;
        for (size_t j = 0; j < other.mean.size(); ++j)
            square +=
                std::pow(other.mean[j] - component.mean[j], 2) / diagonal(component.covariance, j);
        return square < 0.02 * static_cast<double>(other.mean.size());
    });
}

std::vector<const Move*> paying(const std::vector<Move>& moves, size_t most) {
    std::vector<const Move*> some;
    for (const Move& move : moves) {
        if (move.gain > 0 && some.size() < most) some.push_back(&move);
    }
    return some;
}

}  // namespace

Search::Search(const Objects& objects, const WeightedRows& rows, Space space, size_t smallest,
               Run& run)
    : objects_(objects),
      weighting_(rows.weighting),
      space_(std::move(space)),
      smallest_(smallest),
      run_(run),
      view_(std::make_shared<View>(objects, space_, rows.rows, rows.weights, run)),
      diagonal_(space_.size() > (sample().noisy_share() > 0.5 && !space_.correlated
                                     ? few_columns
                                     : most_exact_columns)) {}

bool Search::attempt(Mixture start, double margin) {
    if (start.empty()) return false;
    Fitting fitting = fitting_;
    fitting.goal = best_.score;
    const size_t k = start.size();
    Scored other = fit(view_->table, std::move(start), space_, fitting, run_);
    if (!(other.score >
          best_.score + margin + (k > best_.size() ? em_tolerance * best_.total() : 0)) ||
        (wanted_ && other.size() < std::min(*wanted_, best_.size())))
        return false;
    best_ = std::move(other);
    return true;
}

void Search::sweep() {
    Partitions partitions(sample(), all_rows(sample().size()), sample().weights, diagonal_);
    const auto try_k = [&](size_t k) {
        bool better = attempt(partitions.k_means(k, Partitions::standardized, run_));
        if (diagonal_ || sample().columns() == 1 || (!wanted_ && k > (better ? 4 : few_groups)))
            return better;
        better |= attempt(partitions.k_means(k, Partitions::half_sphered, run_));
        return (!better && k <= 4 && attempt(partitions.k_means(k, Partitions::sphered, run_))) ||
               better;
    };
    if (wanted_) {
        try_k(*wanted_);
        return;
    }
    const size_t most =
        std::min(static_cast<size_t>(view_->table.total_weight / fewest_members), sample().size());
    size_t k = 2;
    // Splits and merges find the numbers in between, and beyond.
    for (size_t failures = 0; failures < patience && k <= std::min<size_t>(most, 24); k += k / 2)
        failures = try_k(k) ? 0 : k > few_groups ? patience : failures + 1;
}

std::vector<Move> Search::splits(const Shares& shares, bool all) {
    std::vector<Move> moves(best_.size());
    const Pool pool = best_.pool();
    parallel_for(run_, moves.size(), [&](size_t c, size_t) {
        if (all || (shares.members[c].count >= 2 * fewest_members &&
                    !is_among(best_.mixture[c], unsplit_)))
            moves[c] = best_split(sample(), space_, best_, pool, shares, c, !all, run_);
    });
    for (size_t c = 0; c < moves.size(); ++c) {
        if (!moves[c].removed.empty() && !(moves[c].gain > 0)) unsplit_.push_back(best_.mixture[c]);
    }
    moves.erase(std::remove_if(moves.begin(), moves.end(),
                               [](const Move& move) { return move.added.empty(); }),
                moves.end());
    std::stable_sort(moves.begin(), moves.end(),
                     [](const Move& a, const Move& b) { return a.gain > b.gain; });
    return moves;
}

bool Search::split(const Shares& shares) {
    const std::vector<Move> moves = splits(shares, false);
    const size_t room = (most_components - std::min(best_.size(), most_components)) / 5;
    for (size_t most = paying(moves, room).size(); most > 1; most /= 4) {
        if (attempt(after(best_.mixture, paying(moves, most)))) return true;
    }
    for (size_t rank = 0;
         rank < std::min(moves.size(), doubtful_moves) && best_.size() < most_components; ++rank) {
        if (moves[rank].gain > -best_.cost / static_cast<double>(best_.size()) &&
            attempt(after(best_.mixture, {&moves[rank]})))
            return true;
        unsplit_.push_back(best_.mixture[moves[rank].removed[0]]);
    }
    return false;
}

bool Search::shed(const Shares& shares) {
    const std::vector<Move> moves = merges_and_deaths(best_, shares, best_.size() <= 16);
    for (size_t most = moves.size(); paying(moves, most).size() > 1;
         most = paying(moves, most).size() / 2) {
        if (attempt(after(best_.mixture, paying(moves, most)), 0)) return true;
    }
    for (size_t rank = 0; rank < std::min(moves.size(), doubtful_moves); ++rank) {
        if (attempt(after(best_.mixture, {&moves[rank]}), 0)) return true;
    }
    return false;
}

bool Search::give_birth(const Shares& shares) {
    const auto adopt = [&](Births births) {
        const Move move{{}, std::move(births.components)};
        return !move.added.empty() && attempt(after(best_.mixture, {&move}));
    };
    std::vector<bool> searched;
    for (const Component& component : best_.mixture) {
        searched.push_back(is_among(component, unboxed_));
        if (!searched.back()) unboxed_.push_back(component);
    }
    if (std::find(searched.begin(), searched.end(), false) == searched.end()) return false;
    if (adopt(births_from_boxes(sample(), shares, best_, searched, smallest_, space_, run_))) {
        unboxed_.clear();
        return true;
    }
    return adopt(births_by_contrast(sample(), sample().weights,
                                    Neighbours(sample(), sample().size(), run_), best_, space_,
                                    false, run_));
}

Mixture Search::restarted(const Sample& from, const Shares& shares, bool diagonal) const {
    Mixture mixture;
    for (const Shares::Members& members : shares.members) {
        mixture.push_back(moments_of(from, members.places, members.weights, diagonal));
        mixture.back().weight /= view_->table.total_weight;
    }
    return mixture;
}

double Search::cost_of_warps(const Space& space) const {
    return std::log(view_->table.total_weight) *
           static_cast<double>(
               std::count_if(space.columns.begin(), space.columns.end(),
                             [](const Column& column) { return !column.warp.is_identity(); }));
}

// Two unequal groups look skewed together, so the warp for one population takes much of their gain.
bool Search::split_with_warps() {
    if (best_.size() > 1 || cost_of_warps(space_) == 0) return false;
    const std::vector<Move> moves = splits(shares(), true);
    if (moves.empty()) return false;
    const double goal = best_.score - cost_of_warps(space_) + 1;
    const auto before = std::tuple(space_, view_, best_);
    best_ = fit(view_->table, moves[0].added, space_, fitting_, run_);
    if (change_warps() && best_.score - cost_of_warps(space_) > goal) return true;
    std::tie(space_, view_, best_) = before;
    return false;
}

bool Search::change_warps() {
    if (space_.factors.narrows()) return false;
    const Shares now = shares();
    Space space = space_;
    parallel_items(run_, space.size(), 64 * sample().size(), [&](size_t j) {
        Column& column = space.columns[j];
        if (column.keeps_warp()) return;
        Vector values(sample().size());
        for (size_t i = 0; i < values.size(); ++i)
            values[i] =
                sample().variances(i, j) > 1 ? NAN : column.warp.inverse(sample().points(i, j));
        const std::vector<int> sides = put_limits(objects_, sample().rows, j, column, values);
        column.warp = best_warp(column, values, sides, now.labels, best_.size());
    });
    if (adopt_warps(std::move(space), now)) return true;
    // Components that have grown into their warps may do better with none.
    space = space_;
    for (Column& column : space.columns) {
        if (!column.keeps_warp()) column.warp = {};
    }
    return best_.size() > 1 && adopt_warps(std::move(space), now);
}

bool Search::adopt_warps(Space space, const Shares& now) {
    const double cost = cost_of_warps(space) - cost_of_warps(space_);
    bool changed = false;
    for (size_t j = 0; j < space.size(); ++j) {
        const Warp &before = space_.columns[j].warp, &warp = space.columns[j].warp;
        changed |= before.is_identity() != warp.is_identity() ||
                   std::abs(before.slope(1) - warp.slope(1)) > 1e-6;
    }
    if (!changed) return false;
    auto view = std::make_shared<View>(objects_, space, sample().rows, sample().weights, run_);
    Fitting fitting = fitting_;
    fitting.goal = best_.score + cost;
    Scored other = fit(view->table, restarted(view->sample, now, diagonal_), space, fitting, run_);
    if (!(other.score > fitting.goal + 1) || (wanted_ && other.size() < best_.size())) return false;
    space_ = std::move(space), view_ = std::move(view), best_ = std::move(other);
    return true;
}

bool Search::change_dependence() {
    // With few columns correlations cost little time, and shrinkage takes away those that are not
    // there.
    if (space_.size() <= few_columns || space_.size() > most_exact_columns) return false;
    const auto margin = static_cast<double>(space_.size());
    Mixture start = restarted(sample(), shares(), !diagonal_);
    if (!diagonal_) return diagonal_ = attempt(std::move(start), 0);
    // Diagonal components tile a correlated cloud, so correlations may pay only with fewer.
    Scored without =
        std::exchange(best_, fit(view_->table, std::move(start), space_, fitting_, run_));
    const auto is_better = [&] { return best_.score > without.score + margin; };
    while (!is_better() && best_.sums.entropy > fewest_members && shed(shares())) continue;
    if (best_.size() > 1 && best_.sums.entropy > fewest_members) attempt({whole(false)});
    if (is_better()) {
        // Having fewer components may have been the whole gain.
        diagonal_ =
            best_.size() < without.size() && attempt(restarted(sample(), shares(), true), -margin);
        return true;
    }
    best_ = std::move(without);
    return false;
}

void Search::improve() {
    for (;;) {
        const Shares now = shares();
        if (!shed(now) && !split(now) && !give_birth(now)) return;
    }
}

Component Search::whole(bool diagonal) const {
    Component all = moments_of(sample(), all_rows(sample().size()), sample().weights, diagonal);
    all.weight = 1;
    return all;
}

void Search::find() {
    if (!diagonal_ && !space_.factors.narrows()) {
        for (const size_t j : redundant_columns(sample()))
            space_.columns[j].ridge = redundant_ridge;
    }
    best_ = fit(view_->table, {whole(diagonal_)}, space_, fitting_, run_);
    change_warps();
    sweep();
    change_dependence();
    change_warps();
    improve();
    const bool changed = diagonal_ && change_dependence();
    if (change_warps() || split_with_warps() || changed) improve();
}

void Search::find(size_t k) {
    fitting_.fewest = 0.5;
    for (size_t step = 0; best_.size() != k && step < k + most_components; ++step) {
        const Shares now = shares();
        const size_t before = best_.size();
        std::vector<Move> moves =
            before > k ? merges_and_deaths(best_, now, true) : splits(now, true);
        // A long way is gone in strides.
        moves.resize(std::min(moves.size(), 1 + (before > k ? before - k : k - before) / 4));
        std::vector<const Move*> all;
        for (const Move& move : moves) all.push_back(&move);
        Fitting brief = fitting_;
        brief.most_steps = 4;
        best_ = fit(view_->table, after(best_.mixture, all), space_, brief, run_);
        if (best_.size() <= before && before < k) break;
    }
    wanted_ = k;
    attempt(best_.mixture, 0);
    if (best_.size() < k) best_.score = -HUGE_VAL;
    sweep();
    change_warps();
    for (bool moving = k > 2; moving;) {
        const Shares now = shares();
        const std::vector<Move> cuts = splits(now, true),
                                joins = merges_and_deaths(best_, now, true);
        std::vector<std::vector<const Move*>> swaps;
        for (const Move& join : joins) {
            const auto cut = std::find_if(cuts.begin(), cuts.end(), [&](const Move& move) {
                return std::count(join.removed.begin(), join.removed.end(), move.removed[0]) == 0;
            });
            if (cut != cuts.end() && swaps.size() < 2 * doubtful_moves)
                swaps.push_back({&join, &*cut});
        }
        moving = std::any_of(swaps.begin(), swaps.end(),
                             [&](const auto& swap) { return attempt(after(best_.mixture, swap)); });
    }
}

void Search::widen() {
    const size_t n = objects_.size();
    const Reader reader(objects_, space_, true);
    Vector all(n);
    for (size_t row = 0; row < n; ++row) all[row] = weighting_.of(objects_, row);
    Births births =
        births_by_contrast(reader, all, Neighbours(reader, n, run_), best_, space_, true, run_);

    // The surroundings of the new components count in full, and the sample stands for the rest.
    Rows rows = std::move(births.surroundings);
    std::sort(rows.begin(), rows.end());
    rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
    if (rows.empty()) return;
    Vector weights;
    for (const size_t row : rows) weights.push_back(all[row]);
    const double factor = std::accumulate(all.begin(), all.end(), 0.0) / view_->table.total_weight;
    const auto in_full = static_cast<std::ptrdiff_t>(rows.size());
    for (size_t i = 0; i < sample().size(); ++i) {
        const size_t row = sample().rows[i];
        if (std::binary_search(rows.begin(), rows.begin() + in_full, row)) continue;
        rows.push_back(row);
        weights.push_back(sample().weights[i] * factor);
    }
    view_ = std::make_shared<View>(objects_, space_, std::move(rows), std::move(weights), run_);
    const Move move{{}, std::move(births.components)};
    Fitting brief = fitting_;
    brief.most_steps = 3;
    best_ = fit(view_->table, after(best_.mixture, {&move}), space_, brief, run_);
}

Groups Search::groups() const {
    if (best_.size() == 1 || !sample().is_incomplete())
        return group_components(sample(), best_, shares(), run_);
    const Completion whole = complete(sample(), view_->table, best_, run_);
    const Table table(whole.sample, all_rows(sample().size()), sample().weights, run_);
    // One step, in which no component can be lost.
    Fitting brief;
    brief.most_steps = 1, brief.fewest = 0;
    const Scored placed = fit(table, whole.start, space_, brief, run_);
    return group_components(whole.sample, placed, {whole.sample, table, placed.mixture, run_},
                            run_);
}

void Search::fit_tails() {
    Fitting brief = fitting_;
    brief.most_steps = 12;
    brief.entropy_weight = 0;
    // The groups know the components by their numbers.
    brief.fewest = 0;
    brief.tolerance = em_tolerance / 200;
    for (int round = 0; round < 2; ++round)
        best_ = fit(view_->table, with_best_tails(view_->table, best_.mixture, run_), space_, brief,
                    run_);
}

}  // namespace usc::subspace
