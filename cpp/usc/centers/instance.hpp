#pragma once

#include <algorithm>

#include "usc/centers/centers.hpp"
#include "usc/centers/problem/sites.hpp"

namespace usc::centers {

/// A request in the solvers' terms, and the way back from their answer to the user's.
class Instance {
  public:
    /// Views all its arguments but the objective.
    Instance(const Objects& objects, const Request& request, Objective objective, Run& run);

    const Space& space() const { return space_; }
    /// Whether the cloud is only a sample of the pdfs.
    bool sampled() const { return !reduced_ && !source_.exact(); }
    const Cloud& cloud() const { return cloud_; }
    /// Null if centers may be anywhere.
    const Sites* candidates() const { return candidates_.size() ? &candidates_ : nullptr; }
    const Sites& fixed() const { return fixed_; }
    bool constrained() const { return request_.constrained() || cloud_.limited(); }
    /// The sites that `Placement::locations` means.
    Sites locations() const { return list_locations().first; }
    /// Whether free centers also start from the best among the locations, which is cheap if those
    /// are few.
    bool tries_locations() const {
        constexpr size_t most_locations = 2048;
        return !candidates() && request_.effort.thorough() &&
               locations_of(objects_).rows <= most_locations;
    }
    /// How many centers are worth searching for.
    size_t k() const {
        return std::min(request_.k,
                        candidates() ? candidates_.size() : cloud_.atoms() + fixed_.size());
    }
    /// A center at every candidate or atom, if k allows that. Nothing is then left to search for.
    std::optional<Sites> everywhere() const;
    /// Embedded centers from k-means on the objects' means, with each circle cut open.
    Matrix centers_of_means(const Request& request, Run& run) const;
    Goal goal() const;
    /// A fresh sample several times the size of the cloud, if that is a sample and not large.
    std::optional<Cloud> larger_sample() const;

    /// Labels and prices a choice. `bound` is for the cloud, and centers repeat up to `count`.
    Fit finish(Choice choice, std::optional<Bound> bound, size_t count) const;

  private:
    Matrix embedded(MatrixView rows) const;
    bool reduces_to_centroids() const;
    Cloud make_cloud();
    size_t row_of(size_t site) const { return site_rows_.empty() ? site : site_rows_[site]; }
    void separate_centers(Choice& choice) const;
    void sort_centers(Choice& choice) const;
    /// With the row of each, if some are left out.
    std::pair<Sites, std::vector<size_t>> list_locations() const;
    void limit_distances();
    void require_reach(const Matrix& centers, const std::int64_t* labels) const;
    void locate(size_t site, double* place) const;
    double sampling_allowance(const Choice& choice, const Fit& fit) const;
    void certify(const Choice& choice, Bound bound, Fit& fit) const;

    const Objects& objects_;

    const Request& request_;
    Objective objective_;
    Run& run_;
    Space space_;
    Discretizer source_;
    bool reduced_;  // Whether the cloud holds centroids, which leave out `scatter_`.
    double scatter_ = 0;
    size_t draws_;
    Cloud cloud_;
    Sites candidates_, fixed_;
    std::vector<size_t>
        site_rows_;  // Each candidate's row among the locations, if some are left out.
};

/// Throws std::invalid_argument, for data whose squared distances do not all fit in a float.
[[noreturn]] void refuse_range();

/// Repeats the rows of a matrix until there are `count`.
void repeat_rows(Matrix& rows, size_t count);

}  // namespace usc::centers
