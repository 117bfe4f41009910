#include "usc/centers/centers.hpp"

#include <algorithm>

#include "common.hpp"
#include "usc/centers/cost/labelling.hpp"
#include "usc/centers/problem/weights.hpp"

namespace usc::bindings::for_centers {
namespace {

using namespace usc::centers;

MatrixView checked_centers(const Objects& objects, Metric metric, const Array<double>& array) {
    const MatrixView centers = view_of(array);
    require(objects.size() > 0 && centers.rows > 0, "there are no objects or no centers");
    require(centers.columns == (metric == Metric::given ? 1 : objects.dimensions()),
            "the centers have the wrong shape");
    require(metric != Metric::haversine || objects.dimensions() == 2,
            "great circles need two columns");
    const auto is_column = [&](double c) {
        return c >= 0 && c < static_cast<double>(objects.dimensions());
    };
    require(metric != Metric::given ||
                std::all_of(centers.values, centers.values + centers.rows, is_column),
            "a center is no column");
    return centers;
}

py::tuple to_python(const Cost& cost) { return py::make_tuple(cost.value, cost.standard_error); }

const char* name_of(Obstacle obstacle) {
    switch (obstacle) {
        case Obstacle::budget:
            return "budget";
        case Obstacle::weak_bound:
            return "weak_bound";
        case Obstacle::sampling:
            return "sampling";
        case Obstacle::not_metric:
            return "not_metric";
        case Obstacle::range:
            return "range";
        case Obstacle::none:
            break;
    }
    return "none";
}

py::dict to_python(Fit fit) {
    return py::dict("centers"_a = to_array(std::move(fit.centers)),
                    "center_indices"_a = to_array(std::move(fit.center_indices)),
                    "labels"_a = to_array(std::move(fit.labels)), "cost"_a = to_python(fit.cost),
                    "distances"_a = to_array(std::move(fit.distances)),
                    "loads"_a = to_array(std::move(fit.loads)), "lower_bound"_a = fit.lower_bound,
                    "guarantee"_a = fit.guarantee, "epsilon_proved"_a = fit.epsilon_proved,
                    "solved_on_sample"_a = fit.solved_on_sample,
                    "obstacle"_a = name_of(fit.obstacle));
}

using Optional = std::optional<Array<double>>;

const double* per_object(const Objects& objects, const Optional& array) {
    require(!array || static_cast<size_t>(array->size()) == objects.size(),
            "an array needs a value for each object");
    return array ? array->data() : nullptr;
}

/// The parts of a `Request` that restrict a plan.
struct Constraints {
    Optional fixed_places;
    std::vector<size_t> fixed_sites;
    double max_distance;
    Optional capacities, demands;

    void add_to(Request& request, const Objects& objects, bool sums) const {
        const size_t sites =
            request.metric == Metric::given ? objects.dimensions() : request.candidates.rows;
        if (fixed_places)
            request.fixed_places = checked_centers(objects, request.metric, *fixed_places);
        request.fixed_sites = fixed_sites;
        request.max_distance = max_distance;
        if (capacities) request.capacities = to_vector(*capacities);
        if (per_object(objects, demands)) request.demands = to_vector(*demands);
        require(request.fixed_places.rows + fixed_sites.size() <=
                        std::min(request.k, fixed_places ? request.k : sites) &&
                    (!fixed_places || request.placement == Placement::anywhere) &&
                    std::all_of(fixed_sites.begin(), fixed_sites.end(),
                                [&](size_t site) { return site < sites; }),
                "the fixed centers do not match the sites");
        require(max_distance == HUGE_VAL || (max_distance >= 0 && objects.discrete()),
                "a limit needs discrete pdfs");
        require(
            !capacities || (sums && request.assigned &&
                            (request.capacities.size() == 1 || request.capacities.size() == sites)),
            "the capacities do not match the problem");
    }
};

// Returns a tuple in place of the dict if no plan was found: the fields of `Infeasible`.
py::object fit(Method method, const HeldObjects& objects, size_t k, bool assigned, Metric metric,
               Placement placement, const std::optional<Array<double>>& candidates, size_t starts,
               double effort, bool certify, std::optional<double> epsilon, const Optional& weights,
               const Constraints& constraints, const RunSettings& settings) {
    const bool guaranteed =
        method == Method::k_center_bicriteria || method == Method::k_center_constant_factor;
    require(k > 0 && objects.view.size() > 0, "there are no objects or no centers");
    require(metric != Metric::haversine || objects.view.dimensions() == 2,
            "great circles need two columns");
    require(candidates.has_value() == (placement == Placement::candidates),
            "candidates do not match the placement");
    require(metric != Metric::given || placement == Placement::locations,
            "centers must be columns");
    require(!guaranteed || (epsilon > 0 && !assigned && placement != Placement::anywhere),
            "this method needs an epsilon and a list of sites");
    const MatrixView sites =
        candidates ? checked_centers(objects.view, metric, *candidates) : MatrixView{};
    const bool sums = method == Method::k_means || method == Method::k_median;
    require(effort > 0 && (sums || !weights), "the effort or the weights do not suit the method");
    Request request;
    request.k = k, request.assigned = assigned, request.metric = metric,
    request.placement = placement, request.candidates = sites;
    request.effort = {starts, effort}, request.certify = certify, request.epsilon = epsilon;
    request.weights = per_object(objects.view, weights);
    constraints.add_to(request, objects.view, sums);
    try {
        return to_python(
            execute(settings, [&](Run& run) { return solve(method, objects.view, request, run); }));
    } catch (const Infeasible& failure) {
        return py::make_tuple(failure.clients, failure.proved, failure.capacity);
    }
}

py::tuple cost_of(const HeldObjects& objects, Metric metric, const Array<double>& array,
                  const std::optional<Array<std::int64_t>>& labels, Objective objective,
                  size_t draws, const Optional& weights, const RunSettings& settings) {
    const double* copies = per_object(objects.view, weights);
    const MatrixView centers = checked_centers(objects.view, metric, array);
    const std::int64_t* first = labels ? labels->data() : nullptr;
    const auto is_center = [&](std::int64_t label) {
        return label == -1 || static_cast<size_t>(label) < centers.rows;
    };
    require(!labels || (static_cast<size_t>(labels->size()) == objects.view.size() &&
                        std::all_of(first, first + labels->size(), is_center)),
            "each object needs the number of a center");
    return to_python(execute(settings, [&](Run& run) {
        const WeightedObjects weighted(objects.view, copies);
        Cost cost =
            expected_cost(weighted.objects(), metric, centers, first, objective, draws, run);
        cost.scale(weighted.scale());
        return cost;
    }));
}

Array<std::int64_t> labels_of(const HeldObjects& objects, Metric metric, const Array<double>& array,
                              Objective objective, const RunSettings& settings) {
    const MatrixView centers = checked_centers(objects.view, metric, array);
    return to_array(execute(settings, [&](Run& run) {
        return label_objects(objects.view, metric, centers, objective, run);
    }));
}

Array<double> distances_of(const HeldObjects& objects, Metric metric, const Array<double>& array,
                           Objective objective, const RunSettings& settings) {
    const MatrixView centers = checked_centers(objects.view, metric, array);
    return to_array(execute(settings, [&](Run& run) {
        return distances_to_centers(objects.view, metric, centers, objective, run);
    }));
}

}  // namespace

void bind_centers(py::module_ module) {
    py::enum_<Metric>(module, "Metric")
        .value("euclidean", Metric::euclidean)
        .value("manhattan", Metric::manhattan)
        .value("chebyshev", Metric::chebyshev)
        .value("haversine", Metric::haversine)
        .value("given", Metric::given);
    py::enum_<Objective>(module, "Objective")
        .value("means", Objective::means)
        .value("median", Objective::median)
        .value("center", Objective::center);
    py::enum_<Placement>(module, "Placement")
        .value("anywhere", Placement::anywhere)
        .value("locations", Placement::locations)
        .value("candidates", Placement::candidates);
    py::enum_<Method>(module, "Method")
        .value("k_means", Method::k_means)
        .value("k_median", Method::k_median)
        .value("k_center", Method::k_center)
        .value("k_center_bicriteria", Method::k_center_bicriteria)
        .value("k_center_constant_factor", Method::k_center_constant_factor);
    py::class_<Constraints>(module, "Constraints")
        .def(py::init<Optional, std::vector<size_t>, double, Optional, Optional>(),
             "fixed_places"_a, "fixed_sites"_a, "max_distance"_a, "capacities"_a, "demands"_a);
    module.def("solve", &fit, "method"_a, "objects"_a, "k"_a, "assigned"_a, "metric"_a,
               "placement"_a, "candidates"_a, "starts"_a, "effort"_a, "certify"_a, "epsilon"_a,
               "weights"_a, "constraints"_a, "run"_a);
    module.def("expected_cost", &cost_of, "objects"_a, "metric"_a, "centers"_a, "labels"_a,
               "objective"_a, "draws"_a, "weights"_a, "run"_a);
    module.def("distances_to_centers", &distances_of, "objects"_a, "metric"_a, "centers"_a,
               "objective"_a, "run"_a);
    module.def("label_objects", &labels_of, "objects"_a, "metric"_a, "centers"_a, "objective"_a,
               "run"_a);
}

}  // namespace usc::bindings::for_centers
