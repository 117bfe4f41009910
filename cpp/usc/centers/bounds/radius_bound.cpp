#include "usc/centers/bounds/radius_bound.hpp"

#include <numeric>

#include "usc/centers/cost/evaluation.hpp"
#include "usc/centers/cost/expected_max.hpp"
#include "usc/centers/solvers/lagrangian.hpp"

namespace usc::centers {
namespace {

constexpr double budget = 1.2e10;
constexpr size_t most_rungs = 32;
// A hazard at which the tail is as good as 1.
constexpr double ample = 7;

struct Rung {
    double radius;
    double hazard;  // No k sites leave less at this radius or beyond.
    Column prices;
};

class RadiusBound {
  public:
    RadiusBound(const Cloud& cloud, const Balls& sites, size_t k, size_t pinned,
                const Matrix& centers, Run& run)
        : cloud_(cloud),
          k_(k - pinned),
          run_(run),
          distances_(cloud.atoms(), sites.radii.size(), cloud.site_work(),
                     [&](size_t site, double* out) {
                         cloud.distances(sites.middles.row(site), 0, padded(cloud.atoms()), out);
                         for (size_t atom = 0; sites.radii[site] > 0 && atom < cloud.atoms();
                              ++atom)
                             out[atom] = std::max(0.0, out[atom] - sites.radii[site]);
                     }),
          hazards_(cloud.client_masses()) {
        distances_.keep(run);
        for (size_t c = 0; c < pinned; ++c)
            cloud.distances(centers.row(c), 0, padded(cloud.atoms()),
                            to_pinned_.emplace_back(padded(cloud.atoms())).data());
        closeness_.resize(distances_.sites());
        for (double& hazard : hazards_) hazard = hazard_of(hazard);
        for (const double weight : cloud.weights())
            lightest_ = weight > 0 ? std::min(lightest_, hazard_of(weight)) : lightest_;
        const Labels labels =
            cloud.grouped() ? assign(cloud, centers, center_label_shape, run).labels : Labels{};
        reached_ = reach(cloud, centers, cloud.grouped() ? labels.data() : nullptr, run).distances;
    }

    double solve(double ceiling) {
        double farthest = 0;
        for (size_t atom = 0; atom < cloud_.atoms(); ++atom)
            farthest = cloud_.weights()[atom] > 0 ? std::max(farthest, reached_[atom]) : farthest;
        if (farthest == 0) return 0;
        run_.plan(most_rungs);
        rungs_ = {{0, std::accumulate(hazards_.begin(), hazards_.end(), 0.0), {}}};
        rungs_.push_back(rung_at(farthest, nullptr));
        while (rungs_.size() < most_rungs && split(ceiling)) run_.advance();
        double bound = 0;
        for (size_t j = 1; j < rungs_.size(); ++j)
            bound += width(j) * probability_of(rungs_[j].hazard);
        if (bound < 0.998 * ceiling) bound = std::max(bound, coupled(ceiling));
        return bound * (1 - 1e-12);
    }

    // For each site, how near its surplus came to the best, summed over the radii.
    const std::vector<double>& closeness() const { return closeness_; }

  private:
    double width(size_t j) const { return rungs_[j].radius - rungs_[j - 1].radius; }

    // Halves the step in which the tail could hide most. Returns false if none hides much.
    bool split(double ceiling) {
        size_t widest = 0;
        double most = 0, total = 0;
        for (size_t j = 1; j < rungs_.size(); ++j) {
            const double hidden = width(j) * (probability_of(rungs_[j - 1].hazard) -
                                              probability_of(rungs_[j].hazard));
            total += hidden;
            if (hidden > most) most = hidden, widest = j;
        }
        if (total <= 0.002 * ceiling) return false;
        Rung rung = rung_at(rungs_[widest].radius - width(widest) / 2, &rungs_[widest]);
        for (size_t j = 0; j < widest; ++j)
            rungs_[j].hazard = std::max(rungs_[j].hazard, rung.hazard);
        rungs_.insert(rungs_.begin() + static_cast<std::ptrdiff_t>(widest), std::move(rung));
        return true;
    }

    // Each client's hazard of being at least `radius` away.
    void hazards_beyond(const double* distances, double radius, double* out) const {
        if (!cloud_.grouped())
            return site_kernels().weights_beyond(distances, hazards_.data(), hazards_.size(),
                                                 radius, out);
        std::fill_n(out, hazards_.size(), 0.0);
        for (size_t i = 0; i < cloud_.objects(); ++i) {
            double beyond = 0;
            size_t count = 0;
            for (size_t atom = cloud_.begin(i); atom < cloud_.end(i); ++atom) {
                beyond += distances[atom] >= radius ? cloud_.weights()[atom] : 0.0;
                count += distances[atom] >= radius;
            }
            if (count > 0)
                out[i] = count == cloud_.end(i) - cloud_.begin(i) ? hazards_[i] : hazard_of(beyond);
        }
    }

    // A table whose columns are `convert(distances, out)`.
    template <class Convert>
    CostTable table_of(size_t work, Convert convert) const {
        CostTable table(cloud_.clients(), distances_.sites(), distances_.column_work() + work,
                        [this, convert](size_t site, double* out) {
                            Column scratch;
                            convert(distances_.column(site, scratch), out);
                        });
        if (to_pinned_.empty()) return table;
        Column ceilings(hazards_.size(), HUGE_VAL), costs(hazards_.size());
        for (const Column& distances : to_pinned_) {
            convert(distances.data(), costs.data());
            for (size_t i = 0; i < costs.size(); ++i) ceilings[i] = std::min(ceilings[i], costs[i]);
        }
        return table.capped(std::move(ceilings));
    }

    Rung rung_at(double radius, const Rung* outer) {
        Column prices(hazards_.size());
        hazards_beyond(reached_.data(), radius, prices.data());
        const double left = std::accumulate(prices.begin(), prices.end(), 0.0);
        Column scales = hazards_;
        for (double& scale : scales) scale = std::min(scale, 1.0);
        if (outer && outer->hazard > 0) {
            prices = outer->prices;
        } else {
            hazards_beyond(reached_.data(), 0.8 * radius, prices.data());
            const double sum = std::accumulate(prices.begin(), prices.end(), 0.0);
            for (double& price : prices) price *= std::min(1.0, 3 * ample / sum);
        }
        CostTable table = table_of(cloud_.grouped() ? 15 * cloud_.atoms() : 0,
                                   [this, radius](const double* distances, double* out) {
                                       hazards_beyond(distances, radius, out);
                                   });
        if (cloud_.grouped()) table.keep(run_);
        LagrangianBound lagrangian(table, k_, PriceAscent(std::move(prices), std::move(scales)),
                                   run_);
        const double enough = lightest_ >= ample ? 1e-6 : std::min(ample, 0.997 * left);
        climb(lagrangian, std::min(left, 2 * ample), enough, budget / most_rungs);
        // If anything is left, a whole atom is.
        const double hazard =
            lagrangian.value() > 0 ? std::max(lagrangian.value(), lightest_) : 0.0;
        return {radius, std::max(hazard, outer ? outer->hazard : 0.0),
                lagrangian.ascent().prices()};
    }

    void climb(LagrangianBound& lagrangian, double target, double enough, double work) {
        const size_t stages = steps_within(work, lagrangian.stage_work(), 4, 40);
        for (size_t stage = 0;
             stage < stages && lagrangian.value() < enough && !lagrangian.stalled(); ++stage)
            lagrangian.raise(target, enough, run_);
        const std::vector<double>& deficits = lagrangian.deficits();
        const double best = *std::min_element(deficits.begin(), deficits.end());
        for (size_t site = 0; best < 0 && lagrangian.value() > 0 && site < deficits.size(); ++site)
            closeness_[site] += std::pow(deficits[site] / best, 8);
    }

    double coupled(double ceiling) {
        // Step j ends at rung j, and the last has no end. In each, a solution that costs no more
        // than the ceiling has a hazard between `low` and `high`, where the tail is above its
        // chord.
        const size_t steps = rungs_.size();
        std::vector<double> radii, slopes(steps), rises(steps);
        double constant = 0, outer_cost = 0;
        for (size_t j = steps; j > 0; --j) {
            const double low = j < steps ? rungs_[j].hazard : 0.0, inner = rungs_[j - 1].radius;
            if (j < steps) outer_cost += width(j) * probability_of(low);
            const double most_tail = inner > 0 ? (ceiling - outer_cost) / inner : 1.0;
            const double high =
                std::min(rungs_[0].hazard, most_tail < 1 ? -std::log1p(-most_tail) : HUGE_VAL);
            slopes[j - 1] =
                std::exp(-low) * (high > low ? probability_of(high - low) / (high - low) : 1.0);
            if (j < steps) constant += width(j) * (probability_of(low) - slopes[j - 1] * low);
        }
        for (size_t j = 0; j < steps; ++j) {
            radii.push_back(rungs_[j].radius);
            if (j > 0) rises[j] = rises[j - 1] + slopes[j - 1] * width(j);
        }
        // An object's hazard is at least the sum of its atoms'.
        Column weights = cloud_.weights();
        for (double& weight : weights) weight = hazard_of(weight);
        const auto convert = [&](const double* distances, double* out) {
            std::fill_n(out, hazards_.size(), 0.0);
            for (size_t i = 0; i < cloud_.clients(); ++i) {
                for (size_t atom = cloud_.first_atom(i); atom < cloud_.first_atom(i + 1); ++atom) {
                    size_t j = 0;
                    for (size_t half = most_rungs / 2; half > 0; half /= 2)
                        j += j + half < steps && radii[j + half] <= distances[atom] ? half : 0;
                    out[i] += weights[atom] * (rises[j] + slopes[j] * (distances[atom] - radii[j]));
                }
            }
        };
        Column prices(hazards_.size());
        convert(reached_.data(), prices.data());
        const double target = std::accumulate(prices.begin(), prices.end(), 0.0);
        CostTable table = table_of(100 * cloud_.atoms(), convert);
        LagrangianBound lagrangian(table.keep(run_), k_,
                                   PriceAscent(std::move(prices), cloud_.client_masses()), run_);
        climb(lagrangian, target, target - 0.001 * ceiling, budget / 6);
        return std::min(ceiling, constant + lagrangian.value());
    }

    const Cloud& cloud_;
    size_t k_;
    Run& run_;
    CostTable distances_;
    Column hazards_, reached_;
    std::vector<Column> to_pinned_;
    std::vector<double> closeness_;
    double lightest_ = HUGE_VAL;
    std::vector<Rung> rungs_;  // By rising radius, from 0.
};

}  // namespace

double bound_by_radii(const Cloud& cloud, const Balls& sites, size_t k, size_t pinned,
                      const Matrix& centers, double ceiling, Run& run,
                      std::vector<double>* interest) {
    RadiusBound search(cloud, sites, k, std::min(pinned, k - 1), centers, run);
    const double bound = search.solve(ceiling);
    if (interest) {
        *interest = search.closeness();
        for (size_t site = 0; site < interest->size(); ++site)
            (*interest)[site] *= sites.radii[site];
    }
    return bound;
}

}  // namespace usc::centers
