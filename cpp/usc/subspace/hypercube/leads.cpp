#include "usc/subspace/hypercube/leads.hpp"

#include <algorithm>
#include <cmath>

#include "usc/subspace/hypercube/profiles.hpp"
#include "usc/support/parallel.hpp"

namespace usc::hypercube {
namespace {

/// The columns in which the object has a value.
Columns known_columns(const Samples& samples, size_t object) {
    Columns columns;
    for (std::uint32_t j = 0; j < samples.dimensions(); ++j) {
        const double* values = samples.column(j) + samples.begin(object);
        const auto known = [](double value) { return !std::isnan(value); };
        if (std::any_of(values, values + samples.count(object), known)) columns.push_back(j);
    }
    return columns;
}

/// Links each two columns whose bound on the support is large enough. A subspace with enough
/// support is a clique in this graph.
class ColumnGraph {
  public:
    ColumnGraph(const Problem& problem, size_t medoid)
        : problem_(problem),
          medoid_(medoid),
          columns_(known_columns(problem.samples, medoid)),
          profiles_(problem, medoid, columns_),
          bounds_(columns_.size()),
          links_(columns_.size()) {
        for (std::uint32_t j = 0; j < columns_.size(); ++j) {
            bounds_[j] = profiles_.bound(j);
            if (problem.scoring.frequent(bounds_[j])) frequent_.push_back(j);
        }
        link_columns();
        find_clique_limits();
    }

    /// A lead for each connected component.
    std::vector<Lead> leads() {
        std::vector<Lead> leads;
        std::vector<bool> seen(bounds_.size(), false);
        Columns component;
        for (const auto start : frequent_) {
            if (seen[start]) continue;
            seen[start] = true;
            component.assign(1, start);
            for (size_t i = 0; i < component.size(); ++i) {
                for (const Extension& link : links_[component[i]]) {
                    if (!seen[link.column]) component.push_back(link.column);
                    seen[link.column] = true;
                }
            }
            std::sort(component.begin(), component.end());
            leads.push_back(lead_of(component));
        }
        return leads;
    }

  private:
    void link_columns() {
        const size_t count = frequent_.size(), cost = count * problem_.index.padded_size() / 64;
        parallel_blocks(
            problem_.run, count, block_size(cost), [&](size_t begin, size_t end, size_t) {
                for (size_t a = begin; a < end; ++a) {
                    links_[frequent_[a]] = profiles_.partners(frequent_[a], frequent_.data(), a);
                }
            });
        for (const auto j : frequent_) {
            for (const Extension& link : links_[j])
                links_[link.column].push_back({j, link.support});
        }
        for (const auto j : frequent_) {
            if (links_[j].size() > 100) problem_.run.checkpoint();
            std::sort(links_[j].begin(), links_[j].end(),
                      [](auto a, auto b) { return stronger(a, b); });
        }
    }

    /// No clique with a column is larger than its core number plus one.
    void find_clique_limits() {
        clique_limits_.assign(bounds_.size(), 1);
        std::vector<size_t> degrees(bounds_.size());
        Columns left;
        for (const auto j : frequent_) {
            degrees[j] = links_[j].size();
            if (degrees[j] > 0) left.push_back(j);
        }
        for (size_t core = 0; !left.empty(); left.pop_back()) {
            std::iter_swap(left.end() - 1,
                           std::min_element(left.begin(), left.end(), [&](auto a, auto b) {
                               return degrees[a] < degrees[b];
                           }));
            core = std::max(core, degrees[left.back()]);
            clique_limits_[left.back()] = core + 1;
            for (const Extension& link : links_[left.back()]) --degrees[link.column];
        }
    }

    Lead lead_of(const Columns& component) {
        Lead lead{medoid_, {}, std::vector<Rank>(component.size(), 0)};
        std::uint32_t best_column = 0;
        for (const auto j : component) {
            Rank ceiling = 0;
            for (size_t size = 1; size <= clique_limits_[j]; ++size) {
                const Rank rank = problem_.scoring.rank(
                    size == 1 ? bounds_[j] : links_[j][size - 2].support, size);
                lead.ceiling_by_size[size - 1] = std::max(lead.ceiling_by_size[size - 1], rank);
                ceiling = std::max(ceiling, rank);
            }
            lead.columns.push_back({columns_[j], ceiling});
            if (ceiling > lead.ceiling) best_column = j;
            lead.ceiling = std::max(lead.ceiling, ceiling);
        }
        lead.guess = component.size() <= 2 ? lead.ceiling : guess_from(best_column);
        return lead;
    }

    /// Adds a column's neighbours, the most strongly linked first, while the bound allows.
    Rank guess_from(std::uint32_t start) {
        Columns path{start};
        Rank best = problem_.scoring.rank(bounds_[start], 1);
        Extensions next;
        for (const Extension& link : links_[start]) {
            next.assign(1, link);
            profiles_.measure(path, next);
            if (!problem_.scoring.frequent(next[0].support)) continue;
            path.push_back(link.column);
            best = std::max(best, problem_.scoring.rank(next[0].support, path.size()));
        }
        return best;
    }

    const Problem& problem_;
    size_t medoid_;
    Columns columns_;
    Profiles profiles_;
    std::vector<Ticks> bounds_;
    Columns frequent_;
    std::vector<Extensions> links_;  ///< The strongest first.
    std::vector<size_t> clique_limits_;
};

}  // namespace

std::vector<Lead> find_leads(const Problem& problem, size_t medoid) {
    return ColumnGraph(problem, medoid).leads();
}

}  // namespace usc::hypercube
