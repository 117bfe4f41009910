#include "usc/centers/solvers/quasi_newton.hpp"

#include <algorithm>
#include <deque>
#include <numeric>

namespace usc::centers {
namespace {

using Vector = std::vector<double>;

double dot(const Vector& a, const Vector& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

void add_multiple(Vector& to, double factor, const Vector& from) {
    for (size_t i = 0; i < to.size(); ++i) to[i] += factor * from[i];
}

struct Step {
    Vector moved, turned;  // The changes in position and in gradient.
    double product;
};

// The two-loop recursion.
Vector descent_direction(Vector gradient, const std::deque<Step>& steps, double scale) {
    Vector shares(steps.size());
    for (size_t s = steps.size(); s-- > 0;) {
        shares[s] = dot(steps[s].moved, gradient) / steps[s].product;
        add_multiple(gradient, -shares[s], steps[s].turned);
    }
    for (double& value : gradient) value *= scale;
    for (size_t s = 0; s < steps.size(); ++s)
        add_multiple(gradient, shares[s] - dot(steps[s].turned, gradient) / steps[s].product,
                     steps[s].moved);
    for (double& value : gradient) value = -value;
    return gradient;
}

}  // namespace

double minimize(Metric metric, Matrix& centers, const CostAndGradient& cost, double stride,
                size_t most_evaluations, double tolerance, Run& run) {
    constexpr size_t patience = 10, most_trials = 30;
    const size_t memory = std::clamp<size_t>(20000 / centers.values.size(), 8, 100);
    Matrix gradient(centers.rows, centers.columns), trial_gradient = gradient;
    double value = cost(centers, gradient), milestone = value;
    // In units of the first cost, products of gradients cannot underflow.
    const double unit = value;
    if (!(unit > 0)) return value;
    for (double& slope : gradient.values) slope /= unit;
    double scale = stride / std::sqrt(dot(gradient.values, gradient.values));
    std::deque<Step> steps;
    for (size_t evaluations = 1, iteration = 1; std::isfinite(scale); ++iteration) {
        const Vector direction = descent_direction(gradient.values, steps, scale);
        const double slope = dot(direction, gradient.values);
        if (!(slope < 0) || !std::isfinite(slope)) break;
        Matrix trial;
        double low = 0, high = HUGE_VAL, length = 1, reached = value;
        bool accepted = false;
        for (size_t trials = 0;
             !accepted && trials < most_trials && evaluations++ < most_evaluations; ++trials) {
            run.checkpoint();
            trial = centers;
            add_multiple(trial.values, length, direction);
            for (size_t c = 0; c < trial.rows; ++c) project(metric, trial.row(c));
            std::fill(trial_gradient.values.begin(), trial_gradient.values.end(), 0.0);
            reached = cost(trial, trial_gradient);
            for (double& part : trial_gradient.values) part /= unit;
            const bool lower = (reached - value) / unit < 1e-4 * length * slope;
            accepted = lower && dot(direction, trial_gradient.values) >= 0.9 * slope;
            (lower ? low : high) = length;
            length = high < HUGE_VAL ? (low + high) / 2 : 2 * length;
        }
        if (!(reached < value)) break;
        Step step{trial.values, trial_gradient.values, 0};
        add_multiple(step.moved, -1, centers.values);
        add_multiple(step.turned, -1, gradient.values);
        step.product = dot(step.moved, step.turned);
        centers = std::move(trial);
        gradient = trial_gradient;
        value = reached;
        if (!accepted) break;
        if (step.product > 0) {
            // Across a crease the gradient jumps, and a scale taken from that would collapse.
            const double suggested = step.product / dot(step.turned, step.turned);
            scale = steps.empty() ? suggested : std::max(suggested, 0.8 * scale);
            steps.push_back(std::move(step));
            if (steps.size() > memory) steps.pop_front();
        }
        if (iteration % patience == 0) {
            if (milestone - value <= tolerance * value) break;
            milestone = value;
        }
    }
    return value;
}

}  // namespace usc::centers
