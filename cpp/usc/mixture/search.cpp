#include "usc/mixture/search.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "usc/mixture/posterior.hpp"

namespace usc::mixture {
namespace {

// Starts and moves are compared after a rough run, and the one that is kept gets a finer one.
constexpr Stopping rough{40, 3e-4}, fine{200, 1e-5};
// In the search, a smaller responsibility is not worth adding up.
constexpr double negligible = 1e-6;
// How many merges and splits are tried before the search ends, as in Ueda et al.
constexpr size_t moves_tried = 5;
// A sweep over k ends after so many that are no better.
constexpr size_t patience = 2;
// A family is searched further unless it trails the best by this share of that one's gain over a
// single component, and by the cost of two more.
constexpr double hopeless_share = 0.02;
// Every family and number of components gets this many starts, and the best the rest.
constexpr size_t first_starts = 2;

struct Candidate {
    Fit fit;
    Family family;
    /// The objective less half the parameters times log n.
    double score = -HUGE_VAL;

    size_t size() const { return fit.mixture.size(); }
};

struct Split {
    size_t parent = 0;
    Mixture halves;
    double gain = -HUGE_VAL;  ///< In the score, on the parent's objects alone.
};

struct Merge {
    size_t first, second;
    double loss;  ///< Roughly, in log-likelihood.
};

class Search {
  public:
    Search(const Source& source, const Vector& weights, const SearchOptions& options, Run& run)
        : source_(source),
          options_(options),
          run_(run),
          d_(source.columns()),
          points_(expected_values(weights)),
          all_(source, points_, all_rows(weights.size()), weights, run) {}

    Found run() {
        run_.plan(options_.families.size() + 1);
        std::vector<Candidate> leaders =
            options_.components ? first_tries(*options_.components) : sweep();
        run_.advance();
        std::stable_sort(leaders.begin(), leaders.end(),
                         [](const auto& a, const auto& b) { return a.score > b.score; });
        const double alone = best_start(1, leaders[0].family, 0, 1).score;
        Candidate best;
        for (Candidate& leader : leaders) {
            const auto has_hope = [&] {
                return best.size() == 0 ||
                       best.score - leader.score <
                           hopeless_share * (best.score - alone) + cost(leader.family, 2);
            };
            // Each family also starts where the best one so far has ended.
            if (best.size() > 0 && supports(leader.family, best.size()))
                keep_better(leader, fitted(all_, best.fit.mixture, leader.family, rough));
            if (has_hope() && leader.size() > 1 && starts() > first_starts)
                keep_better(leader,
                            best_start(leader.size(), leader.family, first_starts, starts()));
            if (has_hope()) keep_better(best, improved(std::move(leader)));
            run_.advance();
        }
        return {std::move(best.fit.mixture), best.family, std::move(bic_)};
    }

  private:
    // Under one Gaussian, which fills holes and draws in the values with huge errors.
    Matrix expected_values(const Vector& weights) const {
        const Table table(source_, all_rows(weights.size()), weights, run_);
        Mixture one{{1, Vector(d_), Matrix(1, d_, 1.0)}};
        Family{weights.size() <= 2 * d_ || options_.families[0].diagonal}.impose(one);
        one = run_em(one, pass(table), {false, 0, options_.floor}, {10, rough.tolerance}).mixture;
        // Where errors explain all of the scatter, the points would fall on each other.
        add(one[0].covariance, Matrix(1, d_, 1e-2));
        Matrix points(weights.size(), d_);
        denoise(source_, points.rows, one, false, run_,
                [&](size_t object, const Component& posterior) {
                    std::copy_n(posterior.mean.begin(), d_, points.row(object));
                });
        return points;
    }

    Pass pass(const Table& table) const {
        return [this, &table](const Mixture& mixture) {
            return expectation(table, mixture, run_, negligible);
        };
    }

    size_t starts() const { return options_.starts.value_or(all_.objects.size() <= 4000 ? 10 : 4); }

    // Whether there are enough objects to estimate so many covariances; a family that was asked for
    // is fitted regardless.
    bool supports(Family family, size_t k) const {
        const size_t needed = family.diagonal ? 2 * k : family.tied ? k + d_ : k * (d_ + 1);
        return k <= std::min(most_by_bic, all_.objects.size()) &&
               static_cast<double>(needed) <= all_.table.total_weight;
    }

    double cost(Family family, size_t k) const {
        return family.parameters(k, d_) * std::log(std::max(all_.table.total_weight, 2.0)) / 2;
    }

    Candidate fitted(const Subsample& sample, Mixture start, Family family,
                     const Stopping& stopping) const {
        const size_t k = start.size();
        family.impose(start);
        const double prior =
            family.tied && !options_.shrinkage
                ? 0
                : prior_weight(options_.shrinkage, k, d_, sample.table.total_weight);
        Fit fit = run_em(std::move(start), pass(sample.table), {family.tied, prior, options_.floor},
                         stopping);
        const double score = fit.objective - cost(family, k);
        return {std::move(fit), family, score};
    }

    bool keep_better(Candidate& best, Candidate other, double margin = 0) {
        if (other.size() == 0) return false;
        const double bic = 2 * (cost(other.family, other.size()) - other.fit.sums.log_likelihood);
        double& lowest = bic_.try_emplace(other.size(), bic).first->second;
        lowest = std::min(lowest, bic);
        if (best.size() > 0 && !(other.score > best.score + margin)) return false;
        best = std::move(other);
        return true;
    }

    Candidate best_start(size_t k, Family family, size_t first, size_t last) {
        std::vector<Candidate> all(k == 1 ? 1 : last - first);
        const std::uint64_t seed = random_.bits();
        parallel_for(run_, all.size(), [&](size_t i, size_t) {
            all[i] = fitted(
                all_, starting_mixture(all_, k, family.diagonal, first + i, Random(seed, i), run_),
                family, rough);
        });
        Candidate best;
        for (Candidate& one : all) keep_better(best, std::move(one));
        return best;
    }

    std::vector<Candidate> first_tries(size_t k) {
        std::vector<Candidate> all;
        for (const Family family : options_.families)
            all.push_back(best_start(k, family, 0, std::min(first_starts, starts())));
        return all;
    }

    // The best of each family over growing k. Splits and merges find the numbers in between.
    std::vector<Candidate> sweep() {
        std::vector<Candidate> leaders = first_tries(1);
        std::vector<size_t> failures(leaders.size());
        for (size_t k = 2; k <= most_by_bic; k += std::max<size_t>(1, k / 3)) {
            for (size_t f = 0; f < leaders.size(); ++f) {
                const Family family = leaders[f].family;
                if (failures[f] >= patience || !supports(family, k)) continue;
                const double before = leaders[f].score;
                keep_better(leaders[f], best_start(k, family, 0, std::min(first_starts, starts())));
                double highest = before;
                for (const Candidate& leader : leaders) highest = std::max(highest, leader.score);
                // A wrong family goes on gaining from more components, but too slowly to catch up.
                failures[f] = 2 * (leaders[f].score - before) > highest - leaders[f].score
                                  ? 0
                                  : failures[f] + 1;
            }
        }
        return leaders;
    }

    // The best two components for the objects of each one, best first.
    std::vector<Split> splits(const Candidate& now, const Matrix& shares) {
        std::vector<Split> all(now.size());
        const std::uint64_t seed = random_.bits();
        parallel_for(run_, all.size(), [&](size_t c, size_t) {
            Rows rows;
            Vector weights;
            for (size_t i = 0; i < shares.rows; ++i) {
                if (shares(i, c) * all_.weights[i] == 0 || shares(i, c) < 0.01) continue;
                rows.push_back(i);
                weights.push_back(shares(i, c) * all_.weights[i]);
            }
            if (rows.size() < 2) return;
            const Subsample own(source_, points_, std::move(rows), std::move(weights), run_);
            Component parent = now.fit.mixture[c];
            const double weight = std::exchange(parent.weight, 1);
            const double before =
                expectation(own.table, {parent}, run_).log_likelihood - cost(now.family, 1);
            // Halves with a tied covariance cannot fit their own, so only their means pay.
            const double refitted =
                now.family.tied ? fitted(own, {parent}, now.family, rough).score : before;
            for (size_t number = 0; number < 3; ++number) {
                Candidate two = fitted(own,
                                       starting_mixture(own, 2, now.family.diagonal, number,
                                                        Random(seed, 3 * c + number), run_),
                                       now.family, rough);
                if (two.score - refitted > all[c].gain)
                    all[c] = {c, std::move(two.fit.mixture), two.score - refitted};
            }
            for (Component& half : all[c].halves) half.weight *= weight;
        });
        all.erase(std::remove_if(all.begin(), all.end(),
                                 [](const Split& split) { return split.halves.empty(); }),
                  all.end());
        std::stable_sort(all.begin(), all.end(),
                         [](const Split& a, const Split& b) { return a.gain > b.gain; });
        return all;
    }

    // For each component its cheapest partner, cheapest first. The loss is that of the
    // classification likelihood, less the entropy that the two no longer have.
    std::vector<Merge> merges(const Candidate& now, const Matrix& shares) const {
        const size_t k = now.size();
        Matrix entropy(k, k);
        Rows present;
        for (size_t i = 0; i < shares.rows; ++i) {
            present.clear();
            for (size_t c = 0; c < k; ++c) {
                if (shares(i, c) < 0.01) continue;
                // 4 ln 2 p q is close to the entropy of two outcomes.
                for (const size_t other : present)
                    entropy(c, other) += 2.77 * all_.weights[i] * shares(i, c) * shares(i, other) /
                                         (shares(i, c) + shares(i, other));
                present.push_back(c);
            }
        }
        Mixture observed = now.fit.mixture;
        Vector spreads;
        const auto spread = [](const Component& one) {
            return one.weight *
                   (Cholesky(one.covariance).log_determinant() / 2 - std::log(one.weight));
        };
        for (size_t c = 0; c < k; ++c) {
            const ComponentSums& sums = now.fit.sums.components[c];
            observed[c] = as_observed(std::move(observed[c]), sums);
            observed[c].weight = sums.count + 1e-9;
            spreads.push_back(spread(observed[c]));
        }
        std::vector<Merge> all;
        for (size_t a = 1; a < k; ++a) {
            run_.checkpoint();
            for (size_t b = 0; b < a; ++b)
                all.push_back({b, a,
                               spread(merged(observed[a], observed[b])) - spreads[a] - spreads[b] +
                                   entropy(a, b)});
        }
        std::stable_sort(all.begin(), all.end(),
                         [](const Merge& a, const Merge& b) { return a.loss < b.loss; });
        all.resize(std::min(all.size(), moves_tried));
        return all;
    }

    static Mixture moved(Mixture mixture, const Merge* merge, const Split* splits,
                         size_t split_count) {
        for (const Split* split = splits; split < splits + split_count; ++split) {
            mixture[split->parent] = split->halves[0];
            mixture.push_back(split->halves[1]);
        }
        if (!merge) return mixture;
        mixture[merge->first].weight += 1e-300;
        mixture[merge->first] = merged(mixture[merge->first], mixture[merge->second]);
        mixture.erase(mixture.begin() + static_cast<std::ptrdiff_t>(merge->second));
        return mixture;
    }

    // The mixtures to try next, the most promising first.
    std::vector<Mixture> neighbours(const Candidate& now) {
        const Mixture& mixture = now.fit.mixture;
        const Matrix shares = memberships(source_, points_.rows, mixture, run_);
        const std::vector<Split> cuts = splits(now, shares);
        const std::vector<Merge> joins = merges(now, shares);
        std::vector<Mixture> all;
        if (!options_.components) {
            size_t paying = 0;
            while (paying < cuts.size() && cuts[paying].gain > 0 &&
                   supports(now.family, now.size() + paying + 1))
                ++paying;
            if (paying > 1) all.push_back(moved(mixture, nullptr, cuts.data(), paying));
            for (size_t rank = 0; rank < 2; ++rank) {
                if (rank < joins.size()) all.push_back(moved(mixture, &joins[rank], nullptr, 0));
                if (rank < cuts.size() && supports(now.family, now.size() + 1))
                    all.push_back(moved(mixture, nullptr, &cuts[rank], 1));
            }
        }
        std::vector<std::tuple<double, const Merge*, const Split*>> swaps;
        for (const Merge& join : joins) {
            for (const Split& cut : cuts) {
                if (cut.parent != join.first && cut.parent != join.second)
                    swaps.emplace_back(join.loss - cut.gain, &join, &cut);
            }
        }
        std::stable_sort(swaps.begin(), swaps.end(), [](const auto& a, const auto& b) {
            return std::get<0>(a) < std::get<0>(b);
        });
        for (size_t rank = 0; rank < std::min(swaps.size(), moves_tried); ++rank)
            all.push_back(moved(mixture, std::get<1>(swaps[rank]), std::get<2>(swaps[rank]), 1));
        return all;
    }

    Candidate improved(Candidate best) {
        // A smaller gain is only that of running EM for longer.
        const double margin = 0.1 + 10 * fine.tolerance * all_.table.total_weight;
        for (bool moving = true; moving;) {
            keep_better(best, fitted(all_, best.fit.mixture, best.family, fine));
            moving = false;
            if (options_.components && best.size() < 3) break;
            std::vector<Mixture> next = neighbours(best);
            // Two at a time on any number of threads, so that the same move is taken.
            for (size_t first = 0; first < next.size() && !moving; first += 2) {
                std::vector<Candidate> tried(std::min<size_t>(2, next.size() - first));
                parallel_for(run_, tried.size(), [&](size_t i, size_t) {
                    tried[i] = fitted(all_, std::move(next[first + i]), best.family, rough);
                });
                for (Candidate& one : tried) moving |= keep_better(best, std::move(one), margin);
            }
        }
        return best;
    }

    const Source& source_;
    const SearchOptions& options_;
    Run& run_;
    const size_t d_;
    Random random_{run_.seed()};
    const Matrix points_;
    const Subsample all_;
    std::map<size_t, double> bic_;
};

}  // namespace

double Family::parameters(size_t k, size_t d) const {
    return static_cast<double>(k - 1 + k * d + (tied ? 1 : k) * (diagonal ? d : triangle(d)));
}

void Family::impose(Mixture& mixture) const {
    Matrix pooled;
    double total = 0;
    for (const Component& component : mixture) total += component.weight;
    for (Component& component : mixture) {
        component.weight /= total;
        component.covariance = diagonal ? as_diagonal(component.covariance)
                                        : as_square(std::move(component.covariance));
        if (tied) add(pooled, component.covariance, component.weight);
    }
    for (size_t c = 0; tied && c < mixture.size(); ++c) mixture[c].covariance = pooled;
}

double prior_weight(std::optional<double> shrinkage, size_t k, size_t d, double total) {
    if (shrinkage) return *shrinkage / (1 - *shrinkage) * total / static_cast<double>(k);
    return k == 1 ? 0 : std::max(1.0, 2 * static_cast<double>(d + 1) / static_cast<double>(k));
}

Found search(const Source& source, const Vector& weights, const SearchOptions& options, Run& run) {
    return Search(source, weights, options, run).run();
}

}  // namespace usc::mixture
