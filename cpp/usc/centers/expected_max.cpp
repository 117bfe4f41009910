#include "usc/centers/expected_max.hpp"

#include <algorithm>

namespace usc::centers {

ExpectedMax::ExpectedMax(const Cloud& cloud, double tolerance)
    : cloud_(cloud), tolerance_(tolerance) {
    if (cloud.atoms() == cloud.objects()) return;
    owners_.reserve(cloud.atoms());
    for (size_t i = 0; i < cloud.objects(); ++i) owners_.resize(cloud.end(i), i);
    passed_.resize(cloud.objects());
}

double ExpectedMax::operator()(const Column& distances, double thinning) {
    const double* weights = cloud_.weights().data();
    const auto farther = [](const Term& a, const Term& b) {
        return a.distance > b.distance || (a.distance == b.distance && a.atom < b.atom);
    };
    const auto at = [&](size_t position) {
        return terms_.begin() + static_cast<std::ptrdiff_t>(position);
    };
    double cost = 0, reached = 0, survival = 1;
    size_t done = 0;
    terms_.clear();
    const auto visit_between = [&](double low, double high, size_t batch) {
        for (size_t atom = 0; atom < cloud_.atoms(); ++atom) {
            if (distances[atom] > low && distances[atom] <= high && weights[atom] > 0)
                terms_.push_back({distances[atom], atom, 0.0});
        }
        for (; done < terms_.size() && survival > tolerance_; batch *= 4) {
            const size_t end = terms_.size() - done < 2 * batch ? terms_.size() : done + batch;
            std::nth_element(at(done), at(end), terms_.end(), farther);
            std::sort(at(done), at(end), farther);
            for (; done < end && survival > tolerance_; ++done) {
                Term& term = terms_[done];
                double hazard = weights[term.atom] * thinning;
                if (!owners_.empty()) {
                    double& passed = passed_[owners_[term.atom]];
                    const double left = 1 - passed;
                    passed += hazard;
                    hazard = hazard < left ? hazard / left : 1.0;
                }
                term.chance = survival * hazard;
                cost += term.chance * term.distance;
                reached += term.chance;
                // Each form is the accurate one on its side.
                survival = reached < 0.5 ? 1 - reached : survival * (1 - hazard);
            }
        }
    };
    // A search calls again with similar distances, so last time's cutoff rules most atoms out.
    visit_between(last_cutoff_, HUGE_VAL, last_cutoff_ > 0 ? 256 : 64);
    if (survival > tolerance_ && last_cutoff_ > 0) visit_between(0.0, last_cutoff_, 64);
    terms_.resize(done);
    last_cutoff_ = survival > tolerance_ ? 0.0 : 0.95 * terms_.back().distance;
    if (!owners_.empty()) {
        for (const Term& term : terms_) passed_[owners_[term.atom]] = 0;
    }
    return cost;
}

}  // namespace usc::centers
