#include "usc/subspace/hypercube/search.hpp"

#include <algorithm>

#include "usc/subspace/hypercube/lattice.hpp"
#include "usc/subspace/hypercube/neighbourhood.hpp"
#include "usc/subspace/hypercube/profiles.hpp"

namespace usc::hypercube {
namespace {

/// Every subspace that reaches the floor lies in these columns, and has at least this many.
struct Scope {
    Columns columns;
    size_t least_size = 1;

    bool empty() const { return columns.size() < least_size; }
};

Scope scope_of(const Lead& lead, Rank floor) {
    Scope scope;
    for (const Lead::Column& column : lead.columns) {
        if (column.ceiling >= floor) scope.columns.push_back(column.number);
    }
    while (!scope.empty() && lead.ceiling_by_size[scope.least_size - 1] < floor) ++scope.least_size;
    return scope;
}

/// Narrows a scope to the subspaces whose bounds reach the floor.
class Scout final : public Explorer {
  public:
    // Its budget costs a fraction of what the masks would.
    Scout(const Problem& problem, size_t medoid, const Scope& scope, Rank floor)
        : Explorer(problem.scoring, floor,
                   scope.columns.size() * problem.samples.depth() * problem.samples.depth()),
          scope_(scope),
          profiles_(problem, medoid, scope.columns),
          used_(scope.columns.size(), 0),
          least_size_(scope.columns.size()) {}

    Scope narrowed() {
        depth_first(*this, singles(used_.size()));
        if (!exhaustive()) return scope_;
        Scope scope{{}, least_size_};
        for (size_t i = 0; i < used_.size(); ++i) {
            if (used_[i]) scope.columns.push_back(scope_.columns[i]);
        }
        return scope;
    }

  private:
    void measure(const Columns& path, Extensions& extensions, size_t) override {
        profiles_.measure(path, extensions);
    }

    void record(const Columns& path, Extension last) override {
        for (const auto column : path) used_[column] = 1;
        used_[last.column] = 1;
        least_size_ = std::min(least_size_, path.size() + 1);
        if (std::find(used_.begin(), used_.end(), 0) == used_.end()) give_up();
    }

    const Scope& scope_;
    Profiles profiles_;
    std::vector<char> used_;
    size_t least_size_;
};

/// Finds the best subspace in a scope, by the true supports.
class Optimizer final : public Explorer {
  public:
    Optimizer(const Problem& problem, size_t medoid, const Scope& scope, Rank floor, size_t budget)
        : Explorer(problem.scoring, floor, budget),
          problem_(problem),
          columns_(scope.columns),
          counts_every_pair_(problem.samples.weighting() == Weighting::equal &&
                             (!problem.model.binary() || problem.samples.depth() == 1)),
          neighbourhood_(problem, medoid, scope.columns, scope.least_size) {}

    SearchResult best() {
        Extensions start = singles(columns_.size());
        // What this finds prunes the search proper, and is the answer if that runs out of budget.
        dive(*this, start);
        if (problem_.options.search == Search::apriori) {
            apriori(*this, std::move(start), problem_.run);
        } else {
            depth_first(*this, std::move(start));
        }
        if (best_) {
            best_->members = neighbourhood_.members(best_->dimensions);
            for (auto& place : best_->dimensions) place = columns_[place];
        }
        return {std::move(best_), exhaustive(), spent()};
    }

  private:
    void measure(const Columns& path, Extensions& extensions, size_t needed) override {
        neighbourhood_.measure(path, extensions, needed);
    }

    bool lossless(const Columns& path, Ticks support) override {
        return counts_every_pair_ && neighbourhood_.support(path) == support;
    }

    void focus(const Columns& path, const Extensions& extensions) override {
        neighbourhood_.focus(path, extensions);
    }

    void record(const Columns& path, Extension last) override {
        Columns subspace = path;
        subspace.push_back(last.column);
        std::sort(subspace.begin(), subspace.end());
        const Rank rank = scoring_.rank(last.support, subspace.size());
        if (best_ && rank == best_->rank && best_->dimensions < subspace) return;
        floor_ = rank;
        best_ = Finding{rank, last.support, std::move(subspace), {}};
    }

    const Problem& problem_;
    const Columns& columns_;
    /// If degrees are rounded or binary, a member can lose pairs while the support stays the same.
    bool counts_every_pair_;
    Neighbourhood neighbourhood_;
    std::optional<Finding> best_;
};

}  // namespace

SearchResult search(const Problem& problem, const Lead& lead, Rank floor, size_t budget) {
    Scope scope = scope_of(lead, floor);
    // Scouting pays where there are columns to spare, and masks are larger than profiles.
    if (scope.columns.size() > scope.least_size + 1 && problem.samples.depth() > 2) {
        scope = Scout(problem, lead.medoid, scope, floor).narrowed();
    }
    if (scope.empty()) return {};
    return Optimizer(problem, lead.medoid, scope, floor, budget).best();
}

}  // namespace usc::hypercube
