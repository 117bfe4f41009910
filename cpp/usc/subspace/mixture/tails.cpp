#include "usc/subspace/mixture/tails.hpp"

#include <algorithm>
#include <cmath>

#include "usc/mixture/likelihood.hpp"

namespace usc::subspace {
namespace {

// The last is as good as Gaussian, and still lets no wild value expel a member.
constexpr double freedoms[] = {4, 10, 30, 200};
// More distances would not change the choice.
constexpr size_t most_distances = 1000;

struct Distance {
    double square, columns, weight, share;
};

// The likelihood ratio of other tails and another scale to the present ones.
class Change {
  public:
    Change(double from, double freedom, double scale)
        : from_(from), freedom_(freedom), scale_(scale) {}

    double ratio(const Distance& one) {
        if (one.columns != columns_) {
            const auto count = static_cast<size_t>(columns_ = one.columns);
            constant_ = log_normalisation(freedom_, count) - log_normalisation(from_, count) -
                        columns_ / 2 * std::log(scale_);
        }
        const double change = (from_ + columns_) * std::log1p(one.square / from_) -
                              (freedom_ + columns_) * std::log1p(one.square / scale_ / freedom_);
        return std::exp(std::clamp(constant_ + change / 2, -300.0, 300.0));
    }

  private:
    double from_, freedom_, scale_, columns_ = -1, constant_ = 0;
};

}  // namespace

Mixture with_best_tails(const Table& table, Mixture mixture, Run& run) {
    std::vector<std::vector<std::vector<Distance>>> by_block(table.blocks.size());
    for_each_block(table, mixture, run, [&](const Block& block, const Responsibilities& found) {
        auto& own = by_block[static_cast<size_t>(&block - table.blocks.data())];
        own.resize(mixture.size());
        for (size_t c = 0; c < mixture.size(); ++c) {
            const double freedom = mixture[c].freedom;
            for (size_t i = 0; i < block.places.size(); ++i) {
                for (size_t row = block.offsets[i]; row < block.offsets[i + 1]; ++row) {
                    const double share = found.of(c)[row] * found.row_shares()[row],
                                 columns = block.measured[row];
                    if (share > 0.01)
                        own[c].push_back(
                            {std::max((freedom + columns) / found.robust(c)[row] - freedom, 0.0),
                             columns, block.weights[i], std::min(share, 1.0)});
                }
            }
        }
    });
    parallel_for(run, mixture.size(), [&](size_t c, size_t) {
        std::vector<Distance> all, some;
        for (const auto& own : by_block) all.insert(all.end(), own[c].begin(), own[c].end());
        for (size_t i = 0; i < all.size(); i += 1 + all.size() / most_distances)
            some.push_back(all[i]);
        const double from = mixture[c].freedom;
        double highest = -HUGE_VAL, best_scale = 1;
        for (const double freedom : freedoms) {
            // The responsibilities change too, or the field would pass for the tails that let it
            // in.
            double scale = 1, likelihood = 0, next = 1;
            for (int step = 0; step < 4; ++step) {
                Change change(from, freedom, scale = next);
                double squares = 1e-9, columns = 1e-9;
                likelihood = 0;
                for (const Distance& one : some) {
                    const double own = one.share * change.ratio(one),
                                 all_others = 1 - one.share + 1e-300;
                    const double weight = one.weight * own / (own + all_others) *
                                          (freedom + one.columns) / (freedom + one.square / scale);
                    squares += weight * one.square, columns += weight * one.columns;
                    likelihood += one.weight * std::log(own + all_others);
                }
                next = std::clamp(squares / columns, 0.5, 2.0);
            }
            if (likelihood > highest)
                highest = likelihood, best_scale = scale, mixture[c].freedom = freedom;
        }
        mixture[c].covariance = scaled(std::move(mixture[c].covariance), best_scale);
    });
    return mixture;
}

}  // namespace usc::subspace
