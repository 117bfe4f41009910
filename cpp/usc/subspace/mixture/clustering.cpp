#include "usc/subspace/mixture/clustering.hpp"

#include "usc/subspace/mixture/refinement.hpp"

namespace usc::subspace {

Clustering cluster(const Objects& objects, const Options& options, Run& run) {
    const size_t searched = search_size(objects.size(), objects.dimensions(), options);
    const size_t passes = searched < objects.size() ? refinement_passes : 0;
    constexpr size_t usual_rounds = 8;
    run.plan(usual_rounds * searched + (passes + 1) * objects.size());

    Model model = discover(objects, objects.size(), options, run);
    for (size_t pass = 0; pass < passes; ++pass)
        refine(model, refinement_sums(model, objects, run));
    Assignment assignment = assign(model, objects, run);
    std::vector<size_t> sizes;
    for (const Membership& members : assignment.clusters) sizes.push_back(members.objects.size());
    if (drop_small_clusters(model, sizes, options.min_size.value_or(1)))
        assignment = assign(model, objects, run);
    return {std::move(model), std::move(assignment)};
}

}  // namespace usc::subspace
