#include "usc/subspace/mixture/grouping.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "usc/mixture/maximization.hpp"
#include "usc/subspace/mixture/valleys.hpp"

namespace usc::subspace {
namespace {

class Grouping {
  public:
    Grouping(const Sample& sample, const Scored& fit, const Shares& shares, Run& run)
        : sample_(sample),
          shares_(shares),
          run_(run),
          overlaps_(shares.overlaps),
          group_of_(all_rows(fit.size())) {
        for (size_t c = 0; c < fit.size(); ++c)
            total_ += singles_.emplace_back(sample, fit, shares, c).count();
        groups_ = singles_;
        std::stable_sort(overlaps_.begin(), overlaps_.end(),
                         [&](const auto& a, const auto& b) { return share_of(a) > share_of(b); });
    }

    Groups run() {
        unite_continuous();
        for (size_t c = 0; c < singles_.size(); ++c) {
            if (is_peak_in_the_rest(c)) detach(c);
        }
        return sort_out(common());
    }

  private:
    double share_of(const Shares::Overlap& overlap) const {
        return overlap.common /
               std::min(singles_[overlap.first].count(), singles_[overlap.second].count());
    }

    // What each two groups share.
    Matrix common() const {
        Matrix shared(groups_.size(), groups_.size());
        for (const Shares::Overlap& overlap : overlaps_) {
            const size_t first = group_of_[overlap.first], second = group_of_[overlap.second];
            if (first != second) shared(first, second) = shared(second, first) += overlap.common;
        }
        return shared;
    }

    double doubt(const Matrix& shared, size_t g) const {
        return std::accumulate(shared.row(g), shared.row(g + 1), 0.0) / groups_[g].count();
    }

    void unite(size_t first, size_t second) {
        std::replace(group_of_.begin(), group_of_.end(), second, first);
        groups_[first].absorb(groups_[second]);
    }

    // A compact cluster rises from its field with no valley. It is denser than the field anywhere,
    // or stands where that is thin; the corner of a flat population does neither. Its whole group
    // counts, so that a halo does not lead it into the field.
    bool rises_from(size_t a, size_t b, double overlap) const {
        const Group &own = groups_[group_of_[a]], &field = singles_[b];
        const double contrast =
            std::log(own.count() / field.count()) + field.breadth() - own.breadth();
        const bool stands_out = contrast > std::log(sharp_ratio) || overlap < 2 * close_overlap;
        if (sharpness(singles_[a], field) > decisive_sharpness)
            return stands_out || is_compact_in(field, singles_[a]);
        return stands_out && is_compact_in(own, field) &&
               fits_inside(singles_[a].moments, field.moments);
    }

    // `valley` keeps that between the two components.
    bool are_continuous(const Shares::Overlap& overlap, double& valley) const {
        const Group &a = singles_[overlap.first], &b = singles_[overlap.second];
        const Group &first = groups_[group_of_[overlap.first]],
                    &second = groups_[group_of_[overlap.second]];
        if (rises_from(overlap.first, overlap.second, share_of(overlap)) ||
            rises_from(overlap.second, overlap.first, share_of(overlap)))
            return false;
        if (!is_compact_in(a, b) && !is_compact_in(b, a) && share_a_subspace(first, second))
            return true;
        if (share_of(overlap) < least_overlap) return false;
        if (std::isnan(valley)) valley = valley_floor(sample_, shares_, a, b);
        if (first.components.size() + second.components.size() == 2) return valley >= valley_depth;
        // A small component may bridge a valley that the groups have, and components that tile a
        // flat population leave dips that their groups do not have.
        if (valley < valley_depth && share_of(overlap) < close_overlap) return false;
        return valley_floor(sample_, shares_, first, second) >=
               (valley >= valley_depth ? deep_valley : valley_depth);
    }

    void unite_continuous() {
        Vector valleys(overlaps_.size(), NAN);
        for (bool uniting = true; std::exchange(uniting, false);) {
            for (size_t o = 0; o < overlaps_.size(); ++o) {
                run_.checkpoint();
                const size_t first = group_of_[overlaps_[o].first],
                             second = group_of_[overlaps_[o].second];
                if (first != second && are_continuous(overlaps_[o], valleys[o]))
                    unite(first, second), uniting = true;
            }
        }
    }

    bool is_peak_in_the_rest(size_t c) const {
        std::optional<Group> rest;
        for (const size_t other : groups_[group_of_[c]].components) {
            if (other == c) continue;
            Group part = singles_[other];
            if (rest)
                rest->absorb(part);
            else
                rest = std::move(part);
        }
        return rest && is_peak_in(singles_[c], *rest);
    }

    // A group is numbered by one of its components, so the numbers of the others are free.
    void detach(size_t c) {
        Rows rest = std::exchange(groups_[group_of_[c]].components, {});
        for (const size_t other : rest) groups_[group_of_[other] = other] = singles_[other];
        rest.erase(std::find(rest.begin(), rest.end(), c));
        for (size_t i = 1; i < rest.size(); ++i) unite(rest[0], rest[i]);
    }

    bool is_within(size_t inner, size_t outer) const {
        const Rows &own = groups_[inner].components, &others = groups_[outer].components;
        const size_t heaviest = *std::max_element(own.begin(), own.end(), [&](size_t a, size_t b) {
            return singles_[a].count() < singles_[b].count();
        });
        return groups_[outer].breadth() > groups_[inner].breadth() &&
               std::any_of(others.begin(), others.end(), [&](size_t c) {
                   return lies_within(singles_[heaviest].moments, singles_[c].moments);
               });
    }

    // Whether most of the other groups are compact in this one.
    bool is_field(size_t g, const Rows& all, const Matrix& shared) const {
        const Group& own = groups_[g];
        double compact = 0, others = 0, beside = 0;
        bool decisive = false;
        for (const size_t h : all) {
            const Group& other = groups_[h];
            if (h == g || other.count() < fewest_members) continue;
            const bool inside = own.breadth() > other.breadth() && is_compact_in(other, own) &&
                                (other.count() < light_share * own.count() || is_within(h, g));
            const bool close = shared(g, h) > close_overlap * std::min(own.count(), other.count());
            (inside ? compact : close ? beside : others) += other.count();
            decisive |= inside && other.count() < light_share * own.count() &&
                        sharpness(other, own) > decisive_sharpness;
        }
        // Against a small and very sharp cluster, a shallow valley does not divide the field.
        if (!decisive) others += beside;
        // The tail of a population is no field around it, and shares many objects with it.
        const bool distinct = own.count() > compact || (own.count() > slight_share * compact &&
                                                        doubt(shared, g) < most_field_overlap);
        return compact > 0 && distinct && others < std::max(compact, light_share * own.count());
    }

    // Whether a group is only a part of the field or outliers. `main` is the field, or else the
    // heaviest group.
    bool are_strays(size_t g, size_t main, bool in_field, const Rows& all,
                    const Matrix& shared) const {
        const Group &own = groups_[g], &host = groups_[main];
        const bool light = own.count() < light_share * host.count();
        const double overlap = shared(g, main) / std::min(own.count(), host.count());
        if (own.count() < fewest_members) return true;
        if (in_field && !is_compact_in(own, host) && (light || overlap > close_overlap))
            return true;
        if (light && own.breadth() > host.breadth() &&
            (overlap > least_overlap || own.count() < slight_share * host.count()))
            return true;
        double inside = 0;
        for (size_t i = 0; own.count() < light_share * total_ && i < all.size(); ++i) {
            if (own.breadth() > groups_[all[i]].breadth() + 1 && is_within(all[i], g))
                inside += groups_[all[i]].count();
        }
        return 2 * inside > total_;
    }

    Groups sort_out(const Matrix& shared) const {
        Rows all;
        for (size_t g = 0; g < groups_.size(); ++g) {
            if (!groups_[g].components.empty()) all.push_back(g);
        }
        std::stable_sort(all.begin(), all.end(), [&](size_t a, size_t b) {
            return groups_[a].count() > groups_[b].count();
        });
        const auto field = std::find_if(all.begin(), all.end(),
                                        [&](size_t g) { return is_field(g, all, shared); });
        Groups found{{}, {}, field != all.end()};
        const size_t main = found.field ? *field : all[0];
        for (const size_t g : all) {
            run_.checkpoint();
            const Rows& own = groups_[g].components;
            if ((found.field && g == main) || are_strays(g, main, found.field, all, shared))
                found.background.insert(found.background.end(), own.begin(), own.end());
            else
                found.clusters.push_back(own);
        }
        if (found.clusters.size() == 1 && !found.field)
            return {{}, all_rows(singles_.size()), false};
        return found;
    }

    const Sample& sample_;
    const Shares& shares_;
    Run& run_;
    std::vector<Shares::Overlap> overlaps_;
    std::vector<Group> singles_, groups_;
    Rows group_of_;
    double total_ = 0;
};

}  // namespace

Groups group_components(const Sample& sample, const Scored& fit, const Shares& shares, Run& run) {
    return Grouping(sample, fit, shares, run).run();
}

Groups separate_components(const Scored& fit, bool field) {
    Groups groups{{}, {}, field};
    Vector volumes;
    for (size_t c = 0; c < fit.size(); ++c)
        volumes.push_back(Cholesky(as_observed(fit.mixture[c], fit.sums.components[c]).covariance)
                              .log_determinant());
    const auto broadest =
        static_cast<size_t>(std::max_element(volumes.begin(), volumes.end()) - volumes.begin());
    for (size_t c = 0; c < fit.size(); ++c) {
        if (field && c == broadest)
            groups.background = {c};
        else
            groups.clusters.push_back({c});
    }
    return groups;
}

}  // namespace usc::subspace
