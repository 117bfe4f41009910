#include "usc/centers/k_median/exact.hpp"

#include <algorithm>

#include "usc/centers/cost/distance_sums.hpp"
#include "usc/centers/solvers/refinement.hpp"
#include "usc/support/parallel.hpp"

namespace usc::centers {
namespace {

// Sorted weighted numbers, with the best center and cost of any run of them.
class Line {
  public:
    Line(const Cloud& cloud, unsigned squarings) : squared_(squarings) {
        std::vector<std::pair<double, double>> atoms;
        for (size_t atom = 0; atom < cloud.atoms(); ++atom) {
            if (cloud.weights()[atom] > 0)
                atoms.emplace_back(cloud.at(atom, 0), cloud.weights()[atom]);
        }
        std::sort(atoms.begin(), atoms.end());
        origin_ = atoms[atoms.size() / 2].first;
        for (const auto& [place, weight] : atoms) {
            const double x = place - origin_;
            places_.push_back(place);
            mass_.push_back(mass_.back() + weight);
            sum_.push_back(sum_.back() + weight * x);
            squares_.push_back(squares_.back() + weight * x * x);
        }
    }

    size_t size() const { return places_.size(); }

    // More than the rounding error in one `cost`.
    double rounding() const {
        const double width = places_.back() - places_.front();
        return 1e-15 * std::sqrt(static_cast<double>(size()) + 16) * mass_.back() *
               (squared_ ? width * width : width);
    }

    double center(size_t first, size_t last) const {
        if (!squared_ || !(mass_[last] > mass_[first])) return places_[median(first, last)];
        return std::clamp(origin_ + (sum_[last] - sum_[first]) / (mass_[last] - mass_[first]),
                          places_[first], places_[last - 1]);
    }

    double cost(size_t first, size_t last) const {
        if (squared_) {
            const double x = center(first, last) - origin_;
            return squares_[last] - squares_[first] - 2 * x * (sum_[last] - sum_[first]) +
                   x * x * (mass_[last] - mass_[first]);
        }
        const size_t m = median(first, last);
        return (places_[m] - origin_) * (2 * mass_[m] - mass_[first] - mass_[last]) + sum_[first] +
               sum_[last] - 2 * sum_[m];
    }

  private:
    size_t median(size_t first, size_t last) const {
        const double* found =
            std::lower_bound(&mass_[first + 1], &mass_[last], (mass_[first] + mass_[last]) / 2);
        return static_cast<size_t>(found - mass_.data()) - 1;
    }

    bool squared_;
    double origin_;
    std::vector<double> places_, mass_{0}, sum_{0}, squares_{0};
};

// One more cluster. The last cluster's start never moves left as its end moves right, so divide and
// conquer needs only n log n costs.
struct Layer {
    const Line& line;
    const std::vector<double>& before;
    std::vector<double>& costs;
    std::vector<size_t>& starts;
    Run& run;

    void fill(size_t first_end, size_t last_end, size_t first_start, size_t last_start) {
        if (first_end > last_end) return;
        if (last_end - first_end > 1000) run.checkpoint();
        const size_t end = (first_end + last_end) / 2;
        costs[end] = HUGE_VAL;
        for (size_t start = first_start; start <= std::min(last_start, end - 1); ++start) {
            const double cost = before[start] + line.cost(start, end);
            if (cost < costs[end]) costs[end] = cost, starts[end] = start;
        }
        fill(first_end, end - 1, first_start, starts[end]);
        fill(end + 1, last_end, starts[end], last_start);
    }
};

void adopt(const SumProblem& problem, Choice& choice, const Sites& centers, Run& run) {
    Sites filled = choice.centers.starting_with(centers);
    const double cost = assign(problem.cloud, filled.places, problem.shape(), run).total;
    choice.improve({std::move(filled), cost});
}

// The best center for a whole cloud, with a lower bound in place of its cost.
Choice one_center(const Cloud& cloud, unsigned squarings, Run& run) {
    if (!squarings) {
        Choice median = one_median(cloud, run);
        median.cost = one_median_bound(cloud, median.centers.places, run);
        return median;
    }
    Sites mean = atom_sites(cloud, {0});
    const Labels labels(cloud.objects(), 0);
    // The second step removes the rounding of the first, which may have been long.
    for (size_t step = 0; step < 2; ++step) settle(cloud, mean.places, labels, 1, 1, run);
    // What rounding still leaves between this and the mean comes off the bound.
    const DistanceSums sums = accumulate(cloud, mean.places, labels, 1, run);
    double bound = sums.cost[0] * (1 - 1e-10);
    for (size_t j = 0; j < cloud.dimensions(); ++j) {
        const double slope = sums.gradient(0, j), curvature = sums.curvature(0, j);
        if (curvature > 0) bound -= slope * (slope / curvature) / 2;
    }
    return {mean, std::max(bound, 0.0)};
}

}  // namespace

std::optional<double> solve_on_line(const SumProblem& problem, Choice& choice, double budget,
                                    Run& run) {
    const Cloud& cloud = problem.cloud;
    const auto cells = static_cast<double>(cloud.atoms() * problem.k);
    if (cloud.dimensions() > 1 || cloud.wraps() || cloud.grouped() || cells > 2e7 ||
        cells * 3000 > budget)
        return std::nullopt;
    const Line line(cloud, problem.squarings);
    const size_t n = line.size(), k = std::min(problem.k, n);
    std::vector<double> costs(n + 1, HUGE_VAL);
    costs[0] = 0;
    std::vector<std::vector<size_t>> starts(k, std::vector<size_t>(n + 1));
    for (size_t c = 0; c < k; ++c) {
        const std::vector<double> before = costs;
        Layer{line, before, costs, starts[c], run}.fill(c + 1, n, c, c == 0 ? 0 : n);
    }
    Matrix centers(k, 1);
    for (size_t c = k, end = n; c-- > 0; end = starts[c][end])
        centers(c, 0) = line.center(starts[c][end], end);
    adopt(problem, choice, Sites::anywhere(std::move(centers)), run);
    return costs[n] - 8 * static_cast<double>(k) * line.rounding();
}

std::optional<double> solve_by_subsets(const SumProblem& problem, Choice& choice, double budget,
                                       Run& run) {
    const Cloud& cloud = problem.cloud;
    if (cloud.metric() == Metric::haversine || cloud.wraps()) return std::nullopt;
    if (problem.k == 1) {
        const Choice best = one_center(cloud, problem.squarings, run);
        adopt(problem, choice, best.centers, run);
        return best.cost;
    }
    std::vector<size_t> clients;
    for (size_t i = 0; i < cloud.objects() && clients.size() <= 20; ++i) {
        if (cloud.mass(i) > 0) clients.push_back(i);
    }
    const size_t subsets = size_t{1} << clients.size();
    const size_t work_each = (problem.squarings ? 3 : 40) * (5 * cloud.site_work() + 5000);
    if (static_cast<double>(subsets * work_each) +
            5 * static_cast<double>(problem.k) * std::pow(3.0, clients.size()) >
        budget)
        return std::nullopt;
    const auto center_of = [&](size_t set) {
        std::vector<size_t> members;
        for (size_t s = 0; s < clients.size(); ++s) {
            if (set >> s & 1) members.push_back(clients[s]);
        }
        return one_center(cloud.subset(members, std::vector(members.size(), 1.0)),
                          problem.squarings, run);
    };
    // costs[c][set] is the least cost of a set with c + 1 centers.
    std::vector<std::vector<double>> costs(std::min(problem.k, clients.size()),
                                           std::vector<double>(subsets));
    parallel_blocks(run, subsets - 1, 32, [&](size_t begin, size_t end, size_t) {
        for (size_t set = begin + 1; set <= end; ++set) costs[0][set] = center_of(set).cost;
    });
    // The cluster of a set's first member, and the cost with it.
    const auto best_part = [&](size_t c, size_t set) {
        const size_t others = set & (set - 1);
        std::pair best{costs[0][set], set};
        for (size_t rest = others; c > 0 && rest > 0; rest = (rest - 1) & others)
            best = std::min(best, {costs[0][set ^ rest] + costs[c - 1][rest], set ^ rest});
        return best;
    };
    for (size_t c = 1; c < costs.size(); ++c) {
        parallel_blocks(run, subsets, 256, [&](size_t begin, size_t end, size_t) {
            for (size_t set = begin; set < end; ++set) costs[c][set] = best_part(c, set).first;
        });
    }
    Sites centers;
    for (size_t c = costs.size() - 1, set = subsets - 1; set > 0; --c) {
        const size_t part = best_part(c, set).second;
        centers.append(center_of(part).centers);
        set ^= part;
    }
    adopt(problem, choice, centers, run);
    return costs.back().back();
}

}  // namespace usc::centers
