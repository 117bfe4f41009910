#include "usc/centers/instance.hpp"

#include "usc/support/parallel.hpp"

namespace usc::centers {
namespace {

constexpr double errors_allowed = 3;
// Bounds are lowered to allow for rounding, so this much stands for an epsilon of 0.
constexpr double least_epsilon = 1e-8;

size_t draws_for(size_t sampled_objects, size_t dimensions, Objective objective) {
    const size_t atoms = std::min<size_t>(objective == Objective::center ? 1 << 14 : 1 << 15,
                                          (1 << 20) / dimensions);
    return round_up(std::clamp<size_t>(atoms / std::max<size_t>(sampled_objects, 1), 2,
                                       objective == Objective::center ? 128 : 256),
                    2);
}

MatrixView locations_of(const Objects& objects) {
    return objects.discrete() ? objects.atoms.values : objects.mean;
}

}  // namespace

void repeat_rows(Matrix& rows, size_t count) {
    const size_t period = rows.values.size();
    rows.rows = std::max(rows.rows, count);
    rows.values.resize(rows.rows * rows.columns);
    for (size_t i = period; i < rows.values.size(); ++i) rows.values[i] = rows.values[i - period];
}

Instance::Instance(const Objects& objects, const MissingValues& missing, const Request& request,
                   Objective objective, Run& run)
    : objects_(objects),
      missing_(missing),
      request_(request),
      objective_(objective),
      run_(run),
      space_(request.metric, objects, request.candidates, run),
      source_(objects, missing, space_),
      reduced_(objective == Objective::means && request.metric == Metric::euclidean &&
               (request.assigned || request.k == 1)),
      draws_(draws_for(source_.sampled_objects(), objects.dimensions(), objective)),
      cloud_(make_cloud()) {
    if (objective != Objective::center && !cloud_.grouped() && cloud_.atoms() > cloud_.objects())
        cloud_.split_objects();
    if (request.placement == Placement::anywhere) return;
    const size_t count = request.metric == Metric::given              ? objects.dimensions()
                         : request.placement == Placement::candidates ? request.candidates.rows
                                                                      : locations_of(objects).rows;
    Matrix places = large_matrix(count, cloud_.center_width());
    parallel_blocks(run, count, block_size(places.columns), [&](size_t begin, size_t end, size_t) {
        std::vector<double> place(objects.dimensions());
        for (size_t site = begin; site < end; ++site) {
            locate(site, request.metric == Metric::given ? places.row(site) : place.data());
            if (request.metric != Metric::given) space_.embed(place.data(), places.row(site));
        }
    });
    candidates_ = Sites::listed(std::move(places));
}

Cloud Instance::make_cloud() {
    if (!reduced_) return source_.cloud(request_.assigned, draws_, run_.seed(), run_);
    const Centroids centroids(objects_, missing_, run_);
    scatter_ = centroids.scatter();
    return {request_.metric, space_.embed_centers(centroids.means()).view(), objects_.presence};
}

// A candidate in the user's units. A location's missing value is its column's mean, or on the
// sphere, where longitudes have none, its median.
void Instance::locate(size_t site, double* place) const {
    if (request_.metric == Metric::given) {
        *place = static_cast<double>(site);
        return;
    }
    const MatrixView sites =
        request_.placement == Placement::candidates ? request_.candidates : locations_of(objects_);
    for (size_t j = 0; j < sites.columns; ++j) {
        place[j] = sites(site, j);
        if (!std::isnan(place[j])) continue;
        place[j] = request_.metric == Metric::haversine ? missing_.column(j).quantile(0.5)
                                                        : missing_.column(j).mean;
    }
}

std::optional<Sites> Instance::everywhere() const {
    if (candidates())
        return request_.k >= candidates_.size() ? std::optional(candidates_) : std::nullopt;
    if (cloud_.grouped() || request_.k < cloud_.atoms()) return std::nullopt;
    return Sites::anywhere(cloud_.places(run_));
}

std::optional<Cloud> Instance::larger_sample() const {
    const size_t times = std::min<size_t>(8, (1 << 21) / cloud_.site_work());
    if (source_.exact() || times < 2) return std::nullopt;
    return source_.cloud(request_.assigned, times * draws_, ~run_.seed(), run_);
}

Goal Instance::goal() const {
    Goal goal;
    goal.constant = std::min(space_.embed_cost(scatter_, 1), 1e100);
    goal.insist = request_.epsilon.has_value();
    // Some is held back, for the rounding or sampling between the cloud's cost and the reported
    // one.
    const double share = reduced_ || source_.exact() ? 1 - 1e-6 : 0.25;
    if (request_.epsilon) goal.ratio = std::max(goal.ratio, 1 + *request_.epsilon * share);
    return goal;
}

// A search can leave two centers on one site where that costs nothing. Another site cannot hurt.
void Instance::separate_centers(Choice& choice) const {
    std::vector<size_t> holders(candidates_.size(), Sites::unlisted), first(choice.centers.size());
    for (size_t c = 0; c < first.size(); ++c) {
        size_t& holder = holders[choice.centers.numbers[c]];
        first[c] = holder = std::min(holder, c);
    }
    for (std::int64_t& label : choice.labels)
        label = static_cast<std::int64_t>(first[static_cast<size_t>(label)]);
    for (size_t c = 0, site = 0; c < first.size(); ++c) {
        while (site < holders.size() && holders[site] != Sites::unlisted) ++site;
        if (first[c] != c && site < holders.size()) choice.centers.replace(c, candidates_, site++);
    }
}

Fit Instance::finish(Choice choice, std::optional<double> bound, size_t count) const {
    if (candidates()) separate_centers(choice);
    Fit fit;
    fit.centers = space_.restore_centers(choice.centers.places);
    for (size_t c = 0; candidates() && c < fit.centers.rows; ++c)
        locate(choice.centers.numbers[c], fit.centers.row(c));
    const MatrixView centers = fit.centers.view();
    const bool labelled_by_mean =
        objective_ == Objective::means && request_.metric == Metric::euclidean;
    if (labelled_by_mean) {
        fit.stand_ins = missing_.column_means(objects_, run_);
    } else if (request_.metric != Metric::given) {
        fit.stand_ins = missing_.stand_ins(objects_, run_);
    }
    fit.labels =
        label_objects(objects_, fit.stand_ins.view(), request_.metric, centers, objective_, run_);
    fit.solved_on_sample = sampled();
    if (cloud_.grouped() && !fit.solved_on_sample && (missing_.any() || !choice.labels.empty())) {
        const Labels own =
            choice.labels.empty()
                ? assign(cloud_, choice.centers.places, {squarings_of(objective_)}, run_).labels
                : choice.labels;
        for (size_t i = 0; i < own.size(); ++i) {
            if (objects_.mass(i) > 0) fit.labels[i] = own[i];
        }
    }
    const std::int64_t* labels = request_.assigned ? fit.labels.data() : nullptr;
    if (reduced_ || fit.solved_on_sample) {
        fit.cost = expected_cost(objects_, missing_, request_.metric, centers, labels, objective_,
                                 0, run_);
    } else {
        const double cost =
            cloud_cost(cloud_, space_.embed_centers(centers), labels, objective_, run_);
        fit.cost.value = space_.restore_cost(cost, squarings_of(objective_));
    }
    if (bound) {
        double value = space_.restore_cost(std::max(*bound, 0.0), squarings_of(objective_)) +
                       scatter_ * (1 - 1e-12);
        if (fit.solved_on_sample) {
            // The sample's optimum is at most its cost at the true optimum, which scatters about
            // the true cost much as the cost of these centers does.
            const Cost noise = sampled_cost(source_, space_, choice.centers.places, labels,
                                            objective_, 16 * draws_, run_);
            value -= errors_allowed * *noise.standard_error *
                     std::sqrt(static_cast<double>(noise.draws) / static_cast<double>(draws_));
        }
        if (fit.solved_on_sample && fit.centers.rows <= request_.k)
            value = std::min(value, fit.cost.value);
        fit.lower_bound = value > 0 ? value : 0.0;
        if (request_.epsilon)
            fit.epsilon_proved =
                fit.cost.value <=
                (1 + std::max(*request_.epsilon, least_epsilon)) * *fit.lower_bound;
    }
    repeat_rows(fit.centers, count);
    for (size_t c = 0; candidates() && c < fit.centers.rows; ++c)
        fit.center_indices.push_back(
            static_cast<std::int64_t>(choice.centers.numbers[c % choice.centers.size()]));
    return fit;
}

}  // namespace usc::centers
