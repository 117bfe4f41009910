#include "usc/subspace/hypercube/search.hpp"

#include <algorithm>

#include "usc/subspace/hypercube/neighbourhood.hpp"

namespace usc::hypercube {
namespace {

using Extensions = std::vector<Extension>;

/// Measures subspaces, keeps the best, and counts the work.
class Explorer {
  public:
    Explorer(const Problem& problem, Neighbourhood& neighbourhood, Rank floor)
        : scoring_(problem.scoring),
          neighbourhood_(neighbourhood),
          floor_(floor),
          budget_(problem.options.max_subspaces) {}

    /// Whether a subspace of this support and size would be at least as good as the best so far.
    bool promising(Ticks support, size_t size) const {
        return scoring_.rank(support, size) >= floor_;
    }

    /// Measures `path` with each extension, and drops those that no better subspace can contain,
    /// given that none has more than `largest` columns.
    void extend(const Columns& path, Extensions& extensions, size_t largest) {
        neighbourhood_.measure(path, extensions);
        size_t kept = 0;
        for (const Extension extension : extensions) {
            if (!promising(extension.support, largest)) continue;
            if (promising(extension.support, path.size() + 1)) record(path, extension);
            extensions[kept++] = extension;
        }
        extensions.resize(kept);
    }

    /// Takes `subspaces` from the budget, or ends the search if it has too few left.
    bool afford(size_t subspaces) {
        result_.exhaustive = result_.exhaustive && subspaces <= budget_;
        if (result_.exhaustive) budget_ -= subspaces;
        return result_.exhaustive;
    }

    SearchResult& result() { return result_; }

  private:
    void record(const Columns& path, Extension last) {
        Columns subspace = path;
        subspace.push_back(last.column);
        std::sort(subspace.begin(), subspace.end());
        const Rank rank = scoring_.rank(last.support, subspace.size());
        if (result_.finding && rank == floor_ && result_.finding->dimensions < subspace) return;
        floor_ = rank;
        result_.finding = Finding{rank, last.support, std::move(subspace), {}};
    }

    const Scoring& scoring_;
    Neighbourhood& neighbourhood_;
    Rank floor_;
    size_t budget_;
    SearchResult result_;
};

bool stronger(const Extension& a, const Extension& b) {
    return a.support != b.support ? a.support > b.support : a.column < b.column;
}

/// Keeps adding the column that loses the least support. What it finds prunes the search proper,
/// and is the answer if that runs out of budget.
void dive(Explorer& explorer, Extensions extensions) {
    for (Columns path; extensions.size() > 1;) {
        const auto best = std::min_element(extensions.begin(), extensions.end(), stronger);
        path.push_back(best->column);
        extensions.erase(best);
        explorer.extend(path, extensions, path.size() + extensions.size());
    }
}

/// Branch and bound. The branch of the i-th strongest extension may add only stronger ones, so it
/// has at most that support and i more columns. The weakest go first: their branches die soonest.
void depth_first(Explorer& explorer, Columns& path, Extensions& extensions) {
    std::sort(extensions.begin(), extensions.end(), stronger);
    Extensions next;
    for (; extensions.size() > 1; extensions.pop_back()) {
        const size_t largest = path.size() + extensions.size();
        if (!explorer.promising(extensions.back().support, largest)) continue;
        if (!explorer.afford(extensions.size() - 1)) return;
        path.push_back(extensions.back().column);
        next.assign(extensions.begin(), extensions.end() - 1);
        explorer.extend(path, next, largest);
        depth_first(explorer, path, next);
        path.pop_back();
    }
}

/// The retained subspaces of one size that differ only in their last column.
struct Family {
    Columns prefix;
    Extensions extensions;  ///< In rising order of column.
};
using Level = std::vector<Family>;  ///< In rising order of prefix.

/// Keeps the extensions of `path` whose other subsets were all retained.
void require_subsets(const Level& level, const Columns& path, Extensions& extensions) {
    Columns prefix;
    for (size_t omitted = 0; omitted + 1 < path.size() && !extensions.empty(); ++omitted) {
        prefix = path;
        prefix.erase(prefix.begin() + static_cast<std::ptrdiff_t>(omitted));
        const auto family = std::partition_point(
            level.begin(), level.end(), [&](const Family& f) { return f.prefix < prefix; });
        if (family == level.end() || family->prefix != prefix) return extensions.clear();
        const auto absent = [&](const Extension& extension) {
            return !std::binary_search(
                family->extensions.begin(), family->extensions.end(), extension,
                [](const auto& a, const auto& b) { return a.column < b.column; });
        };
        extensions.erase(std::remove_if(extensions.begin(), extensions.end(), absent),
                         extensions.end());
    }
}

size_t columns_in(const Level& level, size_t column_count) {
    std::vector<bool> used(column_count, false);
    for (const Family& family : level) {
        for (const auto column : family.prefix) used[column] = true;
        for (const Extension& extension : family.extensions) used[extension.column] = true;
    }
    return static_cast<size_t>(std::count(used.begin(), used.end(), true));
}

/// The paper's level-wise search, with its bound from the union of the retained dimensions.
void apriori(Explorer& explorer, Extensions singles, size_t column_count, Run& run) {
    for (Level level{{{}, std::move(singles)}}; !level.empty();) {
        const size_t largest = columns_in(level, column_count);
        Level next;
        for (const Family& family : level) {
            run.checkpoint();
            for (auto last = family.extensions.begin(); last != family.extensions.end(); ++last) {
                if (!explorer.promising(last->support, largest)) continue;
                Family child{family.prefix, {last + 1, family.extensions.end()}};
                child.prefix.push_back(last->column);
                require_subsets(level, child.prefix, child.extensions);
                if (child.extensions.empty()) continue;
                if (!explorer.afford(child.extensions.size())) return;
                explorer.extend(child.prefix, child.extensions, largest);
                if (!child.extensions.empty()) next.push_back(std::move(child));
            }
        }
        level = std::move(next);
    }
}

}  // namespace

SearchResult search(const Problem& problem, const Lead& lead, Rank floor) {
    Columns columns;
    for (const Lead::Column& column : lead.columns) {
        if (column.ceiling >= floor) columns.push_back(column.number);
    }
    size_t least_size = 1;
    while (least_size <= columns.size() && lead.ceiling_by_size[least_size - 1] < floor)
        ++least_size;
    if (least_size > columns.size()) return {};

    Neighbourhood neighbourhood(problem, lead.medoid, columns, least_size);
    Explorer explorer(problem, neighbourhood, floor);
    Extensions singles;
    for (std::uint32_t i = 0; i < columns.size(); ++i) singles.push_back({i, 0});
    Columns path;
    explorer.extend(path, singles, columns.size());
    dive(explorer, singles);
    if (problem.options.search == Search::apriori) {
        apriori(explorer, std::move(singles), columns.size(), problem.run);
    } else {
        depth_first(explorer, path, singles);
    }

    SearchResult result = std::move(explorer.result());
    if (result.finding) {
        result.finding->members = neighbourhood.members(result.finding->dimensions);
        for (auto& place : result.finding->dimensions) place = columns[place];
    }
    return result;
}

}  // namespace usc::hypercube
