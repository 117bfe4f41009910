#include "usc/subspace/mixture/births.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "usc/mixture/likelihood.hpp"
#include "usc/mixture/maximization.hpp"
#include "usc/subspace/mixture/boxes.hpp"
#include "usc/subspace/mixture/group.hpp"
#include "usc/support/log_gamma.hpp"
#include "usc/support/parallel_items.hpp"

namespace usc::subspace {
namespace {

// Proposals are tried best first, until so many in a row have failed.
constexpr size_t most_failures = 8;
// A component is first fitted among so many neighbours, and among more if it takes a large part of
// them.
constexpr size_t first_surroundings = 256;

// The logarithm of how unlikely it is that a Poisson count with this mean reaches `count`.
double surprise(double count, double log_mean) {
    const double log_ratio = std::log(count) - log_mean;
    return log_ratio > 0 ? count * (log_ratio - 1 + std::exp(-log_ratio)) : 0;
}

// Fits components one at a time, among those of the mixture and those born before.
class Nursery {
  public:
    Nursery(const Scored& now, const Space& space, double total, bool final, Run& run)
        : final_(final),
          space_(space),
          run_(run),
          total_(total),
          pool_(now.pool()),
          all_(now.mixture) {}

    const Mixture& all() const { return all_; }

    // Returns the component if it pays.
    std::optional<Component> fit_among(Table& table, Component start, bool held = false) {
        if (!held) hold(table, all_, run_);
        const Sums without = expectation(table, {}, run_);
        Fitting fitting;
        fitting.pool = &pool_;
        fitting.total = total_;
        if (final_) fitting.entropy_weight = birth_entropy_share;
        // The cost counts the places where a chance clump could be, but not its sizes and shapes;
        // nor, among all rows, the ripples that a fit to a sample leaves.
        fitting.goal = without.log_likelihood - fitting.entropy_weight * without.entropy +
                       std::log(total_) / (final_ ? 1 : 3);
        start.weight /= total_;
        start.covariance = in_form_of(all_[0].covariance, std::move(start.covariance));
        Scored with = fit(table, {std::move(start)}, space_, fitting, run_);
        if (!(with.score > fitting.goal) || with.sums.components[0].count < fewest_members)
            return std::nullopt;
        const double dues =
            (birth_entropy_share - fitting.entropy_weight) * (with.sums.entropy - without.entropy);
        if (with.score - dues < fitting.goal &&
            !is_peak(as_observed(with.mixture[0], with.sums.components[0])))
            return std::nullopt;
        return std::move(with.mixture[0]);
    }

    void adopt(const Component& component) {
        all_.push_back(component);
        births.components.push_back(component);
    }

    Births births;

  private:
    bool is_peak(const Component& born) const {
        for (size_t j = 0; j < born.mean.size(); ++j) {
            if (pool_.variances[j] < peak_ratio * peak_ratio * diagonal(born.covariance, j))
                return false;
        }
        return std::none_of(all_.begin(), all_.end(), [&](const Component& other) {
            return could_be_cusp(born, other, other.weight * total_);
        });
    }

    const bool final_;
    const Space& space_;
    Run& run_;
    const double total_;
    const Pool pool_;
    Mixture all_;
};

class Places : public Source {
  public:
    explicit Places(std::vector<const Vector*> places) : places_(std::move(places)) {}
    size_t columns() const override { return places_[0]->size(); }
    const Matrix& shared_errors() const override { return none_; }
    void read(size_t i, Pdf& pdf) const override { pdf = {Errors::shared, *places_[i], {}, {0}}; }

  private:
    std::vector<const Vector*> places_;
    Matrix none_;
};

Vector log_densities(std::vector<const Vector*> places, const Mixture& mixture, Run& run) {
    Vector logs(places.size());
    for_each_block(Places(std::move(places)), logs.size(), mixture, run,
                   [&](const Block& block, const Responsibilities& found) {
                       for (size_t i = 0; i < block.places.size(); ++i)
                           logs[block.places[i]] = found.log_likelihoods()[i];
                   });
    return logs;
}

}  // namespace

Births births_by_contrast(const Source& source, const Vector& weights, const Neighbours& neighbours,
                          const Scored& now, const Space& space, bool final, Run& run) {
    const std::vector<Neighbours::Peak>& peaks = neighbours.peaks();
    if (peaks.empty()) return {};
    const size_t d = source.columns();
    const auto n = static_cast<double>(weights.size()), half = static_cast<double>(d) / 2;
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    Mixture observed;
    for (size_t c = 0; c < now.size(); ++c)
        observed.push_back(as_observed(now.mixture[c], now.sums.components[c]));
    std::vector<const Vector*> places;
    for (const Neighbours::Peak& peak : peaks) places.push_back(&peak.place);
    const Vector logs = log_densities(places, observed, run);
    const double log_ball = half * std::log(3.141592653589793) - log_gamma(half + 1) + std::log(n);
    const auto surprise_at = [&](double log_density, size_t count, double square) {
        return surprise(static_cast<double>(count),
                        log_density + log_ball + half * std::log(square + 1e-24));
    };

    // A peak's own leaf gives a hint, and all of its neighbours the verdict.
    struct Candidate {
        double surprise;
        size_t peak, count = 0;
        std::vector<Neighbours::Near> near;
    };
    std::vector<Candidate> candidates;
    for (size_t p = 0; p < peaks.size(); ++p) {
        const double hint = surprise_at(logs[p], Neighbours::peak_rank, peaks[p].square);
        if (hint > std::log(n) / 3) candidates.push_back({hint, p, 0, {}});
    }
    const auto sort = [&] {
        std::stable_sort(
            candidates.begin(), candidates.end(),
            [](const Candidate& a, const Candidate& b) { return a.surprise > b.surprise; });
    };
    sort();
    candidates.resize(std::min(
        candidates.size(),
        std::max<size_t>(64, std::min(20'000'000 / (peaks.size() * d), most_components * 2))));
    parallel_items(run, candidates.size(), (peaks.size() + 2000) * d, [&](size_t i) {
        Candidate& one = candidates[i];
        one.near = neighbours.around(peaks[one.peak].place, Vector(d, 1.0), 64);
        one.surprise = 0;
        // The second condition asks for about six times the density, which no ripple of a field
        // has.
        for (size_t count = Neighbours::peak_rank; count < one.near.size(); count += count / 2) {
            const double ratio = surprise_at(logs[one.peak], count, one.near[count].square);
            if (ratio > one.surprise && ratio > static_cast<double>(count))
                one.surprise = ratio, one.count = count;
        }
    });
    sort();

    Nursery nursery(now, space, total, final, run);
    size_t failures = 0;
    for (const Candidate& one : candidates) {
        if (one.surprise < 0.75 * std::log(n) ||
            failures >= most_failures + nursery.births.components.size() +
                            std::min<size_t>(weights.size() / 1000, 100) ||
            nursery.all().size() >= most_components)
            break;
        const Vector& place = peaks[one.peak].place;
        const double square = one.near[one.count].square;
        if (!nursery.births.components.empty()) {
            const double born = log_densities({&place}, nursery.births.components, run)[0];
            if (born > logs[one.peak]) continue;
        }
        std::optional<Component> component =
            Component{static_cast<double>(one.count + 1) * total / n, place,
                      Matrix(1, d, square / static_cast<double>(d + 2) + 1e-12), tail_freedom};
        Rows rows;
        Vector widths(d, 1.0);
        for (size_t count = first_surroundings; component; count *= 4) {
            rows.clear();
            Vector own;
            for (const Neighbours::Near near : neighbours.around(component->mean, widths, count))
                rows.push_back(near.object), own.push_back(weights[near.object]);
            Table table(source, rows, own, run);
            component = nursery.fit_among(table, *component);
            if (!component || rows.size() < count ||
                (count > first_surroundings && 8 * component->weight * total < table.total_weight))
                break;
            component->weight *= total;
            for (size_t j = 0; j < d; ++j)
                widths[j] = std::sqrt(diagonal(component->covariance, j) + 1e-4);
        }
        failures = component ? 0 : failures + 1;
        if (!component) continue;
        nursery.adopt(*component);
        nursery.births.surroundings.insert(nursery.births.surroundings.end(), rows.begin(),
                                           rows.end());
    }
    return std::move(nursery.births);
}

Births births_from_boxes(const Sample& sample, const Shares& shares, const Scored& now,
                         const std::vector<bool>& searched, size_t smallest, const Space& space,
                         Run& run) {
    const size_t d = sample.columns();
    Nursery nursery(now, space, now.total(), false, run);
    for (size_t c = 0; c < now.size() && d > 1; ++c) {
        const Shares::Members& members = shares.members[c];
        Rows places;
        for (size_t i = 0; i < members.places.size(); ++i) {
            if (members.degrees[i] > 0.5) places.push_back(members.places[i]);
        }
        if (searched[c] || static_cast<double>(places.size()) < 8 * fewest_members) continue;
        Matrix columns(d, places.size());
        for (size_t j = 0; j < d; ++j) {
            const double vague = diagonal(now.mixture[c].covariance, j) / 10;
            for (size_t i = 0; i < places.size(); ++i)
                columns(j, i) =
                    sample.variances(places[i], j) > vague ? NAN : sample.points(places[i], j);
        }
        const size_t medoids = 3 * places.size() / smallest + 4;
        const std::vector<Box> boxes = propose_boxes(columns, medoids, Random(0, c), run);

        std::optional<Table> own;
        std::vector<bool> taken(places.size());
        size_t failures = 0;
        for (const Box& box : boxes) {
            if (box.quality < std::log(static_cast<double>(medoids * d)) ||
                failures >= most_failures / 4)
                break;
            if (2 * static_cast<size_t>(std::count_if(box.rows.begin(), box.rows.end(),
                                                      [&](size_t i) { return taken[i]; })) >
                box.rows.size())
                continue;
            Rows inside;
            Vector weights;
            for (const size_t i : box.rows)
                inside.push_back(places[i]), weights.push_back(sample.weights[places[i]]),
                    taken[i] = true;
            const bool held = own && failures > 0;
            if (!own) {
                Vector all;
                for (const size_t place : members.places) all.push_back(sample.weights[place]);
                own.emplace(sample, members.places, all, run);
            }
            const auto component = nursery.fit_among(
                *own, moments_of(sample, inside, weights, is_diagonal(now.mixture[c].covariance)),
                held);
            failures = component ? 0 : failures + 1;
            if (component) nursery.adopt(*component);
        }
    }
    return std::move(nursery.births);
}

}  // namespace usc::subspace
