#include "usc/centers/cost/expected_max.hpp"

#include <algorithm>
#include <functional>

namespace usc::centers {

ExpectedMax::ExpectedMax(const Cloud& cloud, double tolerance)
    : cloud_(cloud), tolerance_(tolerance) {
    if (cloud.atoms() == cloud.objects()) return;
    owners_ = large_vector<std::vector<size_t>>(cloud.atoms());
    for (size_t i = 0; i < cloud.objects(); ++i)
        std::fill(owners_.data() + cloud.begin(i), owners_.data() + cloud.end(i), i);
    passed_ = large_vector<std::vector<double>>(cloud.objects());
}

// A distance that about one atom in 32 exceeds, or 0 if they are few.
double ExpectedMax::sampled_cutoff(const Column& distances) const {
    constexpr size_t probes = 128, beyond = 4;
    if (cloud_.atoms() < 8 * probes) return 0;
    double sample[probes];
    for (size_t p = 0; p < probes; ++p) sample[p] = distances[p * cloud_.atoms() / probes];
    std::nth_element(sample, sample + beyond, sample + probes, std::greater<>());
    return sample[beyond];
}

FarthestPresent ExpectedMax::merge(std::vector<Term>& terms) {
    std::stable_sort(terms.begin(), terms.end(),
                     [](const Term& a, const Term& b) { return a.distance > b.distance; });
    FarthestPresent sum;
    auto term = terms.begin();
    for (; term != terms.end() && sum.survival > rounding; ++term)
        sum.add(term->distance, term->conditional);
    terms.erase(term, terms.end());
    return sum;
}

double ExpectedMax::operator()(const Column& distances, double thinning, double floor) {
    const double* weights = cloud_.weights().data();
    const auto farther = [](const Term& a, const Term& b) {
        return a.distance > b.distance || (a.distance == b.distance && a.atom < b.atom);
    };
    const auto at = [&](size_t position) {
        return terms_.begin() + static_cast<std::ptrdiff_t>(position);
    };
    FarthestPresent sum;
    const double& survival = sum.survival;
    size_t done = 0;
    terms_.clear();
    const auto visit_between = [&](double low, double high, size_t batch) {
        for (size_t atom = 0; atom < cloud_.atoms(); ++atom) {
            if (distances[atom] > low && distances[atom] <= high && weights[atom] > 0)
                terms_.push_back({distances[atom], atom, 0.0, 0.0});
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
                term.conditional = hazard;
                term.chance = sum.add(term.distance, hazard);
            }
        }
    };
    // A search calls again with similar distances, so last time's cutoff rules most atoms out.
    const auto guess = [&] { return std::max(floor, sampled_cutoff(distances)); };
    const double cutoff = last_cutoff_ < 0 ? guess() : std::max(floor, last_cutoff_);
    visit_between(cutoff, HUGE_VAL, last_cutoff_ > 0 ? 256 : 64);
    if (survival > tolerance_ && cutoff > floor) {
        const double lower = std::min(cutoff, guess());
        if (lower < cutoff) visit_between(lower, cutoff, 64);
        if (survival > tolerance_ && lower > floor) visit_between(floor, lower, 64);
    }
    terms_.resize(done);
    last_cutoff_ = survival > tolerance_ ? 0.0 : 0.95 * terms_.back().distance;
    if (!owners_.empty()) {
        for (const Term& term : terms_) passed_[owners_[term.atom]] = 0;
    }
    return sum.cost;
}

}  // namespace usc::centers
