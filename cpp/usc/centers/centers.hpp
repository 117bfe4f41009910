#pragma once

// k-means, k-median and k-center on uncertain objects, after Cormode and McGregor, "Approximation
// algorithms for clustering uncertain data". Everything here is in the user's units.

#include <optional>

#include "usc/centers/cost/evaluation.hpp"
#include "usc/centers/problem/budget.hpp"
#include "usc/centers/problem/infeasible.hpp"

namespace usc::centers {

enum class Placement { anywhere, locations, candidates };

struct Request {
    size_t k = 1;
    bool assigned = true;
    Metric metric = Metric::euclidean;
    /// With `Metric::given` it must be `locations`, which then means the columns.
    Placement placement = Placement::anywhere;
    MatrixView candidates;
    Effort effort;
    bool certify = false;
    /// Asks for a proof that the cost is within 1 + epsilon of the best.
    std::optional<double> epsilon;

    /// Centers that must stay: places if centers may be anywhere, and else numbers of candidates.
    MatrixView fixed_places;
    std::vector<size_t> fixed_sites;
    /// No location may be farther from its center. The pdfs must be discrete.
    double max_distance = HUGE_VAL;
    /// Null, or how many copies of each object there are. For sums only.
    const double* weights = nullptr;
    /// Empty, or what each object loads its center with. By default that is its weight times its
    /// mass.
    std::vector<double> demands;
    /// Empty, or the most load of all centers, or of each candidate. For assigned sums only.
    std::vector<double> capacities;

    bool constrained() const {
        return fixed_places.rows || !fixed_sites.empty() || max_distance < HUGE_VAL ||
               !capacities.empty();
    }
};

/// Why the ratio that an epsilon asked for was not proved.
enum class Obstacle {
    none,
    budget,      ///< The work allowed was spent.
    weak_bound,  ///< The bounds that apply had nothing more to give.
    sampling,    ///< The allowance for sampling the pdfs is too large.
    not_metric,  ///< The distances break the triangle inequality.
    range,  ///< A float cannot hold the cost, so nothing is known about its ratio to any other.
};

struct Fit {
    Matrix centers;
    /// Rows of the candidates or of the locations; empty if centers may be anywhere.
    std::vector<std::int64_t> center_indices;
    /// -1 for an object with nothing measured.
    Labels labels;
    Cost cost;
    /// See `Service`.
    std::vector<double> distances, loads;
    /// No k centers cost less. If the data was sampled, it allows three standard errors for that.
    std::optional<double> lower_bound;
    /// A factor that the method proves without a bound: cost <= guarantee * the best with k.
    std::optional<double> guarantee;
    /// Whether the ratio that an epsilon asked for was proved.
    std::optional<bool> epsilon_proved;
    Obstacle obstacle = Obstacle::none;
    /// Whether the centers were chosen, and any bound found, on a sample of the pdfs.
    bool solved_on_sample = false;
};

enum class Method {
    k_means,
    k_median,
    k_center,
    // These two are unassigned, take their centers from a list, and need an epsilon.
    /// More than k centers, at 1 + epsilon times the best cost of k (1.582 + epsilon for pdfs).
    k_center_bicriteria,
    /// At most 2k centers, at 12 + epsilon times the best cost of k.
    k_center_constant_factor,
};

/// Throws `Infeasible`, whose clients are then objects.
Fit solve(Method method, const Objects& objects, const Request& request, Run& run);

}  // namespace usc::centers
