#include "usc/centers/centers.hpp"

#include "usc/centers/cost/service.hpp"
#include "usc/centers/k_center/guaranteed.hpp"
#include "usc/centers/k_center/solve.hpp"
#include "usc/centers/k_means/restarts.hpp"
#include "usc/centers/k_median/solve.hpp"
#include "usc/centers/problem/sites.hpp"
#include "usc/centers/problem/weights.hpp"

#include <cfloat>

namespace usc::centers {
namespace {

Objective objective_of(Method method) {
    return method == Method::k_means    ? Objective::means
           : method == Method::k_median ? Objective::median
                                        : Objective::center;
}

Fit dispatch(Method method, const Objects& objects, const Request& request, Run& run) {
    if (method == Method::k_center) return k_center(objects, request, run);
    if (method == Method::k_center_bicriteria) return k_center_bicriteria(objects, request, run);
    if (method == Method::k_center_constant_factor)
        return k_center_constant_factor(objects, request, run);
    if (method == Method::k_means && request.placement == Placement::anywhere && !request.certify &&
        !request.epsilon && !request.constrained() &&
        (request.assigned || request.k == 1 || objects.precise()) && means_suffice(objects, run))
        return means_of_centroids(objects, request, run);
    return solve_sums(objects, request, objective_of(method), run);
}

// Empty if each object's mass will do.
std::vector<double> demands_of(const Objects& objects, const Request& request) {
    std::vector<double> demands = request.demands;
    if (!demands.empty() || (!request.weights && request.capacities.empty())) return demands;
    for (size_t i = 0; i < objects.size(); ++i)
        demands.push_back(objects.mass(i) * (request.weights ? request.weights[i] : 1.0));
    return demands;
}

// Solves for the objects that have some value, and answers in the numbers of all.
Fit solve_measured(Method method, const Objects& all, Request request,
                   const std::vector<double>& demands, Run& run) {
    const MeasuredObjects measured(all, run);
    const Objects& objects = measured.objects();
    request.demands.clear();
    for (size_t i = 0; !request.capacities.empty() && i < objects.size(); ++i)
        request.demands.push_back(demands[measured.restore_object(i)]);
    try {
        Fit fit = dispatch(method, objects, request, run);
        fit.labels = measured.restore_labels(std::move(fit.labels));
        if (objects.size() < all.size()) fit.distances.clear();
        if (request.placement == Placement::locations && request.metric != Metric::given) {
            for (std::int64_t& index : fit.center_indices) index = measured.restore_location(index);
        }
        return fit;
    } catch (Infeasible& failure) {
        for (size_t& client : failure.clients) {
            const std::int64_t* ends = objects.atoms.offsets;
            if (!request.assigned)
                client = static_cast<size_t>(std::upper_bound(ends, ends + objects.size(),
                                                              static_cast<std::int64_t>(client)) -
                                             ends) -
                         1;
            client = measured.restore_object(client);
        }
        failure.clients = distinct(std::move(failure.clients));
        throw;
    }
}

}  // namespace

Fit solve(Method method, const Objects& objects, const Request& request, Run& run) {
    const WeightedObjects weighted(objects, request.weights);
    const std::vector<double> demands = demands_of(objects, request);
    Fit fit = solve_measured(method, weighted.objects(), request, demands, run);
    const bool in_range = std::isnormal(fit.cost.value);
    fit.cost.scale(weighted.scale());
    if (fit.lower_bound) fit.lower_bound = std::min(*fit.lower_bound * weighted.scale(), DBL_MAX);
    if (fit.lower_bound && in_range && !std::isnormal(fit.cost.value)) {
        fit.obstacle = Obstacle::range;
        if (fit.epsilon_proved) fit.epsilon_proved = false;
    }
    Service service =
        measure_service(objects, request.metric, fit.centers.view(), fit.labels, request.assigned,
                        objective_of(method), demands.empty() ? nullptr : demands.data(),
                        std::move(fit.distances), run);
    fit.distances = std::move(service.distances), fit.loads = std::move(service.loads);
    return fit;
}

}  // namespace usc::centers
