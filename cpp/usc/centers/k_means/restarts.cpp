#include "usc/centers/k_means/restarts.hpp"

#include <mutex>

#include "usc/centers/instance.hpp"
#include "usc/support/parallel.hpp"

namespace usc::centers {
namespace {

// As many as `n_init` allows.
constexpr size_t most_starts = 1'000'000;

}  // namespace

MeansFit best_means(MatrixView points, const double* weights, const Request& request, Run& run) {
    const size_t k = std::min(request.k, points.rows);
    const size_t work = 30 * points.rows * (k + 10) * (points.columns + 4) + 100000;
    const Effort effort = request.effort;
    const size_t usual =
        effort.thorough() ? std::max(effort.starts, steps_within(4e9, work, 1, 30)) : 1;
    const size_t starts =
        steps_within(std::ceil(effort.factor) * static_cast<double>(usual), 1, 1, most_starts);
    if (starts == 1) return weighted_k_means(points, weights, k, run.seed(), run);
    std::vector<std::uint64_t> seeds{run.seed()};
    for (Random random(run.seed(), 3); seeds.size() < starts;) seeds.push_back(random.bits());
    run.plan(starts);
    MeansFit best;
    size_t best_start = starts;
    std::mutex lock;
    // Small descents run side by side. Large ones share out their passes, and hold more memory.
    const bool small = starts >= 4 && points.rows * points.columns <= 1 << 20;
    parallel_blocks(run, starts, small ? 1 : starts, [&](size_t begin, size_t end, size_t) {
        for (size_t start = begin; start < end; ++start) {
            Run step = step_of(run);
            MeansFit fit = weighted_k_means(points, weights, k, seeds[start], step);
            run.advance();
            const std::lock_guard guard(lock);
            if (best_start == starts ||
                std::pair(fit.cost, start) < std::pair(best.cost, best_start))
                best = std::move(fit), best_start = start;
        }
    });
    return best;
}

Fit means_of_centroids(const Objects& objects, const Request& request, Run& run) {
    MeansFit best = best_means(objects.mean, objects.presence, request, run);
    Fit fit;
    fit.centers = std::move(best.centers);
    repeat_rows(fit.centers, request.k);
    fit.labels = std::move(best.labels);
    fit.cost.value = best.cost + scatter_of(objects, run);
    if (!best.resolved) {
        fit.cost = expected_cost(objects, request.metric, fit.centers.view(), fit.labels.data(),
                                 Objective::means, 0, run);
        if (fit.cost.value > (1 + 1e-9) * (best.cost + scatter_of(objects, run))) refuse_range();
    }
    return fit;
}

}  // namespace usc::centers
