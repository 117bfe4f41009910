#pragma once

// k-means and k-median on objects that are never all in one place. The ordinary methods find
// centers in a weighted sample, and sums over all objects then refine them. The sums of disjoint
// parts add up, element by element. Everything is in the user's units.

#include <optional>

#include "usc/centers/centers.hpp"
#include "usc/centers/problem/cluster_weights.hpp"

namespace usc::centers {

using Sums = std::vector<double>;

/// Centers, and how to measure distances to them.
struct Proposal {
    Objective objective;  ///< Means or median.
    Metric metric;
    MatrixView centers;
};

/// How many objects the search for k centers looks at.
size_t sample_size(size_t k, size_t dimensions);

/// What a uniform sample shows of all objects under rough centers, each taken to be at its mean.
struct Survey {
    size_t size;
    double rate;     ///< The share of all objects that the sample is.
    double typical;  ///< The distance whose cost is that of the average object.
    ClusterWeights clusters;
};

struct Draw {
    std::vector<std::int64_t> rows;
    std::vector<double> weights;  ///< How many objects each stands for.
};

/// Draws about as many objects as the survey had: half evenly from the rough clusters, and half by
/// cost, so that a few distant ones are not missed. An object's luck depends on its row in the
/// whole, where this part starts at `first_row`.
Draw draw_by_cost(const Objects& part, size_t first_row, const Proposal& rough, const Survey& known,
                  Run& run);

/// The sums for one step of `Descent`. Pdfs without a formula are sampled with the run's seed.
Sums step_sums(const Objects& part, const Proposal& proposal, Run& run);

/// Moves centers downhill, with one pass over the objects for each step.
class Descent {
  public:
    Descent(const Objects& sample, const Proposal& start, Run& run);

    /// Where to take the next sums, or in the end the answer.
    const Matrix& centers() const { return centers_; }
    /// Takes the `step_sums` of all objects, and says whether another step is worth its pass.
    bool step(const Sums& sums);

  private:
    /// Moves from the best centers so far, and returns the saving to expect.
    double move_means();
    double move_by_gradient();

    Objective objective_;
    bool straight_means_;
    Space space_;
    Matrix centers_, best_;
    Sums best_sums_;
    double share_ = 1;
    size_t steps_ = 0;
};

/// The whole method. Its caller makes the passes: one of `draw_by_cost`, and then of `step_sums`
/// for as long as `step` asks for them.
class SearchInParts {
  public:
    /// Finds rough centers in a uniform sample of the `population`. `starts` is that of `Effort`.
    SearchInParts(const Objects& sample, size_t population, Objective objective, Metric metric,
                  size_t k, size_t starts, Run& run);

    /// What the next pass takes, or in the end the answer. It views this search.
    Proposal proposal() const;
    const Survey& survey() const { return survey_; }
    bool solved_on_sample() const { return fit_.solved_on_sample; }

    /// Searches in the objects that were drawn. Their weights may be null.
    void search(const Objects& drawn, const double* weights, Run& run);
    /// As for `Descent`, once `search` has run.
    bool step(const Sums& sums);

  private:
    Fit solve_on(const Objects& objects, const double* weights, size_t starts, Run& run) const;

    Objective objective_;
    Metric metric_;
    size_t k_, starts_;
    Fit fit_;
    std::optional<Descent> descent_;
    Survey survey_;
};

struct Tally {
    Labels labels;
    std::vector<double> loads;
    Cost cost;
};

/// The centers that `label_objects` gives, with their loads and their cost.
Tally tally(const Objects& part, const Proposal& proposal, Run& run);

}  // namespace usc::centers
