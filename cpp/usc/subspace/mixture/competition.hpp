#pragma once

#include <vector>

#include "usc/subspace/mixture/profile.hpp"

namespace usc::subspace {

/// The parts of a mixture. Part 0 is the noise: it has no columns, so all its values are
/// background.
using Parts = std::vector<Profile>;

/// Each part's share of each row: the chance that the row came from it.
class Shares {
  public:
    /// Without `joint`, the errors of an object's values count as independent.
    Shares(const Parts& parts, const Cells& cells, Run& run, bool joint = false);

    const float* of(size_t part) const { return shares_.data() + part * stride_; }
    /// The log-likelihood ratio of all rows against the background alone.
    double gain() const { return gain_; }
    /// For each part, the rows in which it has the largest share.
    std::vector<Rows> winners(const Cells& cells) const;

    /// Whether some parts together hold these rows with little doubt. Pieces of a plateau do not.
    bool are_crisp(const std::vector<size_t>& parts, const Rows& rows) const;

    /// Removes a part, from the shares too, if less than `cost` in log-likelihood is lost by that.
    bool remove_unless_worth(double cost, size_t part, Parts& parts, const Cells& cells);

  private:
    size_t count_, stride_;
    Floats shares_;
    double gain_ = 0;
};

/// Fits a part to its members, and gives it the columns that gain more than they cost.
void fit_part(Profile& part, const Cells& cells, const Members& members, int steps);

/// The nats that it takes to state a part.
double part_cost(const Profile& part);

/// Expectation-maximisation, until it gains little or `max_steps` are done.
Shares compete(Parts& parts, const Cells& cells, int max_steps, Run& run);

}  // namespace usc::subspace
