#include "usc/subspace/hypercube/leads.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "usc/simd/dispatch.hpp"
#include "usc/support/parallel.hpp"

namespace usc::hypercube {
namespace {

struct Link {
    std::uint32_t column;
    Ticks bound;
};

/// Links each two columns whose bound on the support is large enough. A subspace with enough
/// support is a clique in this graph.
class ColumnGraph {
  public:
    ColumnGraph(const Problem& problem, size_t medoid)
        : problem_(problem),
          medoid_(medoid),
          size_(problem.index.padded_size()),
          profiles_(size_ * problem.samples.dimensions()),
          bounds_(problem.samples.dimensions(), 0),
          links_(bounds_.size()) {
        bound_columns();
        link_columns();
        find_clique_limits();
    }

    /// A lead for each connected component.
    std::vector<Lead> leads() const {
        std::vector<Lead> leads;
        std::vector<bool> seen(bounds_.size(), false);
        Columns component;
        for (const auto start : frequent_) {
            if (seen[start]) continue;
            seen[start] = true;
            component.assign(1, start);
            for (size_t i = 0; i < component.size(); ++i) {
                for (const Link& link : links_[component[i]]) {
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
    std::uint8_t* profile(size_t column) const { return &profiles_[column * size_]; }

    Ticks bound(const std::uint8_t* a, const std::uint8_t* b) const {
        const auto sum = static_cast<double>(kernels_.overlap(a, b, size_));
        return problem_.scoring.one() + static_cast<Ticks>(sum * ticks_per_unit_);
    }

    void bound_columns() {
        const Medoid medoid = problem_.samples.medoid(medoid_);
        const size_t cost = size_ * problem_.samples.depth() / 2;
        parallel_blocks(problem_.run, bounds_.size(), block_size(cost),
                        [&](size_t begin, size_t end, size_t) {
                            for (size_t j = begin; j < end; ++j) {
                                const double* values = medoid.values.row(j);
                                if (std::all_of(values, values + medoid.values.columns,
                                                [](double x) { return std::isnan(x); }))
                                    continue;
                                problem_.index.profile(problem_.index.table(medoid, j), medoid_, j,
                                                       0, size_, profile(j));
                                bounds_[j] = bound(profile(j), profile(j));
                            }
                        });
        for (std::uint32_t j = 0; j < bounds_.size(); ++j) {
            if (problem_.scoring.frequent(bounds_[j])) frequent_.push_back(j);
        }
    }

    void link_columns() {
        const size_t count = frequent_.size();
        parallel_blocks(problem_.run, count, block_size(count * size_ / 8),
                        [&](size_t begin, size_t end, size_t) {
                            for (size_t a = begin; a < end; ++a) {
                                for (size_t b = 0; b < a; ++b) {
                                    const Ticks both =
                                        bound(profile(frequent_[a]), profile(frequent_[b]));
                                    if (problem_.scoring.frequent(both))
                                        links_[frequent_[a]].push_back({frequent_[b], both});
                                }
                            }
                        });
        for (const auto j : frequent_) {
            for (const Link& link : links_[j]) links_[link.column].push_back({j, link.bound});
        }
        for (const auto j : frequent_) {
            if (links_[j].size() > 100) problem_.run.checkpoint();
            std::sort(links_[j].begin(), links_[j].end(), [](const Link& a, const Link& b) {
                return a.bound != b.bound ? a.bound > b.bound : a.column < b.column;
            });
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
            for (const Link& link : links_[left.back()]) --degrees[link.column];
        }
    }

    Lead lead_of(const Columns& component) const {
        Lead lead{medoid_, {}, std::vector<Rank>(component.size(), 0)};
        std::uint32_t best_column = 0;
        for (const auto j : component) {
            Rank ceiling = 0;
            for (size_t size = 1; size <= clique_limits_[j]; ++size) {
                const Rank rank =
                    problem_.scoring.rank(size == 1 ? bounds_[j] : links_[j][size - 2].bound, size);
                lead.ceiling_by_size[size - 1] = std::max(lead.ceiling_by_size[size - 1], rank);
                ceiling = std::max(ceiling, rank);
            }
            lead.columns.push_back({j, ceiling});
            if (ceiling > lead.ceiling) best_column = j;
            lead.ceiling = std::max(lead.ceiling, ceiling);
        }
        lead.guess = component.size() <= 2 ? lead.ceiling : guess_from(best_column);
        return lead;
    }

    /// Adds a column's neighbours, the most strongly linked first, while the bound allows.
    Rank guess_from(std::uint32_t start) const {
        const Buffer<std::uint8_t> buffer(size_);
        std::uint8_t* least = buffer.data();
        std::copy_n(profile(start), size_, least);
        size_t taken = 1;
        Rank best = problem_.scoring.rank(bounds_[start], taken);
        for (const Link& link : links_[start]) {
            const std::uint8_t* next = profile(link.column);
            const Ticks support = bound(least, next);
            if (!problem_.scoring.frequent(support)) continue;
            best = std::max(best, problem_.scoring.rank(support, ++taken));
            std::transform(least, least + size_, next, least,
                           [](auto a, auto b) { return std::min(a, b); });
        }
        return best;
    }

    const Problem& problem_;
    const simd::HypercubeKernels& kernels_ = simd::kernels<simd::HypercubeKernels>();
    // The excess covers degrees that were rounded up to whole ticks.
    const double ticks_per_unit_ =
        static_cast<double>(problem_.scoring.one()) / simd::profile_one * (1 + 1e-6);
    size_t medoid_;
    size_t size_;
    Buffer<std::uint8_t> profiles_;
    std::vector<Ticks> bounds_;
    Columns frequent_;
    std::vector<std::vector<Link>> links_;  ///< The strongest first.
    std::vector<size_t> clique_limits_;
};

}  // namespace

std::vector<Lead> find_leads(const Problem& problem, size_t medoid) {
    return ColumnGraph(problem, medoid).leads();
}

}  // namespace usc::hypercube
