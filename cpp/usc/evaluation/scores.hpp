#pragma once

#include "usc/evaluation/sets.hpp"
#include "usc/support/run.hpp"

namespace usc::evaluation {

/// Each cluster covers the cells in which one of its objects meets one of its dimensions.
struct SubspaceClusters {
    Sets objects;
    Sets dimensions;

    size_t size() const { return objects.size(); }
    double cells(size_t cluster) const {
        return static_cast<double>(objects[cluster].size() * dimensions[cluster].size());
    }
};

/// The mean over one side's clusters of the best F1 with any on the other side. Both are 1 if there
/// are no clusters at all, and 0 if only one side has some.
struct F1 {
    double recall;
    double precision;
};

F1 f1_scores(const SubspaceClusters& hidden, const SubspaceClusters& found, Run& run);

// The next two are from Patrikainen and Meilă, "Comparing Subspace Clusterings". A cell counts once
// for each cluster that covers it.

/// The share of the covered cells that only one side covers.
double rnia(const SubspaceClusters& hidden, const SubspaceClusters& found, Run& run);

/// The share of the covered cells that the best one-to-one matching of clusters leaves unmatched.
double clustering_error(const SubspaceClusters& hidden, const SubspaceClusters& found, Run& run);

}  // namespace usc::evaluation
