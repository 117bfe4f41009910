#include "usc/centers/k_means/search.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "usc/centers/k_means/sampling.hpp"
#include "usc/centers/k_means/seeding.hpp"
#include "usc/centers/k_means/swaps.hpp"
#include "usc/support/parallel.hpp"

namespace usc::lloyd {
namespace {

// The first sample finds the clusters and the second weighs them. Later ones only refine, and look
// for swaps just if passes are left over.
constexpr size_t levels_that_must_swap = 2;
constexpr double level_tolerances[] = {2e-3, 5e-4, fine_tolerance, fine_tolerance};
constexpr size_t most_passes = 100;

// A sample is worth its copy only if it is much smaller than the whole.
std::vector<size_t> sample_sizes(size_t n, size_t k) {
    std::vector<size_t> sizes;
    for (size_t size = std::max<size_t>(40 * k, 1600);
         3 * size < n && sizes.size() < std::size(level_tolerances); size *= 4) {
        sizes.push_back(size);
    }
    return sizes;
}

// What a level may spend on alternatives, in passes over its own points. In few dimensions local
// optima differ more, and passes cost less.
size_t pass_budget(const Points& all, size_t size) {
    const double full_passes = 0.7 + 28 / static_cast<double>(all.dimensions() + 2);
    return std::min(most_passes, static_cast<size_t>(full_passes * static_cast<double>(all.size()) /
                                                     static_cast<double>(size)));
}

// Replaces `starts` by the optima on `points` that may be the best on all points, likeliest first.
// Returns whether a larger sample might still change much.
bool search_level(const Points& points, std::vector<Matrix>& starts, double tolerance,
                  size_t budget, size_t level, Random& random, Run& run) {
    Shortlist shortlist(tolerance);
    const bool first = level == 0, must_swap = level < levels_that_must_swap;
    size_t passes = 0;
    bool rough = false;
    for (Matrix& start : starts) {
        Solution solution = descend(points, std::move(start), tolerance, run);
        passes += solution.passes;
        // Such a cost shows only large differences, and the first sample has found those.
        rough = solution.cut_short && !first;
        if (rough) budget = 0;
        shortlist.offer(std::move(solution));
        if (passes >= budget) break;
    }
    bool open = passes > 2;
    if (must_swap || 2 * passes < budget) {
        open |= improve_by_swaps(points, shortlist, budget - std::min(budget, passes), random, run);
    }
    const double sampling_error = 0.7 / std::sqrt(static_cast<double>(points.size()));
    starts.clear();
    for (const Solution& solution : shortlist.ranked()) {
        if (solution.cost() > (1 + sampling_error) * shortlist.best().cost()) break;
        starts.push_back(solution.centers);
    }
    run.advance();
    return open && !rough;
}

// With few centers, optima can differ in ways that no chain of swaps bridges, so several seedings
// compete. With many, good and bad luck average out within one.
void add_seedings(const Points& points, size_t k, size_t count, std::vector<Matrix>& starts,
                  Random& random, Run& run) {
    const std::uint64_t seed = random.bits();
    const size_t first = starts.size();
    starts.resize(first + count);
    parallel_blocks(run, count, block_size(4 * points.size() * points.dimensions()),
                    [&](size_t begin, size_t end, size_t) {
                        for (size_t i = begin; i < end; ++i) {
                            Random stream(seed, i);
                            Shortlist found(level_tolerances[0]);
                            found.offer(descend(points, seed_centers(points, k, stream, run),
                                                found.tolerance(), run));
                            improve_by_swaps(points, found, 0, stream, run);
                            starts[first + i] = found.best().centers;
                        }
                    });
}

}  // namespace

Matrix search(const Points& points, size_t k, std::uint64_t seed, std::int64_t* scratch, Run& run) {
    Random random(seed);
    const std::vector<size_t> sizes = sample_sizes(points.size(), k);
    const bool ends_on_all_points = sizes.size() < levels_that_must_swap;
    run.plan(sizes.size() + ends_on_all_points);

    const size_t extra_seedings = k > 1 ? std::min<size_t>(3, 32 / k) : 0;
    std::vector<Matrix> starts;
    if (sizes.empty()) {
        starts.push_back(seed_centers(points, k, random, run));
        add_seedings(points, k, extra_seedings, starts, random, run);
    } else {
        const Subset first = sample_by_weight(points, sizes[0] / 2, random, run);
        starts.push_back(
            descend(first.points(), seed_centers(first.points(), k, random, run), 0.05, run)
                .centers);
        const CoresetSampler sampler(points, starts[0], scratch, run);
        for (size_t level = 0; level < sizes.size(); ++level) {
            const Subset sample = sampler.draw(sizes[level], random, run);
            if (level == 0) add_seedings(sample.points(), k, extra_seedings, starts, random, run);
            const bool open = search_level(sample.points(), starts, level_tolerances[level],
                                           pass_budget(points, sizes[level]), level, random, run);
            if (open || level + 1 < levels_that_must_swap) continue;
            run.advance(sizes.size() - level - 1);
            break;
        }
    }
    if (ends_on_all_points) {
        const bool cheap = passes_are_cheap(points, k);
        search_level(points, starts, cheap ? 1e-6 : level_tolerances[1],
                     cheap ? most_passes : pass_budget(points, points.size()), sizes.size(), random,
                     run);
    }
    return std::move(starts[0]);
}

}  // namespace usc::lloyd
