#pragma once

#include "usc/subspace/hypercube/problem.hpp"

// Ways to walk the lattice of subspaces. Each starts from the single columns, already measured.

namespace usc::hypercube {

/// Measures subspaces for a walk, notes those that reach a floor, and counts the work.
class Explorer {
  public:
    Explorer(const Scoring& scoring, Rank floor, size_t budget)
        : scoring_(scoring), floor_(floor), budget_(budget) {}
    virtual ~Explorer() = default;

    /// Whether a subspace of this support and size would reach the floor.
    bool promising(Ticks support, size_t size) const {
        return scoring_.rank(support, size) >= floor_;
    }

    /// Measures `path` with each extension. Drops those that no subspace of at most `largest`
    /// columns can reach the floor with. None can with fewer than `needed` of them.
    void extend(const Columns& path, Extensions& extensions, size_t largest, size_t needed = 1);

    /// A hint that the walk goes on below `path` with only these extensions.
    virtual void focus(const Columns& /*path*/, const Extensions& /*extensions*/) {}

    /// Moves to the end of `path` the sorted, just measured extensions that cost it no support. The
    /// best subspace below has them all: it is a closed itemset.
    void close(Columns& path, Extensions& extensions);

    /// `extend` for the empty subspace and each of `count` columns.
    Extensions singles(size_t count);

    /// Takes `subspaces` from the budget, or ends the walk if it has too few left.
    bool afford(size_t subspaces);
    bool exhaustive() const { return exhaustive_; }
    size_t spent() const { return spent_; }

  protected:
    virtual void measure(const Columns& path, Extensions& extensions, size_t needed) = 0;
    /// Whether an extension that leaves `path` this support would cost no larger subspace any.
    virtual bool lossless(const Columns& /*path*/, Ticks /*support*/) { return false; }
    /// Is told of each subspace that reaches the floor, and may raise the floor.
    virtual void record(const Columns& path, Extension last) = 0;
    void give_up() { exhaustive_ = false; }

    const Scoring& scoring_;
    Rank floor_;

  private:
    size_t budget_;
    size_t spent_ = 0;
    bool exhaustive_ = true;
};

/// Keeps adding the column that loses the least support. It is outside the budget.
void dive(Explorer& explorer, Extensions singles);

/// Branch and bound.
void depth_first(Explorer& explorer, Extensions singles);

/// The paper's level-wise search, with its bound from the union of the retained dimensions.
void apriori(Explorer& explorer, Extensions singles, Run& run);

}  // namespace usc::hypercube
