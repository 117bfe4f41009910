#include "usc/centers/solvers/covering.hpp"

#include <algorithm>

#include "usc/centers/solvers/swap_search.hpp"

namespace usc::centers {
namespace {

using Word = std::uint64_t;

template <class Use>
void for_each_bit(Word bits, size_t word, Use use) {
    for (; bits; bits &= bits - 1) use(64 * word + static_cast<size_t>(__builtin_ctzll(bits)));
}

// The search at one radius.
class Cover {
  public:
    Cover(const CostTable& table, double radius, std::vector<size_t> open, Run& run)
        : words_(divide_up(table.clients(), 64)),
          reach_(table.sites() * words_),
          open_(std::move(open)),
          counts_(table.clients()),
          owners_(table.clients()),
          weights_(table.clients(), 1),
          losses_(open_.size()),
          bare_(words_),
          single_(words_),
          last_moved_(table.sites()) {
        const std::vector<double> radii(64, radius);
        table.for_each(run, [&](size_t site, const double* column) {
            for (size_t w = 0; w < words_; ++w) {
                const size_t count = std::min<size_t>(64, table.clients() - 64 * w);
                const Word bits =
                    site_kernels().less_bits(column + 64 * w, radii.data(), padded(count));
                reach_[site * words_ + w] = bits & ~Word{0} >> (64 - count);
            }
        });
        for (size_t i = 0; i < counts_.size(); ++i) bare_[i / 64] |= Word{1} << i % 64;
        for (size_t slot = 0; slot < open_.size(); ++slot) count(slot, 1);
    }

    const std::vector<size_t>& open() const { return open_; }

    // Whether it found a cover before the budget or the steps ran out.
    bool search(double& budget, size_t most_steps, Random& random, Run& run) {
        std::vector<size_t> bare;
        for (size_t step = 2; step < most_steps && budget > 0; ++step) {
            bare.clear();
            for (size_t w = 0; w < words_; ++w)
                for_each_bit(bare_[w], w, [&](size_t i) { bare.push_back(i), ++weights_[i]; });
            if (bare.empty()) return true;
            if (!cover(bare[random.below(bare.size())], step, budget, random)) return false;
            if (step % 16 == 0) run.checkpoint();
        }
        return false;
    }

  private:
    // Adds (1) or removes (-1) the site in a slot.
    void count(size_t slot, int change) {
        for (size_t w = 0; w < words_; ++w) {
            for_each_bit(reach_[open_[slot] * words_ + w], w, [&](size_t i) {
                const Word bit = Word{1} << i % 64;
                if (counts_[i] == 1) losses_[owners_[i]] -= weights_[i];
                counts_[i] += change;
                owners_[i] ^= slot;
                if (counts_[i] == 1) losses_[owners_[i]] += weights_[i];
                bare_[w] = counts_[i] == 0 ? bare_[w] | bit : bare_[w] & ~bit;
                single_[w] = counts_[i] == 1 ? single_[w] | bit : single_[w] & ~bit;
            });
        }
    }

    // Makes the best swap that covers a client. Returns false if no site does.
    bool cover(size_t client, size_t step, double& budget, Random& random) {
        std::int64_t best = INT64_MAX;
        size_t best_site = 0, best_slot = 0, ties = 0, work = 8 * last_moved_.size() + 3000;
        bool coverable = false;
        for (size_t site = 0; site < last_moved_.size(); ++site) {
            const Word* reach = &reach_[site * words_];
            if (!(reach[client / 64] >> client % 64 & 1)) continue;
            coverable = true;
            if (last_moved_[site] + 1 == step) continue;
            std::int64_t gain = 0;
            trial_ = losses_;
            for (size_t w = 0; w < words_; ++w) {
                for_each_bit(reach[w] & bare_[w], w, [&](size_t i) { gain += weights_[i]; });
                for_each_bit(reach[w] & single_[w], w,
                             [&](size_t i) { trial_[owners_[i]] -= weights_[i], work += 15; });
            }
            work += 40 * words_ + 10 * open_.size();
            for (size_t slot = 0; slot < open_.size(); ++slot) {
                const std::int64_t change = trial_[slot] - gain;
                if (change > best || (last_moved_[open_[slot]] + 1 == step && open_.size() > 1))
                    continue;
                ties = change < best ? 1 : ties + 1;
                best = change;
                if (random.below(ties) == 0) best_site = site, best_slot = slot;
            }
        }
        budget -= static_cast<double>(work);
        if (ties == 0) return coverable;
        last_moved_[best_site] = last_moved_[open_[best_slot]] = step;
        count(best_slot, -1);
        open_[best_slot] = best_site;
        count(best_slot, 1);
        return true;
    }

    size_t words_;
    std::vector<Word> reach_;  // For each site, the clients that it covers.
    std::vector<size_t> open_;
    std::vector<int> counts_;
    std::vector<size_t> owners_;  // The exclusive or of the covering slots: the slot, if just one.
    std::vector<std::int64_t> weights_, losses_, trial_;
    std::vector<Word> bare_, single_;  // The clients covered never, and once.
    std::vector<size_t> last_moved_;
};

}  // namespace

CostTable farthest_likely(const Cloud& cloud, const Matrix& sites, double least) {
    return {cloud.clients(), sites.rows, 3 * cloud.site_work(),
            [&cloud, &sites, least](size_t site, double* out) {
                Column distances(padded(cloud.atoms()));
                cloud.distances(sites.row(site), 0, distances.size(), distances.data());
                for (size_t atom = 0; atom < distances.size(); ++atom)
                    distances[atom] = cloud.weights()[atom] >= least ? distances[atom] : 0.0;
                std::fill_n(out, padded(cloud.clients()), 0.0);
                for (size_t i = 0; i < cloud.clients(); ++i)
                    out[i] = *std::max_element(distances.data() + cloud.first_atom(i),
                                               distances.data() + cloud.first_atom(i + 1));
            }};
}

std::vector<size_t> shrink_radius(const CostTable& table, std::vector<size_t> open, double budget,
                                  Random& random, Run& run) {
    const size_t most_steps = 20 * std::min(table.clients(), table.sites()) + 50;
    for (;;) {
        const SwapSearch current(table, open, run);
        const double radius = *std::max_element(current.costs().begin(), current.costs().end());
        if (radius == 0) return open;
        Cover cover(table, radius, open, run);
        budget -= static_cast<double>(table.sites() * table.column_work());
        if (!cover.search(budget, most_steps, random, run)) return open;
        open = cover.open();
    }
}

}  // namespace usc::centers
