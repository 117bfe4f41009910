#pragma once

#include <algorithm>

#include "usc/centers/centers.hpp"
#include "usc/centers/sites.hpp"

namespace usc::centers {

/// A request in the solvers' terms, and the way back from their answer to the user's.
class Instance {
  public:
    /// Views all its arguments but the objective.
    Instance(const Objects& objects, const MissingValues& missing, const Request& request,
             Objective objective, Run& run);

    const Space& space() const { return space_; }
    /// Whether the cloud is only a sample of the pdfs.
    bool sampled() const { return !reduced_ && !source_.exact(); }
    const Cloud& cloud() const { return cloud_; }
    /// Null if centers may be anywhere.
    const Sites* candidates() const { return candidates_.size() ? &candidates_ : nullptr; }
    /// How many centers are worth searching for.
    size_t k() const {
        return std::min(request_.k, candidates() ? candidates_.size() : cloud_.atoms());
    }
    /// A center at every candidate or atom, if k allows that. Nothing is then left to search for.
    std::optional<Sites> everywhere() const;
    Goal goal() const;
    /// A fresh sample several times the size of the cloud, if that is a sample and not large.
    std::optional<Cloud> larger_sample() const;

    /// Labels and prices a choice. `bound` is for the cloud, and centers repeat up to `count`.
    Fit finish(Choice choice, std::optional<double> bound, size_t count) const;

  private:
    Cloud make_cloud();
    void separate_centers(Choice& choice) const;
    void locate(size_t site, double* place) const;

    const Objects& objects_;
    const MissingValues& missing_;
    const Request& request_;
    Objective objective_;
    Run& run_;
    Space space_;
    Discretizer source_;
    bool reduced_;  // Whether the cloud holds centroids, which leave out `scatter_`.
    double scatter_ = 0;
    size_t draws_;
    Cloud cloud_;
    Sites candidates_;
};

/// Repeats the rows of a matrix until there are `count`.
void repeat_rows(Matrix& rows, size_t count);

}  // namespace usc::centers
