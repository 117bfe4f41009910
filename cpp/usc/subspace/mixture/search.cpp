#include "usc/subspace/mixture/search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "usc/subspace/mixture/calibration.hpp"
#include "usc/subspace/mixture/moves.hpp"
#include "usc/support/parallel.hpp"

namespace usc::mixture {
namespace {

constexpr size_t max_parts = 200;
constexpr int max_rounds = 16;

// The parts whose values in a column are no part of its background.
std::vector<size_t> parts_standing_out(const Parts& parts, size_t j, const ColumnScale& scale) {
    std::vector<size_t> standing_out;
    if (parts.size() == 1) return standing_out;
    // A cluster of most objects is the peak of the first background and gains little over it. What
    // shows it is a part that gains by spreading over the whole range.
    const auto spread_out = [&](const Profile& part) {
        return part.fits[j].variance > 0.4 * scale.full_variance;
    };
    const bool has_halo = std::any_of(parts.begin() + 1, parts.end(), [&](const Profile& part) {
        return spread_out(part) && part.fits[j].gain > 0.7;
    });
    for (size_t p = 0; p < parts.size(); ++p) {
        const ColumnFit& fit = parts[p].fits[j];
        // Other columns must say who belongs. A part defined by this one alone would dig a hole in
        // the background, and then gain by filling it.
        const bool counted =
            std::binary_search(parts[p].columns.begin(), parts[p].columns.end(), j);
        const bool gains =
            (counted || scale.echo) && fit.gain > 0.3 &&
            gain_in(parts[p], without(parts[p].columns, {static_cast<std::uint32_t>(j)})) > 0.15;
        if (!spread_out(parts[p]) &&
            (gains || (has_halo && fit.variance < 0.05f * scale.full_variance)))
            standing_out.push_back(p);
    }
    return standing_out;
}

class Search {
  public:
    Search(Cells& cells, double min_size, Run& run)
        : cells_(cells), min_size_(min_size), run_(run) {
        mixture_.parts.resize(1);
        mixture_.parts[0].size = static_cast<double>(cells.size());
        refit_backgrounds();
    }

    Mixture result() && { return std::move(mixture_); }

    // Adds parts until a round brings no profit.
    void grow() {
        Shares shares = settle();
        for (int round = 0; round < max_rounds && parts().size() < max_parts; ++round) {
            const double before = profit(shares);
            if (!add_parts(shares.winners(cells_))) break;
            shares = settle();
            run_.advance(cells_.size());
            if (profit(shares) < before + 1e-3 * std::abs(before) + 1) break;
        }
    }

    // Each column's background is fitted to the values that no part explains. The explained ones
    // keep a little weight, or a column that clusters explain in full would have no background.
    void refit_backgrounds() {
        const Shares shares(parts(), cells_, run_);
        if (parts().size() > 1) fit(parts()[0], cells_, Members(cells_, shares.of(0)), 3);
        mixture_.backgrounds.resize(cells_.columns());
        parallel_blocks(
            run_, cells_.columns(), block_size(32 * cells_.size()),
            [&](size_t first, size_t last, size_t) {
                for (size_t j = first; j < last; ++j) {
                    Floats weights(cells_.presence(), cells_.presence() + cells_.stride());
                    const auto removed = static_cast<float>(1 - 0.05);
                    for (const size_t p : parts_standing_out(parts(), j, cells_.scale(j))) {
                        for (size_t i = 0; i < weights.size(); ++i)
                            weights[i] -= removed * shares.of(p)[i] * cells_.presence()[i];
                    }
                    mixture_.backgrounds[j] = fit_background(cells_, j, weights.data());
                }
            });
        apply_backgrounds(mixture_.backgrounds, cells_, run_);
    }

    void reread_cells() {
        cells_.read(run_);
        apply_backgrounds(mixture_.backgrounds, cells_, run_);
        std::fill(size_when_tried_.begin(), size_when_tried_.end(), 0);
        settle();
    }

    Parts& parts() { return mixture_.parts; }

    // Lets the parts compete, and removes those that do not earn their cost.
    Shares settle() {
        for (;;) {
            Shares shares = compete(parts(), cells_, 8, run_);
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
    double profit(const Shares& shares) {
        double profit = shares.gain();
        for (size_t p = 1; p < parts().size(); ++p) profit -= part_cost(parts()[p]);
        return profit;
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
            Split best = best_split(parts()[p], Cells(cells_, rows[p]),
                                    std::max(min_size_, 0.006 * static_cast<double>(cells_.size())),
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

    Cells& cells_;
    double min_size_;
    Run& run_;
    Random random_{run_.seed(), 1};
    Mixture mixture_;
    // A part that would not split is left alone until its rows have changed.
    std::vector<double> size_when_tried_{0};
};

}  // namespace

Mixture search_mixture(Cells& cells, std::vector<ColumnScale>& scales, double min_size, Run& run) {
    Search search(cells, min_size, run);
    search.grow();
    if (search.parts().size() > 1) {
        if (calibrate(scales, search.parts(), cells, run)) search.reread_cells();
        search.refit_backgrounds();
        search.grow();
        search.refit_backgrounds();
        search.settle();
    }
    return std::move(search).result();
}

}  // namespace usc::mixture
