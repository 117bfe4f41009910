#include "usc/evaluation/scores.hpp"

#include <algorithm>
#include <numeric>

#include "usc/evaluation/matching.hpp"

namespace usc::evaluation {
namespace {

std::int64_t common_items(Sets::Range a, Sets::Range b) {
    std::int64_t count = 0;
    while (a.size() && b.size()) {
        const Sets::Item x = *a.first, y = *b.first;
        count += x == y;
        a.first += x <= y;
        b.first += y <= x;
    }
    return count;
}

size_t object_bound(const SubspaceClusters& a, const SubspaceClusters& b) {
    return std::max(a.objects.bound(), b.objects.bound());
}

std::vector<Overlap> shared_cells(const SubspaceClusters& hidden, const SubspaceClusters& found,
                                  Run& run) {
    const Sets holders = holders_of(found.objects, object_bound(hidden, found));
    const auto for_each_holder = [&](size_t object, auto visit) {
        for (const size_t cluster : holders[object]) visit(cluster);
    };
    auto shared = overlaps(hidden.objects, found.size(), for_each_holder, run);
    for (size_t i = 0; i < shared.size(); ++i) {
        if (i % 4096 == 0) run.checkpoint();
        shared[i].size *=
            common_items(hidden.dimensions[shared[i].first], found.dimensions[shared[i].second]);
    }
    return shared;
}

struct Coverage {
    double either = 0;
    double both = 0;

    double share_outside(double cells) const { return either > 0 ? (either - cells) / either : 0; }
};

Coverage coverage(const SubspaceClusters& hidden, const SubspaceClusters& found, Run& run) {
    const size_t n = object_bound(hidden, found);
    const Sets in_hidden = holders_of(hidden.objects, n), in_found = holders_of(found.objects, n);
    // How often the hidden clusters cover each cell of one object, less those already paired.
    std::vector<size_t> unpaired(std::max(hidden.dimensions.bound(), found.dimensions.bound()));
    size_t both = 0, all = 0;
    for (size_t i = 0; i < n; ++i) {
        if (i % 1024 == 0) run.checkpoint();
        for (const size_t cluster : in_hidden[i]) {
            all += hidden.dimensions[cluster].size();
            for (const size_t j : hidden.dimensions[cluster]) ++unpaired[j];
        }
        for (const size_t cluster : in_found[i]) {
            all += found.dimensions[cluster].size();
            for (const size_t j : found.dimensions[cluster]) {
                const bool paired = unpaired[j] > 0;
                both += paired;
                unpaired[j] -= paired;
            }
        }
        for (const size_t cluster : in_hidden[i]) {
            for (const size_t j : hidden.dimensions[cluster]) unpaired[j] = 0;
        }
    }
    return {static_cast<double>(all - both), static_cast<double>(both)};
}

double mean(const std::vector<double>& values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

}  // namespace

F1 f1_scores(const SubspaceClusters& hidden, const SubspaceClusters& found, Run& run) {
    if (hidden.size() == 0 || found.size() == 0)
        return hidden.size() == found.size() ? F1{1, 1} : F1{0, 0};
    std::vector<double> of_hidden(hidden.size()), of_found(found.size());
    for (const auto& [h, f, cells] : shared_cells(hidden, found, run)) {
        if (cells == 0) continue;
        const double f1 = 2 * static_cast<double>(cells) / (hidden.cells(h) + found.cells(f));
        of_hidden[h] = std::max(of_hidden[h], f1);
        of_found[f] = std::max(of_found[f], f1);
    }
    return {mean(of_hidden), mean(of_found)};
}

double rnia(const SubspaceClusters& hidden, const SubspaceClusters& found, Run& run) {
    const Coverage covered = coverage(hidden, found, run);
    return covered.share_outside(covered.both);
}

double clustering_error(const SubspaceClusters& hidden, const SubspaceClusters& found, Run& run) {
    const auto matched = best_matching(shared_cells(hidden, found, run), found.size(), run);
    return coverage(hidden, found, run).share_outside(static_cast<double>(total_size(matched)));
}

}  // namespace usc::evaluation
