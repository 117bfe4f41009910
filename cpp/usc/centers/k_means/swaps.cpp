#include "usc/centers/k_means/swaps.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "usc/centers/k_means/seeding.hpp"
#include "usc/centers/k_means/unlocking.hpp"
#include "usc/support/parallel.hpp"

namespace usc::lloyd {
namespace {

constexpr size_t shortlist_length = 4;
constexpr size_t most_failures = 6;
constexpr size_t passes_for_options = 6;  // What finding the splits and merges roughly costs.
// Among equal square cells a split saves an eighth of what a merge costs. Far below that the
// clusters stand apart, and no neighbour can make up for a merge.
constexpr double least_trial_return = 0.06;

struct Split {
    Matrix halves;
    double saving = 0;
    size_t failures = 0;
};

struct Merge {
    size_t partner = 0;
    double cost = std::numeric_limits<double>::infinity();
    size_t failures = 0;
};

// For each cluster, a good way to split it and the cheapest way to merge it.
struct Options {
    std::vector<Split> splits;
    std::vector<Merge> merges;
};

// Two-means from two starts. One peels off the costliest point, which finds outliers. The other
// cuts through the center, as in many dimensions a lone point attracts no other.
Split split_cluster(const Points& cluster, const double* center, const std::vector<double>& costs,
                    double cost_at_mean, Random& random, Run& run) {
    const size_t d = cluster.dimensions();
    const auto step = [&](const Matrix& halves) {
        const CenterSums sums = sum_up(cluster, halves, run);
        return Split{move_to_means(halves, sums),
                     cost_at_mean - sums.cost() + saving_of_move(sums)};
    };
    const auto start_towards = [&](size_t member, double fraction) {
        Matrix halves(2, d);
        for (size_t half = 0; half < 2; ++half) std::copy_n(center, d, halves.row(half));
        cluster.read(member, halves.row(1));
        for (size_t j = 0; j < d; ++j) halves(1, j) += (1 - fraction) * (center[j] - halves(1, j));
        return step(halves);
    };
    const auto costliest = std::max_element(costs.begin(), costs.end()) - costs.begin();
    const Split peeled = start_towards(static_cast<size_t>(costliest), 1);
    const Split cut = start_towards(draw_index(costs.data(), costs.size(), random), 0.1);
    return step(step((peeled.saving > cut.saving ? peeled : cut).halves).halves);
}

std::vector<Split> find_splits(const Points& points, const Matrix& centers, Random& random,
                               Run& run) {
    const size_t n = points.size(), k = centers.rows, d = centers.columns;
    std::vector<std::int64_t> labels(n);
    std::vector<double> costs(n);
    const CenterSums sums = sum_up(points, centers, run, {labels.data(), costs.data()});
    std::vector<std::vector<size_t>> members(k);
    for (size_t i = 0; i < n; ++i) members[static_cast<size_t>(labels[i])].push_back(i);

    std::vector<Split> splits(k);
    const std::uint64_t seed = random.bits();
    parallel_blocks(
        run, k, block_size(8 * (d + 4) * (n / k + 16)), [&](size_t begin, size_t end, size_t) {
            for (size_t c = begin; c < end; ++c) {
                if (members[c].size() < 2 || sums.costs[c] == 0) continue;
                std::vector<double> member_weights, member_costs;
                for (const size_t i : members[c]) {
                    member_weights.push_back(points.weight(i));
                    member_costs.push_back(costs[i]);
                }
                const Subset cluster(points, members[c].data(), std::move(member_weights), run);
                Random stream(seed, c);
                splits[c] = split_cluster(cluster.points(), centers.row(c), member_costs,
                                          sums.costs[c] - saving_of_move(sums, c), stream, run);
            }
        });
    return splits;
}

// Ward's formula gives the cost of a merge from the two means and weights alone.
double ward_cost(double a, double b, double squared_distance) {
    return a + b > 0 ? a / (a + b) * b * squared_distance : 0;
}

// With holes each column has weights of its own. It stops adding at `limit`.
double ward_cost_by_column(const Matrix& means, const Matrix& weights, size_t a, size_t b,
                           double limit) {
    double cost = 0;
    for (size_t j = 0; j < means.columns && cost < limit; ++j) {
        const double gap = means(a, j) - means(b, j);
        cost += ward_cost(weights(a, j), weights(b, j), gap * gap);
    }
    return cost;
}

std::vector<Merge> find_merges(const Solution& solution, bool holes, Run& run) {
    const CenterSums& sums = solution.sums;
    const Matrix means = move_to_means(solution.centers, sums);
    const size_t k = means.rows;
    const DistanceTable table(means.view());
    std::vector<Merge> merges(k);
    parallel_blocks(
        run, k, block_size(k * (means.columns / 4 + 4)), [&](size_t begin, size_t end, size_t) {
            std::vector<double> distances(table.padded_size());
            for (size_t a = begin; a < end; ++a) {
                if (!holes) table.measure(means.row(a), distances.data());
                for (size_t b = 0; b < k; ++b) {
                    const double cost =
                        holes
                            ? ward_cost_by_column(means, sums.column_weights, a, b, merges[a].cost)
                            : ward_cost(sums.weights[a], sums.weights[b], distances[b]);
                    if (b != a && cost < merges[a].cost) merges[a] = {b, cost};
                }
            }
        });
    return merges;
}

std::vector<size_t> rising_order(const std::vector<double>& keys) {
    std::vector<size_t> order(keys.size());
    std::iota(order.begin(), order.end(), size_t{0});
    std::stable_sort(order.begin(), order.end(),
                     [&](size_t a, size_t b) { return keys[a] < keys[b]; });
    return order;
}

// Freeing a center by a merge, to split `target` with it.
struct Swap {
    size_t target, freed, kept;
};

// Pairs the best splits with the cheapest merges, each cluster at most once, while a split saves
// more than `least_return` times what its merge costs. Those that failed in a trial rank lower.
std::vector<Swap> pair_up(const Options& options, double least_return) {
    const size_t k = options.splits.size();
    std::vector<double> split_keys(k), merge_keys(k);
    for (size_t c = 0; c < k; ++c) {
        const auto penalty = [](size_t failures) {
            return std::ldexp(1.0, static_cast<int>(failures));
        };
        split_keys[c] = -options.splits[c].saving / penalty(options.splits[c].failures);
        merge_keys[c] = options.merges[c].cost * penalty(options.merges[c].failures);
    }
    const std::vector<size_t> merge_order = rising_order(merge_keys);
    auto cheapest = merge_order.begin();
    std::vector<bool> used(k);
    std::vector<Swap> swaps;
    for (const size_t target : rising_order(split_keys)) {
        if (used[target]) continue;
        const auto is_free = [&](size_t c) { return !used[c] && c != target; };
        while (cheapest != merge_order.end() &&
               (used[*cheapest] || used[options.merges[*cheapest].partner])) {
            ++cheapest;
        }
        const auto found = std::find_if(cheapest, merge_order.end(), [&](size_t c) {
            return is_free(c) && is_free(options.merges[c].partner);
        });
        if (found == merge_order.end()) break;
        const Merge& merge = options.merges[*found];
        if (options.splits[target].saving <= least_return * merge.cost) break;
        swaps.push_back({target, *found, merge.partner});
        used[target] = used[*found] = used[merge.partner] = true;
    }
    return swaps;
}

Matrix swapped(const Solution& solution, const Options& options, const std::vector<Swap>& swaps) {
    Matrix means = move_to_means(solution.centers, solution.sums);
    const Matrix& weights = solution.sums.column_weights;
    const size_t d = means.columns;
    for (const auto& [target, freed, kept] : swaps) {
        for (size_t j = 0; j < d; ++j) {
            const double weight = weights(freed, j);
            const double share = weight > 0 ? weight / (weight + weights(kept, j)) : 0;
            means(kept, j) += share * (means(freed, j) - means(kept, j));
        }
        std::copy_n(options.splits[target].halves.row(0), d, means.row(target));
        std::copy_n(options.splits[target].halves.row(1), d, means.row(freed));
    }
    return means;
}

}  // namespace

void Shortlist::offer(Solution solution) {
    const double cost = solution.cost();
    const auto twin = std::find_if(ranked_.begin(), ranked_.end(), [&](const Solution& other) {
        return std::abs(other.cost() - cost) <= tolerance_ * cost;
    });
    if (twin != ranked_.end()) return;
    const auto place = std::find_if(ranked_.begin(), ranked_.end(),
                                    [&](const Solution& other) { return cost < other.cost(); });
    ranked_.insert(place, std::move(solution));
    if (ranked_.size() > shortlist_length) ranked_.pop_back();
}

bool improve_by_swaps(const Points& points, Shortlist& shortlist, size_t trial_passes,
                      Random& random, Run& run) {
    const size_t k = shortlist.best().centers.rows;
    size_t spent = 0, failures = 0, at_once = divide_up(k, 10);
    Options options;
    bool improved = true, any_in_view = false;
    while (k > 1 && shortlist.best().cost() > 0 && failures < most_failures) {
        if (const auto unlocked = improved && points.units.holes
                                      ? unlock_columns(points, shortlist.best(), run)
                                      : std::nullopt)
            shortlist.offer(descend(points, *unlocked, shortlist.tolerance(), run));
        const Solution& best = shortlist.best();
        const double cost = best.cost();
        std::vector<Swap> swaps;
        if (improved) {
            options = {find_splits(points, best.centers, random, run),
                       find_merges(best, points.units.holes, run)};
            swaps = pair_up(options, 1);
        }
        const bool trial = swaps.empty();
        if (trial) {
            swaps = pair_up(options, least_trial_return);
            at_once = std::clamp<size_t>(swaps.size(), 1, at_once);
            if (swaps.empty()) break;
            swaps.resize(at_once);
        }
        any_in_view = true;
        if (trial && spent >= trial_passes) break;

        Solution next = descend(points, swapped(best, options, swaps), shortlist.tolerance(), run);
        if (trial) spent += next.passes;
        shortlist.offer(std::move(next));
        improved = shortlist.best().cost() < cost;
        if (trial && improved) {
            spent += passes_for_options;
        } else if (trial) {
            ++failures;
            at_once = divide_up(at_once, 2);
            for (const Swap& swap : swaps) {
                ++options.splits[swap.target].failures;
                ++options.merges[swap.freed].failures;
                ++options.merges[swap.kept].failures;
            }
        }
    }
    return any_in_view;
}

}  // namespace usc::lloyd
