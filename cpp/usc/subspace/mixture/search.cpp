#include "usc/subspace/mixture/search.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "usc/subspace/mixture/calibration.hpp"
#include "usc/subspace/mixture/cuts.hpp"
#include "usc/subspace/mixture/moves.hpp"
#include "usc/subspace/mixture/peaks.hpp"
#include "usc/support/parallel_items.hpp"

namespace usc::subspace {
namespace {

constexpr size_t max_parts = 200;
constexpr int usual_rounds = 16, steps_per_round = 8;
// Real clusters are lumpy, and finer pieces of them are too small to be tested for valleys.
constexpr double least_share_of_a_half = 0.008;
// Parts squared times cells.
constexpr size_t most_work_to_shake = 4'000'000;

double profit(const Parts& parts, const Shares& shares) {
    double total = shares.gain();
    for (size_t p = 1; p < parts.size(); ++p) total -= part_cost(parts[p]);
    return total;
}

// `explaining(j)` lists the parts whose values are no part of column j's background.
template <class Explaining>
std::vector<Background> fit_backgrounds(const Shares& shares, const Cells& cells, Run& run,
                                        Explaining explaining) {
    std::vector<Background> backgrounds(cells.columns());
    parallel_items(run, cells.columns(), 32 * cells.size(), [&](size_t j) {
        Floats weights(cells.presence(), cells.presence() + cells.stride());
        for (const size_t p : explaining(static_cast<std::uint32_t>(j))) {
            for (size_t i = 0; i < weights.size(); ++i)
                weights[i] -= shares.of(p)[i] * cells.presence()[i];
        }
        backgrounds[j] = fit_background(cells, j, weights.data());
    });
    return backgrounds;
}

class Search {
  public:
    Search(Model& model, Cells& cells, double min_size, Run& run)
        : model_(model), cells_(cells), min_size_(min_size), run_(run) {
        model_.parts.resize(1);
        model_.parts[0].size = static_cast<double>(cells.size());
        renew_backgrounds();
    }

    // Adds parts until a round brings no profit.
    void grow(int max_rounds) {
        Shares shares = settle();
        for (int round = 0; round < max_rounds && parts().size() < max_parts; ++round) {
            const double before = profit(parts(), shares);
            if (!add_parts(shares.winners(cells_))) break;
            shares = settle();
            run_.advance(cells_.size());
            if (profit(parts(), shares) < before + 1e-3 * std::abs(before) + 1) break;
        }
    }

    // Fits each column's background to the values that no part explains.
    void renew_backgrounds() {
        drop_pieces_of_noise();
        const Shares shares(parts(), cells_, run_);
        if (parts().size() > 1) fit(parts()[0], cells_, Members(cells_, shares.of(0)), 3);
        const std::vector<Rows> members = shares.winners(cells_);
        model_.backgrounds = fit_backgrounds(shares, cells_, run_, [&](std::uint32_t j) {
            return parts_standing_out(parts(), shares, members, cells_, j);
        });
        apply_backgrounds(model_.backgrounds, cells_, run_);
    }

    // A histogram of few values blurs the gap between two peaks, and leaves them little to gain.
    void grow_across_gaps() {
        bool any = false;
        for (size_t j = 0; j < cells_.columns(); ++j) {
            if (!has_gap(cells_, j)) continue;
            model_.backgrounds[j] = anywhere(cells_.scale(j), 1);
            any = true;
        }
        if (!any) return;
        apply_backgrounds(model_.backgrounds, cells_, run_);
        grow(3);
    }

    void reread_cells() {
        cells_.read(run_);
        apply_backgrounds(model_.backgrounds, cells_, run_);
        forget_failed_splits();
        settle();
    }

    // Returns whether the columns are correlated within parts, which then settle under that.
    bool couple() {
        model_.coupling =
            fit_coupling(parts(), Shares(parts(), cells_, run_).winners(cells_), cells_);
        cells_.coupling = &model_.coupling;
        if (model_.coupling.columns.empty()) return false;
        forget_failed_splits();
        settle();
        return true;
    }

    // Leaves out each part in turn, and keeps the mixture that the others then settle into if it is
    // better. That escapes local optima, and is affordable on small tables.
    void shake() {
        if (parts().size() * parts().size() * cells_.size() * cells_.columns() > most_work_to_shake)
            return;
        double best = profit(parts(), Shares(parts(), cells_, run_));
        for (size_t p = parts().size() - 1; p > 0; --p) {
            if (p >= parts().size()) continue;
            const Parts before = parts();
            Shares(parts(), cells_, run_).remove_unless_worth(HUGE_VAL, p, parts(), cells_);
            forget_failed_splits();
            grow(1);
            const double after = profit(parts(), Shares(parts(), cells_, run_));
            if (after > best) {
                best = after;
            } else {
                parts() = before;
            }
        }
        forget_failed_splits();
    }

    Parts& parts() { return model_.parts; }

    // Lets the parts compete, and removes those that do not earn their cost.
    Shares settle() {
        for (;;) {
            Shares shares = compete(parts(), cells_, steps_per_round, run_);
            const size_t before = parts().size();
            for (size_t p = before - 1; p > 0; --p) {
                const bool viable = parts()[p].size >= min_size_ && !parts()[p].columns.empty();
                if (!shares.remove_unless_worth(viable ? part_cost(parts()[p]) : HUGE_VAL, p,
                                                parts(), cells_))
                    continue;
                size_when_tried_.erase(size_when_tried_.begin() + static_cast<std::ptrdiff_t>(p));
            }
            if (parts().size() == before) return shares;
        }
    }

  private:
    void forget_failed_splits() { size_when_tried_.assign(parts().size(), 0); }

    // While a background holds a cluster's peak, the noise gains by being cut into pieces that
    // avoid it, and each piece then seems needed as long as the others are there. So the weaker
    // parts must pay together, against backgrounds from which only the stronger ones are taken out.
    void drop_pieces_of_noise() {
        if (parts().size() == 1) return;
        const Shares shares(parts(), cells_, run_);
        size_t tried = parts().size();
        for (const double least_gain : {7.0, 4.0, 2.0}) {
            std::vector<size_t> strong;
            Parts kept{parts()[0]};
            for (size_t p = 1; p < parts().size(); ++p) {
                if (gain_in(parts()[p], parts()[p].columns) < least_gain) {
                    kept[0].size += parts()[p].size;
                } else {
                    strong.push_back(p);
                    kept.push_back(parts()[p]);
                }
            }
            if (kept.size() == parts().size()) break;
            if (std::exchange(tried, kept.size()) == kept.size()) continue;
            std::vector<Background> backgrounds =
                fit_backgrounds(shares, cells_, run_, [&](size_t j) {
                    std::vector<size_t> peaks;
                    std::copy_if(strong.begin(), strong.end(), std::back_inserter(peaks),
                                 [&](size_t p) {
                                     return parts()[p].fits[j].variance <
                                                0.1f * cells_.scale(j).full_variance &&
                                            parts()[p].fits[j].gain > 0;
                                 });
                    return peaks;
                });
            apply_backgrounds(backgrounds, cells_, run_);
            Parts all = parts();
            const double with_weak = profit(all, compete(all, cells_, 2, run_));
            const double without_weak = profit(kept, compete(kept, cells_, 2, run_));
            if (with_weak > without_weak + least_profit_per_member * (kept[0].size - all[0].size))
                continue;
            parts() = std::move(kept);
            model_.backgrounds = std::move(backgrounds);
            forget_failed_splits();
            return;
        }
        if (tried != parts().size()) apply_backgrounds(model_.backgrounds, cells_, run_);
    }

    bool add_parts(const std::vector<Rows>& rows) {
        const std::uint64_t seed = random_.bits();
        std::vector<Parts> found(rows.size());
        if (static_cast<double>(rows[0].size()) >= min_size_)
            found[0] = draw_from_noise(Cells(cells_, rows[0]), min_size_, Random(seed), run_);
        parallel_for(run_, rows.size() - 1, [&](size_t task, size_t) {
            const size_t p = task + 1;
            const auto size = static_cast<double>(rows[p].size());
            if (size < 2 * min_size_ || std::abs(size - size_when_tried_[p]) < 0.1 * size) return;
            Split best = best_split(
                parts()[p], Cells(cells_, rows[p]),
                std::max(min_size_, least_share_of_a_half * static_cast<double>(cells_.size())),
                Random(seed, p), run_);
            if (best.profit > 0) found[p] = std::move(best.halves);
            size_when_tried_[p] = found[p].empty() ? size : 0;
        });
        const size_t before = parts().size();
        for (Profile& part : found[0]) {
            parts()[0].size = std::max(parts()[0].size - part.size, 0.0);
            parts().push_back(std::move(part));
        }
        for (size_t p = 1; p < before; ++p) {
            if (found[p].empty()) continue;
            parts()[p] = std::move(found[p][0]);
            parts().push_back(std::move(found[p][1]));
        }
        size_when_tried_.resize(parts().size());
        return parts().size() > before;
    }

    Model& model_;
    Cells& cells_;
    double min_size_;
    Run& run_;
    Random random_{run_.seed(), 1};
    // A part that would not split is left alone until its rows have changed.
    std::vector<double> size_when_tried_{0};
};

}  // namespace

void search_mixture(Model& model, Cells& cells, double min_size, Run& run) {
    Search search(model, cells, min_size, run);
    // The first backgrounds hold the clusters' own peaks, so little is built on them.
    search.grow(3);
    if (search.parts().size() == 1) return search.grow_across_gaps();
    search.renew_backgrounds();
    search.grow(2);
    if (calibrate(model.scales, search.parts(), cells, run)) search.reread_cells();
    search.renew_backgrounds();
    search.grow(usual_rounds);
    search.renew_backgrounds();
    search.grow(2);

    // Correlations come last: fitted earlier, they would explain away clusters not yet split.
    if (!search.couple()) return;
    search.grow(usual_rounds);
    if (!search.couple()) return;
    search.shake();
    search.couple();
}

}  // namespace usc::subspace
