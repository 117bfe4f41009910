#include "usc/centers/k_center/swaps.hpp"

#include <algorithm>
#include <functional>
#include <tuple>

#include "usc/centers/cost/evaluation.hpp"
#include "usc/centers/solvers/swap_search.hpp"

namespace usc::centers {
namespace {

// Estimates a swap's cost from the few clients that are far out, which is quick, and for most swaps
// needs only the first one or two. It treats atoms as independent, and distances below a floor,
// which the maximum seldom falls to, as at that floor.
class SwapScreen {
  public:
    SwapScreen(const Cloud& cloud, const Matrix& centers, Run& run)
        : cloud_(cloud), centers_(centers), far_(centers.rows), distances_(cloud.atoms()) {
        CostTable table(cloud, centers, cloud.grouped() ? center_label_shape : Shape{});
        const SwapSearch state(table.keep(run), numbers_below(centers.rows), run);
        const auto farthest = [&](size_t client, size_t center) {
            double largest = 0;
            for (size_t atom = cloud.first_atom(client); atom < cloud.first_atom(client + 1);
                 ++atom) {
                if (cloud.weights()[atom] > 0)
                    largest = std::max(largest, cloud.distance(atom, centers.row(center)));
            }
            return Far{largest, client, center};
        };
        for (size_t i = 0; i < cloud.clients(); ++i)
            current_.push_back(farthest(i, state.owner(i)));
        keep_far(current_);
        for (const Far& far : current_) gather(far, nullptr);
        double survival = 1;
        std::sort(terms_.begin(), terms_.end(), std::greater<>());
        for (const auto& [distance, weight] : terms_) {
            if ((survival *= 1 - weight) > 0.01) continue;
            floor_ = 0.97 * distance;
            break;
        }
        keep_far(current_);
        cost_ = estimate(current_, nullptr, HUGE_VAL);
        for (size_t i = 0; i < cloud.clients(); ++i)
            far_[state.owner(i)].push_back(centers.rows > 1 ? farthest(i, state.runner_up(i))
                                                            : Far{HUGE_VAL, i, 0});
        for (size_t slot = 0; slot < centers.rows; ++slot) {
            std::copy_if(current_.begin(), current_.end(), std::back_inserter(far_[slot]),
                         [&](const Far& far) { return far.center != slot; });
            keep_far(far_[slot]);
            work += 30 * current_.size();
        }
        work += (centers.rows + 8) * cloud.site_work() + 1500 * cloud.clients();
    }

    double cost() const { return cost_; }
    // Whether a site would help even as an extra center.
    bool helps(const double* site) { return estimate(current_, site, cost_) < cost_; }
    double cost_of(size_t slot, const double* site, double limit) {
        return estimate(far_[slot], site, limit);
    }

    size_t work = 0;

  private:
    struct Far {
        double distance;  // That of its farthest atom.
        size_t client, center;
    };

    void keep_far(std::vector<Far>& clients) const {
        clients.erase(std::remove_if(clients.begin(), clients.end(),
                                     [&](const Far& far) { return far.distance <= floor_; }),
                      clients.end());
        std::sort(clients.begin(), clients.end(), [](const Far& a, const Far& b) {
            return std::tie(b.distance, a.client) < std::tie(a.distance, b.client);
        });
    }

    // Adds a client's atoms to the terms, at its center or at the site, whichever it prefers.
    void gather(const Far& far, const double* site) {
        const size_t first = cloud_.first_atom(far.client),
                     last = cloud_.first_atom(far.client + 1);
        const auto add = [&](size_t atom, double distance) {
            if (distance > floor_ && cloud_.weights()[atom] > 0)
                terms_.emplace_back(distance, cloud_.weights()[atom]);
        };
        work += (last - first) * (60 + 10 * cloud_.center_width());
        if (last - first == 1)
            return add(first,
                       site ? std::min(far.distance, cloud_.distance(first, site)) : far.distance);
        double preference = site ? 0 : 1;
        for (size_t atom = first; atom < last; ++atom) {
            const double kept = cloud_.distance(atom, centers_.row(far.center)),
                         moved = site ? cloud_.distance(atom, site) : kept;
            distances_[atom] = {kept, moved};
            preference += cloud_.weights()[atom] *
                          (moved * moved * moved * moved - kept * kept * kept * kept);
        }
        const bool stays = preference >= 0 && far.distance < HUGE_VAL;
        for (size_t atom = first; atom < last; ++atom)
            add(atom, stays ? distances_[atom].first : distances_[atom].second);
    }

    // Returns `limit` as soon as the cost is sure to reach it.
    double estimate(const std::vector<Far>& clients, const double* site, double limit) {
        terms_.clear();
        // The first to appear, in any order and of any subset, is no farther than the maximum.
        double least = floor_, survival = 1;
        const auto visit = [&](const std::pair<double, double>& term) {
            least += survival * term.second * (term.first - floor_);
            survival *= 1 - term.second;
        };
        for (const Far& far : clients) {
            const size_t known = terms_.size();
            gather(far, site);
            for (size_t t = known; t < terms_.size(); ++t) {
                if (terms_[t].first > limit) visit(terms_[t]);
            }
            if (least >= limit) return limit;
        }
        work += 300 * terms_.size();
        std::sort(terms_.begin(), terms_.end(), std::greater<>());
        least = floor_, survival = 1;
        std::for_each(terms_.begin(), terms_.end(), visit);
        return least;
    }

    const Cloud& cloud_;
    const Matrix& centers_;
    double floor_ = 0, cost_ = 0;
    std::vector<Far> current_;
    std::vector<std::vector<Far>> far_;  // For each center, the far clients if it closed.
    std::vector<std::pair<double, double>> terms_, distances_;
};

}  // namespace

Choice swap_exactly(const Cloud& cloud, const Sites& pool, std::vector<size_t>& open,
                    MaxObjective& objective, double& budget, Run& run) {
    constexpr size_t most_trials = 4;
    Choice best = objective.evaluate(pool.pick(open));
    for (bool improved = true; improved && budget > 0 && best.cost > 0;) {
        const Matrix centers = best.centers.places;
        SwapScreen screen(cloud, centers, run);
        std::vector<std::tuple<double, size_t, size_t>> moves;
        for (size_t site = 0; site < pool.size() && static_cast<double>(screen.work) < budget;
             ++site) {
            if (site % 64 == 0) run.checkpoint();
            if (!screen.helps(pool.places.row(site))) continue;
            for (size_t slot = objective.pinned(); slot < open.size(); ++slot) {
                const double cost = screen.cost_of(slot, pool.places.row(site), screen.cost());
                if (cost < screen.cost()) moves.emplace_back(cost, slot, site);
            }
        }
        std::sort(moves.begin(), moves.end());
        budget -= static_cast<double>(screen.work);
        improved = false;
        for (size_t move = 0; move < std::min(moves.size(), most_trials) && !improved; ++move) {
            std::vector<size_t> trial = open;
            trial[std::get<1>(moves[move])] = std::get<2>(moves[move]);
            improved = best.improve(objective.evaluate(pool.pick(trial)));
            budget -= static_cast<double>(objective.work());
            if (improved) open = std::move(trial);
        }
    }
    return best;
}

}  // namespace usc::centers
