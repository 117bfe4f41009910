#include "usc/centers/instance.hpp"

#include <cfloat>
#include <stdexcept>
#include <tuple>

#include "usc/centers/cost/closed_forms.hpp"
#include "usc/centers/cost/labelling.hpp"
#include "usc/centers/k_means/restarts.hpp"
#include "usc/centers/solvers/refinement.hpp"
#include "usc/centers/weighted_k_means.hpp"
#include "usc/support/parallel.hpp"
#include "usc/support/step.hpp"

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

}  // namespace

void refuse_range() {
    throw std::invalid_argument(
        "data has values over 1e300 times the distances that decide the cost, so their squares "
        "cannot be compared; if they stand for missing values, make them NaN");
}

void repeat_rows(Matrix& rows, size_t count) {
    const size_t period = rows.values.size();
    rows.rows = std::max(rows.rows, count);
    rows.values.resize(rows.rows * rows.columns);
    for (size_t i = period; i < rows.values.size(); ++i) rows.values[i] = rows.values[i - period];
}

Instance::Instance(const Objects& objects, const Request& request, Objective objective, Run& run)
    : objects_(objects),

      request_(request),
      objective_(objective),
      run_(run),
      space_(request.metric, objects,
             request.candidates.rows ? request.candidates : request.fixed_places,
             squarings_of(objective), run),
      source_(objects, space_),
      reduced_(reduces_to_centroids()),
      draws_(draws_for(objects.size(), objects.dimensions(), objective)),
      cloud_(make_cloud()) {
    if (objective != Objective::center && !cloud_.grouped() && cloud_.atoms() > cloud_.objects())
        cloud_.split_objects();
    limit_distances();
    if (request.placement == Placement::anywhere) {
        fixed_ = Sites::anywhere(embedded(request.fixed_places));
        return;
    }
    if (request.metric == Metric::given) {
        Matrix columns(objects.dimensions(), 1);
        std::iota(columns.values.begin(), columns.values.end(), 0.0);
        candidates_ = Sites::listed(std::move(columns));
    } else if (request.placement == Placement::candidates) {
        candidates_ = Sites::listed(embedded(request.candidates));
    } else {
        std::tie(candidates_, site_rows_) = list_locations();
    }
    fixed_ = candidates_.pick(request.fixed_sites);
}

// The penalty makes the lightest atom out of reach cost more than all others can.
void Instance::limit_distances() {
    // A distance that the user worked out as the limit may differ from ours in its last digits.
    const double asked = space_.embed_cost(request_.max_distance, 0) * (1 + 1e-12);
    const double limit = std::min(asked, space_.longest_finite().value_or(HUGE_VAL));
    // These leave room for sums of squares, and for fourth powers.
    constexpr double largest_limit = 1e300, largest_penalty = 1e60;
    if (limit > largest_limit) return;
    double lightest = HUGE_VAL, total = 0;
    for (const double weight : cloud_.weights())
        total += weight, lightest = weight > 0 ? std::min(lightest, weight) : lightest;
    const double length = limit > 0 ? 4 * limit : 1.0;
    cloud_.penalize_beyond(
        limit,
        std::max(length, std::min(length * std::max(total, 1.0) / lightest, largest_penalty)));
}

Matrix Instance::embedded(MatrixView rows) const {
    Matrix places = large_matrix(rows.rows, space_.dimensions());
    parallel_blocks(run_, rows.rows, block_size(places.columns),
                    [&](size_t begin, size_t end, size_t) {
                        for (size_t i = begin; i < end; ++i)
                            space_.embed(rows.row(i), places.row(i));
                    });
    return places;
}

// On a torus centroids overstate the cost of what lies over half a turn from a center. That guides
// a search better than a sample of a continuous pdf does, but gives no lower bound.
bool Instance::reduces_to_centroids() const {
    const bool overstated = !space_.geometry().periods.empty();
    if (overstated && (objects_.discrete() || request_.certify || request_.epsilon)) return false;
    return objective_ == Objective::means && request_.metric == Metric::euclidean &&
           (request_.assigned || request_.k == 1) && !has_uneven_holes(objects_, run_);
}

Matrix Instance::centers_of_means(const Request& request, Run& run) const {
    if (objects_.periods)
        return best_means(embedded(objects_.mean).view(), objects_.presence, request, run).centers;
    return space_.embed_centers(
        best_means(objects_.mean, objects_.presence, request, run).centers.view());
}

Cloud Instance::make_cloud() {
    if (!reduced_) return source_.cloud(request_.assigned, draws_, run_.seed(), run_);
    scatter_ = scatter_of(objects_, run_);
    return {space_.geometry(), embedded(objects_.mean).view(), objects_.presence};
}

// A center needs every column, so a location takes those it lacks from its own k-means cluster. The
// seed is fixed, so that bounds from any run and any method refer to the same sites.
std::pair<Sites, std::vector<size_t>> Instance::list_locations() const {
    Matrix places = embedded(locations_of(objects_));
    if (!cloud_.holes()) return {Sites::listed(std::move(places)), {}};
    std::vector<size_t> rows;
    const Cloud locations(space_.geometry(), places.view(), nullptr);
    Run step = step_of(run_);
    Random random(0);
    const Matrix means =
        mean_centers(locations, std::min(request_.k, places.rows), random, step).places;
    const Labels nearest = reach(locations, means, nullptr, step).labels;
    for (size_t row = 0; row < places.rows; ++row) {
        if (locations.weights()[row] == 0) continue;
        fill_holes(request_.metric, places.columns, means.row(static_cast<size_t>(nearest[row])),
                   places.row(row));
        rows.push_back(row);
    }
    return {Sites::listed(Sites::anywhere(std::move(places)).pick(rows).places), rows};
}

// Writes what the user gave of a candidate, which the way through `space_` may have rounded.
void Instance::locate(size_t site, double* place) const {
    if (request_.metric == Metric::given) return;
    const MatrixView sites =
        request_.placement == Placement::candidates ? request_.candidates : locations_of(objects_);
    for (size_t j = 0; j < sites.columns; ++j) {
        if (const double value = sites(row_of(site), j); !std::isnan(value)) place[j] = value;
    }
}

std::optional<Sites> Instance::everywhere() const {
    if (constrained()) return std::nullopt;
    if (candidates())
        return request_.k >= candidates_.size() ? std::optional(candidates_) : std::nullopt;
    if (cloud_.grouped() || request_.k < cloud_.atoms()) return std::nullopt;
    return atom_sites(cloud_, numbers_below(cloud_.atoms()));
}

std::optional<Cloud> Instance::larger_sample() const {
    const size_t times = std::min<size_t>(8, (1 << 21) / cloud_.site_work());
    if (source_.exact() || times < 2) return std::nullopt;
    return source_.cloud(request_.assigned, times * draws_, ~run_.seed(), run_);
}

Goal Instance::goal() const {
    Goal goal;
    goal.constant = std::min(space_.embed_cost(scatter_, 1), 1e300);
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

// Starts that end in one solution number it differently, and rounding picks among them. Turning a
// circle changes the rounding, but not the order of the embedded centers.
void Instance::sort_centers(Choice& choice) const {
    // There and back again, since a search may leave a center whole turns away.
    const Matrix places =
        space_.embed_centers(space_.restore_centers(choice.centers.places).view());
    std::vector<size_t> order = numbers_below(places.rows);
    const auto before = [&](size_t a, size_t b) {
        return std::lexicographical_compare(places.row(a), places.row(a) + places.columns,
                                            places.row(b), places.row(b) + places.columns);
    };
    std::stable_sort(order.data() + fixed_.size(), order.data() + order.size(), before);
    Labels ranks(order.size());
    for (size_t c = 0; c < order.size(); ++c) ranks[order[c]] = static_cast<std::int64_t>(c);
    for (std::int64_t& label : choice.labels) label = ranks[static_cast<size_t>(label)];
    choice.centers = choice.centers.pick(order);
}

// The sample's optimum is at most its cost at the true optimum, which scatters about the true cost
// much as the cost of these centers does. Whatever the sample overstates theirs by comes off too.
double Instance::sampling_allowance(const Choice& choice, const Fit& fit) const {
    const std::int64_t* labels = request_.assigned ? fit.labels.data() : nullptr;
    const Matrix& centers = choice.centers.places;
    const Cost noise =
        sampled_cost(source_, space_, centers, labels, objective_, 16 * draws_, run_);
    const double error = *noise.standard_error *
                         std::sqrt(static_cast<double>(noise.draws) / static_cast<double>(draws_));
    const double on_sample = cloud_cost(cloud_, space_, centers, labels, objective_, run_);
    return errors_allowed * error + std::max(0.0, on_sample - fit.cost.value);
}

void Instance::certify(const Choice& choice, Bound bound, Fit& fit) const {
    const double cost = fit.cost.value;
    const double on_cloud =
        space_.restore_cost(std::max(bound.value, 0.0), squarings_of(objective_)) +
        scatter_ * (1 - 1e-12);
    const double allowance = fit.solved_on_sample ? sampling_allowance(choice, fit) : 0.0;
    fit.lower_bound = on_cloud > allowance ? std::min(on_cloud - allowance, DBL_MAX) : 0.0;
    const bool in_range = std::isnormal(cost) || (cost == 0 && choice.cost == 0);
    if (!in_range) fit.obstacle = Obstacle::range;
    if (!request_.epsilon) return;
    const double ratio = 1 + std::max(*request_.epsilon, least_epsilon);
    fit.epsilon_proved = in_range && cost <= ratio * *fit.lower_bound;
    if (!in_range || *fit.epsilon_proved) return;
    const bool by_sampling = fit.solved_on_sample && (cost > ratio * (cost - allowance) ||
                                                      goal().met(choice.cost, bound.value));
    fit.obstacle = by_sampling           ? Obstacle::sampling
                   : bound.out_of_budget ? Obstacle::budget
                                         : Obstacle::weak_bound;
}

// The penalty has a cap, so an atom that is lighter than the others by a vast factor can be lost in
// it.
void Instance::require_reach(const Matrix& centers, const std::int64_t* labels) const {
    const Column distances = reach(cloud_, centers, labels, run_).distances;
    Infeasible failure;
    for (size_t i = 0; i < cloud_.clients(); ++i) {
        for (size_t atom = cloud_.first_atom(i); atom < cloud_.first_atom(i + 1); ++atom) {
            if (cloud_.weights()[atom] > 0 && distances[atom] > cloud_.limit())
                failure.clients.push_back(i);
        }
    }
    if (!failure.clients.empty()) throw failure;
}

Fit Instance::finish(Choice choice, std::optional<Bound> bound, size_t count) const {
    if (candidates()) separate_centers(choice);
    if (objects_.periods) sort_centers(choice);
    Fit fit;
    fit.centers = space_.restore_centers(choice.centers.places);
    for (size_t c = 0; candidates() && c < fit.centers.rows; ++c)
        locate(choice.centers.numbers[c], fit.centers.row(c));
    const MatrixView fixed = request_.fixed_places;
    std::copy_n(fixed.values, fixed.rows * fixed.columns, fit.centers.values.begin());
    const MatrixView centers = fit.centers.view();
    fit.labels = label_objects(objects_, request_.metric, centers, objective_, run_);
    fit.solved_on_sample = sampled();
    const bool planned = !request_.capacities.empty();
    for (size_t i = 0;
         request_.assigned && (planned || !fit.solved_on_sample) && i < choice.labels.size(); ++i) {
        if (planned || objects_.mass(i) > 0) fit.labels[i] = choice.labels[i];
    }
    const std::int64_t* labels = request_.assigned ? fit.labels.data() : nullptr;
    if (cloud_.limited()) require_reach(choice.centers.places, labels);
    if (labels && objective_ == Objective::median && !objects_.discrete())
        fit.distances = exact_distances(objects_, request_.metric, centers, labels, run_);
    if (!fit.distances.empty()) {
        fit.cost.value = sum_by_mass(objects_, fit.distances, run_);
    } else if (reduced_ || fit.solved_on_sample) {
        fit.cost = expected_cost(objects_, request_.metric, centers, labels, objective_, 0, run_);
    } else {
        fit.cost.value =
            cloud_cost(cloud_, space_, space_.embed_centers(centers), labels, objective_, run_);
    }
    if (objective_ == Objective::means && space_.geometry().wide &&
        fit.cost.value > (1 + 1e-9) * scatter_ &&
        space_.embed_cost(fit.cost.value, 1) <
            least_resolved_term * static_cast<double>(cloud_.atoms()))
        refuse_range();
    if (bound) certify(choice, *bound, fit);
    repeat_rows(fit.centers, count);
    for (size_t c = 0; candidates() && c < fit.centers.rows; ++c)
        fit.center_indices.push_back(
            static_cast<std::int64_t>(row_of(choice.centers.numbers[c % choice.centers.size()])));
    return fit;
}

}  // namespace usc::centers
