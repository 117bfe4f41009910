#include "usc/centers/k_center/objective.hpp"

#include <algorithm>
#include <numeric>

#include "usc/centers/cost/evaluation.hpp"
#include "usc/centers/solvers/quasi_newton.hpp"

namespace usc::centers {

Reach MaxObjective::reach_of(const Choice& choice) {
    return reach(cloud_, choice.centers.places, cloud_.grouped() ? choice.labels.data() : nullptr,
                 run_);
}

Choice MaxObjective::evaluate(Sites centers) {
    Choice choice{std::move(centers)};
    if (cloud_.grouped())
        choice.labels = assign(cloud_, choice.centers.places, center_label_shape, run_).labels;
    distances_ = reach_of(choice).distances;
    choice.cost = expected_(distances_);
    work_ =
        (choice.centers.size() + 3) * cloud_.site_work() + 800 * expected_.terms().size() + 5000;
    return choice;
}

Choice MaxObjective::refine(Choice best, size_t evaluations, double tolerance) {
    const double mass = std::accumulate(cloud_.weights().begin(), cloud_.weights().end(), 0.0);
    const double heaviest = *std::max_element(cloud_.weights().begin(), cloud_.weights().end());
    Choice current = best;
    for (const double thinning : {0.1, 0.35, 1.0, 1.0}) {
        // With little mass the cost is close to a sum already, and with light atoms it is smooth.
        if (thinning < 1 && (mass * thinning < 0.1 || heaviest < thinning / 2)) continue;
        double typical = 0;
        const auto cost = [&](const Matrix& centers, Matrix& gradient) {
            const Reach reached =
                reach(cloud_, centers, cloud_.grouped() ? current.labels.data() : nullptr, run_);
            const double value = expected_(reached.distances, thinning);
            for (const auto& term : expected_.terms()) {
                const auto c = static_cast<size_t>(reached.labels[term.atom]);
                if (c >= pinned_)
                    cloud_.add_gradient(term.atom, centers.row(c), term.distance, term.chance,
                                        gradient.row(c));
            }
            refining_work_ +=
                static_cast<double>((cloud_.grouped() ? 6 : centers.rows + 3) * cloud_.site_work() +
                                    (800 + 10 * centers.columns) * expected_.terms().size() +
                                    1000 * centers.values.size());
            return value;
        };
        expected_(reach_of(current).distances, thinning);
        if (!expected_.terms().empty()) typical = expected_.terms().front().distance;
        Matrix centers = current.centers.places;
        const double reached = minimize(cloud_.metric(), centers, cost, 0.05 * typical,
                                        evaluations / (thinning < 1 ? 4 : 2),
                                        thinning < 1 ? 10 * tolerance : tolerance, run_);
        current.centers = Sites::anywhere(std::move(centers));
        current.cost = reached;
        if (thinning == 1) best.improve(current);
        if (thinning < 1 || cloud_.grouped()) best.improve(current = evaluate(current.centers));
        if (thinning == 1) current = best;
    }
    return best;
}

bool MaxObjective::relabel_object(Choice& choice, size_t object, Column& distances) {
    const size_t first = cloud_.begin(object), last = cloud_.end(object);
    std::fill(distances.data() + first, distances.data() + last, 0.0);
    expected_(distances);
    // With M the maximum over the others, an atom at distance d adds E max(d - M, 0).
    const auto& terms = expected_.terms();
    std::vector<double> chance_below(terms.size() + 1), sum_below(terms.size() + 1);
    double none = 1;
    for (const auto& term : terms) none -= term.chance;
    chance_below.back() = std::max(none, 0.0);
    for (size_t t = terms.size(); t-- > 0;) {
        chance_below[t] = chance_below[t + 1] + terms[t].chance;
        sum_below[t] = sum_below[t + 1] + terms[t].chance * terms[t].distance;
    }
    const auto added_at = [&](size_t c) {
        double added = 0;
        for (size_t atom = first; atom < last; ++atom) {
            const double d = cloud_.distance(atom, choice.centers.places.row(c));
            const auto t = static_cast<size_t>(
                std::partition_point(terms.begin(), terms.end(),
                                     [&](const auto& term) { return term.distance >= d; }) -
                terms.begin());
            added += cloud_.weights()[atom] * (chance_below[t] * d - sum_below[t]);
        }
        return added;
    };
    const auto before = static_cast<size_t>(choice.labels[object]);
    size_t label = before;
    double least = added_at(before) - 1e-6 * choice.cost;
    for (size_t c = 0; c < choice.centers.size(); ++c) {
        if (const double added = added_at(c); added < least) least = added, label = c;
    }
    choice.labels[object] = static_cast<std::int64_t>(label);
    for (size_t atom = first; atom < last; ++atom)
        distances[atom] = cloud_.distance(atom, choice.centers.places.row(label));
    return label != before;
}

void MaxObjective::relabel(Choice& choice, size_t most_objects) {
    if (!cloud_.grouped()) return;
    Column distances = reach_of(choice).distances;
    bool changed = true;
    for (size_t sweep = 0;; ++sweep) {
        choice.cost = expected_(distances);
        if (!changed || sweep == 4) return;
        std::vector<double> blame(cloud_.objects());
        for (const auto& term : expected_.terms())
            blame[expected_.object_of(term.atom)] -= term.chance * term.distance;
        changed = false;
        for (const size_t object : smallest(blame.data(), blame.size(), most_objects)) {
            if (blame[object] < 0) changed |= relabel_object(choice, object, distances);
            run_.checkpoint();
        }
    }
}

}  // namespace usc::centers
