#include "usc/centers/partitioned.hpp"

#include <algorithm>
#include <stdexcept>

#include "usc/centers/cost/distance_sums.hpp"
#include "usc/centers/cost/labelling.hpp"
#include "usc/centers/cost/service.hpp"
#include "usc/centers/k_means/descent.hpp"
#include "usc/centers/problem/sites.hpp"
#include "usc/support/random.hpp"

namespace usc::centers {
namespace {

// A pass may take minutes, so it must promise to save this share of the cost.
constexpr double tolerance = 2e-5;
constexpr size_t most_steps = 12;
// One mirrored pair for each pdf: among so many objects, more would change nothing.
constexpr size_t step_draws = 2;

// Objects at their means, assigned to the proposed centers.
struct AssignedMeans {
    Space space;
    Cloud cloud;
    Assignment assignment;

    AssignedMeans(const Objects& objects, const Proposal& proposal, Run& run)
        : space(proposal.metric, objects, proposal.centers, squarings_of(proposal.objective), run),
          cloud(space.geometry(), space.embed_centers(objects.mean).view(), objects.presence),
          assignment(assign(cloud, space.embed_centers(proposal.centers),
                            {squarings_of(proposal.objective)}, run)) {}
};

// Whether the engine for k-means applies, which knows no circles.
bool straight_means(const Objects& objects, Objective objective) {
    return objective == Objective::means && !objects.periods;
}

// Makes every length `factor` times as long. A squared cost's gradient is a length, and any other
// cost's curvature is one over a length.
void change_unit(DistanceSums& sums, unsigned squarings, double factor) {
    for (double& slope : sums.gradient.values) slope *= squarings ? factor : 1;
    for (double& curvature : sums.curvature.values) curvature /= squarings ? 1 : factor;
}

// Step sums are the total cost, then these vectors one after another.
auto fields(CenterSums& sums) {
    return std::vector{&sums.offsets.values, &sums.column_weights.values, &sums.weights};
}
auto fields(DistanceSums& sums) {
    return std::vector{&sums.gradient.values, &sums.curvature.values, &sums.resting,
                       &sums.resting_in.values};
}

template <class Parts>
Sums packed(double cost, Parts parts) {
    Sums sums{cost};
    for (const auto* field : fields(parts)) sums.insert(sums.end(), field->begin(), field->end());
    return sums;
}

template <class Parts>
Parts unpacked(const Sums& sums, Parts parts) {
    size_t length = 1;
    for (const auto* field : fields(parts)) length += field->size();
    if (length != sums.size()) throw std::invalid_argument("these sums are of other centers");
    const double* next = sums.data() + 1;
    for (auto* field : fields(parts)) {
        std::copy_n(next, field->size(), field->begin());
        next += field->size();
    }
    return parts;
}

Survey survey_of(const Objects& sample, size_t population, const Proposal& rough, Run& run) {
    const AssignedMeans means(sample, rough, run);
    const double cost = means.assignment.total / static_cast<double>(sample.size());
    return {sample.size(), static_cast<double>(sample.size()) / static_cast<double>(population),
            means.space.restore_cost(squarings_of(rough.objective) ? std::sqrt(cost) : cost, 0),
            cluster_weights(means.cloud, means.assignment.labels, rough.centers.rows)};
}

}  // namespace

size_t sample_size(size_t k, size_t dimensions) {
    return std::max(std::clamp<size_t>((1 << 22) / dimensions, 1 << 12, 1 << 17), 50 * k);
}

Draw draw_by_cost(const Objects& part, size_t first_row, const Proposal& rough, const Survey& known,
                  Run& run) {
    if (known.clusters.totals().size() != rough.centers.rows ||
        known.clusters.by_column().columns >
            (rough.metric == Metric::haversine ? 3 : part.dimensions()))
        throw std::invalid_argument("this survey is of other centers");
    const AssignedMeans means(part, rough, run);
    const Column& costs = means.assignment.costs;
    const double distance = means.space.embed_cost(known.typical, 0);
    const double mean_cost = squarings_of(rough.objective) ? distance * distance : distance;
    // The survey's groups are those of a sample, which is the share `rate` of all objects. A mean
    // cost of zero makes a chance certain: the sample saw no costly object, so there are few.
    const CoresetChances chances(known.rate / 2 / mean_cost, known.clusters.groups(),
                                 rough.centers.rows,
                                 known.rate * static_cast<double>(known.size) / 2);
    Draw draw;
    for (size_t i = 0; i < part.size(); ++i) {
        if (part.mass(i) == 0 || nothing_measured(part.mean.row(i), part.dimensions())) continue;
        const size_t group =
            known.clusters.group_of(static_cast<size_t>(means.assignment.labels[i]),
                                    [&](size_t j) { return means.cloud.has(i, j); });
        const double chance = std::min(1.0, chances.of(costs[i], part.mass(i), group));
        if (Random(run.seed() + 1, first_row + i).uniform() >= chance) continue;
        draw.rows.push_back(static_cast<std::int64_t>(i));
        draw.weights.push_back(1 / chance);
    }
    return draw;
}

Sums step_sums(const Objects& part, const Proposal& proposal, Run& run) {
    if (straight_means(part, proposal.objective)) {
        const CenterSums sums =
            sum_by_center(part.mean, part.presence, copy_of(proposal.centers), run);
        return packed(sums.cost(), sums);
    }
    const unsigned squarings = squarings_of(proposal.objective);
    const Space space(proposal.metric, part, proposal.centers, squarings, run);
    const Cloud cloud =
        squarings ? Cloud(space.geometry(), space.embed_centers(part.mean).view(), part.presence)
                  : Discretizer(part, space).cloud(true, step_draws, run.seed(), run);
    const Matrix centers = space.embed_centers(proposal.centers);
    const Assignment assignment = assign(cloud, centers, {squarings}, run);
    DistanceSums sums = accumulate(cloud, centers, assignment.labels, squarings, run);
    change_unit(sums, squarings, space.restore_cost(1, 0));
    return packed(space.restore_cost(assignment.total, squarings), std::move(sums));
}

Descent::Descent(const Objects& sample, const Proposal& start, Run& run)
    : objective_(start.objective),
      straight_means_(straight_means(sample, start.objective)),
      space_(start.metric, sample, start.centers, 0, run),
      centers_(copy_of(start.centers)) {}

double Descent::move_means() {
    const auto sums = unpacked(best_sums_, CenterSums(best_.rows, best_.columns));
    centers_ = move_to_means(best_, sums);
    return lloyd::saving_of_move(sums);
}

double Descent::move_by_gradient() {
    const unsigned squarings = squarings_of(objective_);
    auto sums = unpacked(best_sums_, DistanceSums(best_.rows, space_.dimensions()));
    change_unit(sums, squarings, space_.embed_cost(1, 0));
    const Matrix before = space_.embed_centers(best_.view());
    Matrix moved = before;
    double saving = 0;
    for (size_t c = 0; c < moved.rows; ++c) {
        move_center(space_.metric(), sums, c, squarings, share_, moved.row(c));
        for (size_t j = 0; j < moved.columns; ++j)
            saving += sums.gradient(c, j) * (before(c, j) - moved(c, j)) / 2;
    }
    centers_ = space_.restore_centers(moved);
    return space_.restore_cost(saving, squarings);
}

bool Descent::step(const Sums& sums) {
    if (sums.empty()) throw std::invalid_argument("these sums are of other centers");
    const bool first = steps_++ == 0;
    if (first || sums[0] < best_sums_[0]) {
        best_ = centers_;
        best_sums_ = sums;
    } else {
        share_ /= 4;
    }
    const double saving = straight_means_ ? move_means() : move_by_gradient();
    // Only in Euclidean space is a step sure to help. Any other stands once a pass has confirmed
    // it.
    const bool sure = space_.metric() == Metric::euclidean;
    const bool finite = std::all_of(centers_.values.begin(), centers_.values.end(),
                                    [](double x) { return std::isfinite(x); });
    const double enough = first && !sure ? 0.0 : tolerance * best_sums_[0];
    const bool again = finite && saving > enough && steps_ < most_steps;
    if (!finite || (!again && !sure)) centers_ = best_;
    return again;
}

SearchInParts::SearchInParts(const Objects& sample, size_t population, Objective objective,
                             Metric metric, size_t k, size_t starts, Run& run)
    : objective_(objective),
      metric_(metric),
      k_(k),
      starts_(starts),
      fit_(solve_on(sample, nullptr, 1, run)),
      survey_(survey_of(sample, population, proposal(), run)) {}

Fit SearchInParts::solve_on(const Objects& objects, const double* weights, size_t starts,
                            Run& run) const {
    Request request;
    request.k = k_, request.metric = metric_, request.effort.starts = starts,
    request.weights = weights;
    return solve(objective_ == Objective::means ? Method::k_means : Method::k_median, objects,
                 request, run);
}

Proposal SearchInParts::proposal() const {
    return {objective_, metric_, (descent_ ? descent_->centers() : fit_.centers).view()};
}

void SearchInParts::search(const Objects& drawn, const double* weights, Run& run) {
    fit_ = solve_on(drawn, weights, starts_, run);
    descent_.emplace(drawn, Proposal{objective_, metric_, fit_.centers.view()}, run);
}

bool SearchInParts::step(const Sums& sums) {
    if (!descent_) throw std::invalid_argument("there are no centers to move yet");
    return descent_->step(sums);
}

Tally tally(const Objects& part, const Proposal& proposal, Run& run) {
    const Labels labels =
        label_objects(part, proposal.metric, proposal.centers, proposal.objective, run);
    return {labels, loads_by_label(part, labels, proposal.centers.rows, nullptr),
            expected_cost(part, proposal.metric, proposal.centers, labels.data(),
                          proposal.objective, 0, run)};
}

}  // namespace usc::centers
