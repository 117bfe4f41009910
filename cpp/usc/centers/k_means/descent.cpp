#include "usc/centers/k_means/descent.hpp"

#include <numeric>
#include <utility>

#include "usc/centers/k_means/seeding.hpp"

namespace usc::lloyd {
namespace {

constexpr size_t most_steps = 300;
// Tight clusters that hold several centers each creep on for long, to no visible effect. Once
// centers barely move, a step must save this many times the tolerance to earn another.
constexpr double leniency = 15;
// A descent has settled once the next move to the means would save this share of the tolerance.
// Points with few columns keep changing sides between clusters that are far apart, so with holes it
// is enough that the step, which saves about twice what its move does, would miss the tolerance.
constexpr double settled_share = 1e-3, settled_with_holes = 0.5;

// Polyak's heavy ball: past the means, and on in the direction of the step before.
Matrix leap_from(const Matrix& centers, const Matrix& earlier, Matrix means, double streak) {
    const double overshoot = 0.8, momentum = 0.85 * streak / (streak + 2);
    for (size_t i = 0; i < means.values.size(); ++i) {
        means.values[i] += overshoot * (means.values[i] - centers.values[i]) +
                           momentum * (centers.values[i] - earlier.values[i]);
    }
    return means;
}

// Whether the move to `means` is next to nothing beside the spread of the clusters.
bool barely_moves(const Solution& solution, const Matrix& means) {
    const std::vector<double>& weights = solution.sums.weights;
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    double movement = 0, spread = 0;
    for (size_t j = 0; j < means.columns; ++j) {
        double middle = means(0, j);
        for (size_t c = 0; c < means.rows; ++c)
            middle += weights[c] / total * (means(c, j) - means(0, j));
        for (size_t c = 0; c < means.rows; ++c) {
            const double step = means(c, j) - solution.centers(c, j), reach = means(c, j) - middle;
            movement += step * step;
            spread += weights[c] / total * reach * reach;
        }
    }
    return movement < 5e-5 * spread / static_cast<double>(means.columns);
}

std::vector<size_t> idle_centers(const CenterSums& sums) {
    std::vector<size_t> idle;
    for (size_t c = 0; c < sums.weights.size(); ++c) {
        if (sums.weights[c] == 0) idle.push_back(c);
    }
    return idle;
}

}  // namespace

double saving_of_move(const CenterSums& sums, size_t center) {
    const double* weight = sums.column_weights.row(center);
    const double* offset = sums.offsets.row(center);
    double saving = 0;
    for (size_t j = 0; j < sums.offsets.columns; ++j) {
        if (weight[j] > 0) saving += offset[j] * (offset[j] / weight[j]);
    }
    return saving;
}

double saving_of_move(const CenterSums& sums) {
    double saving = 0;
    for (size_t c = 0; c < sums.weights.size(); ++c) saving += saving_of_move(sums, c);
    return saving;
}

Solution descend(const Points& points, Matrix centers, double tolerance, Run& run,
                 std::int64_t* labels) {
    Solution now;
    const auto move_to = [&](Matrix next) {
        now.centers = std::move(next);
        now.sums = sum_up(points, now.centers, run, {labels, nullptr});
        ++now.passes;
    };
    // A center that is put on a point may take all the points of another, hence the loop.
    const auto employ_idle_centers = [&] {
        for (auto idle = idle_centers(now.sums); !idle.empty() && now.cost() > 0;
             idle = idle_centers(now.sums)) {
            const double before = now.cost();
            const size_t idle_before = idle.size();
            move_to(reseeded(points, now.centers, idle, run));
            if (now.cost() >= before && idle_centers(now.sums).size() >= idle_before) break;
        }
    };
    move_to(std::move(centers));
    employ_idle_centers();

    Matrix earlier;
    double streak = 0;  // Steps since a leap last failed.
    bool last = false;
    for (size_t step = 1;; ++step) {
        Matrix means = move_to_means(now.centers, now.sums);
        if (means.values == now.centers.values) break;
        const double cost = now.cost(), assured = cost - saving_of_move(now.sums);
        const double enough = tolerance * cost * (barely_moves(now, means) ? leniency : 1);
        const Matrix before = std::exchange(earlier, now.centers);

        // A leap stands only if it does as well as the plain step is sure to.
        bool leapt = streak > 0 && !last;
        streak += 1;
        if (leapt) {
            move_to(leap_from(now.centers, before, means, streak - 1));
            leapt = now.cost() <= assured && idle_centers(now.sums).empty();
            if (!leapt) streak = 0;
        }
        if (!leapt) move_to(std::move(means));
        employ_idle_centers();

        const bool slow = cost - now.cost() <= enough || step >= most_steps;
        if (slow && !last) now.cut_short = cost - now.cost() > tolerance * cost;
        const bool settled =
            saving_of_move(now.sums) <=
            (points.units.holes ? settled_with_holes : settled_share) * tolerance * now.cost();
        if (last || (!leapt && (slow || settled))) break;
        last = slow;
    }
    return now;
}

}  // namespace usc::lloyd
