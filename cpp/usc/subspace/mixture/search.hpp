#pragma once

#include <memory>

#include "usc/mixture/weighting.hpp"
#include "usc/subspace/mixture/grouping.hpp"
#include "usc/subspace/mixture/moves.hpp"

namespace usc::subspace {

/// Looks for the mixture with the highest score on some rows.
class Search {
  public:
    /// Boxes are looked for down to `smallest` rows.
    Search(const Objects& objects, const WeightedRows& rows, Space space, size_t smallest,
           Run& run);

    /// Starts from partitions, and makes moves until none pays.
    void find();
    /// The same among mixtures of k components, as far as there are so many to be had.
    void find(size_t k);
    /// Adds the components that are too small for the rows to show, from all objects. The sample
    /// then stands for all of them, and no further moves may be made.
    void widen();
    /// Gives each component the tails that fit it best.
    void fit_tails();

    Groups groups() const;

    const Weighting& weighting() const { return weighting_; }
    const Space& space() const { return space_; }
    const Sample& sample() const { return view_->sample; }
    const Scored& best() const { return best_; }
    Shares shares() const { return {sample(), view_->table, best_.mixture, run_}; }

  private:
    struct View {
        View(const Objects& objects, const Space& space, Rows rows, Vector weights, Run& run)
            : sample(objects, space, std::move(rows), std::move(weights), run),
              table(sample, all_rows(sample.size()), sample.weights, run) {}

        Sample sample;
        Table table;
    };

    bool attempt(Mixture start, double margin = 1);
    void sweep();
    void improve();
    bool shed(const Shares& shares);
    bool split(const Shares& shares);
    bool give_birth(const Shares& shares);
    double cost_of_warps(const Space& space) const;
    bool change_warps();
    bool adopt_warps(Space space, const Shares& now);
    bool split_with_warps();
    bool change_dependence();
    std::vector<Move> splits(const Shares& shares, bool all);
    Component whole(bool diagonal) const;
    Mixture restarted(const Sample& sample, const Shares& shares, bool diagonal) const;

    const Objects& objects_;
    const Weighting weighting_;
    Space space_;
    const size_t smallest_;
    Run& run_;
    std::shared_ptr<View> view_;
    bool diagonal_;
    Fitting fitting_;
    std::optional<size_t> wanted_;
    Scored best_;
    /// Components in which no split, or no box, was found.
    Mixture unsplit_, unboxed_;
};

}  // namespace usc::subspace
