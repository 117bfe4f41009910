#include "usc/subspace/mixture/discovery.hpp"

#include <algorithm>

#include "usc/subspace/mixture/echoes.hpp"
#include "usc/subspace/mixture/placement.hpp"
#include "usc/subspace/mixture/repeats.hpp"
#include "usc/subspace/mixture/search.hpp"
#include "usc/subspace/mixture/selection.hpp"
#include "usc/support/parallel_items.hpp"
#include "usc/support/random.hpp"

namespace usc::subspace {

size_t search_size(size_t population, size_t columns, const Options& options) {
    constexpr size_t usual = 8192, most_rows = 131072, members_needed = 24;
    const size_t needed =
        options.min_size ? members_needed * divide_up(population, *options.min_size) : 0;
    const size_t affordable = std::clamp<size_t>((size_t{1} << 22) / columns, 2048, most_rows);
    return std::min({population, std::max(usual, needed), affordable});
}

Model discover(const Objects& objects, size_t population, const Options& options, Run& run) {
    std::vector<size_t> rows =
        Random(run.seed())
            .subset(objects.size(), search_size(population, objects.dimensions(), options));
    rows = without_repeats(objects, std::move(rows));
    const auto sampled = static_cast<double>(rows.size());
    Model model;
    model.scales = measure_scales(objects, rows, run);
    Cells cells(objects, std::move(rows), model.scales, run);

    mark_echoes(model.scales, cells, run);

    const double usual_size = std::max(5.0, sampled / 400);
    // A sample may hold less than its share of a cluster; the exact sizes are checked at the end.
    const double min_size = options.min_size
                                ? std::max(2.5, 0.7 * static_cast<double>(*options.min_size) *
                                                    sampled / static_cast<double>(population))
                                : usual_size;
    search_mixture(model, cells, std::min(min_size, usual_size), run);
    Clusters clusters = select_clusters(model.parts, cells, min_size, options.clusters, run);
    model.clusters = std::move(clusters.profiles);
    model.links = std::move(clusters.links);

    // So far a cluster's profile is that of its own group, without the objects that it shares.
    const Placement placement(model, std::move(cells), run);
    parallel_items(run, model.clusters.size(), placement.cells().size() * objects.dimensions(),
                   [&](size_t c) {
                       fit(model.clusters[c], placement.cells(),
                           Members(placement.cells(), placement.degrees(c)), 5);
                   });
    order_by_evidence(model);
    return model;
}

}  // namespace usc::subspace
