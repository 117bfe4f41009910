#include "usc/subspace/hypercube/clustering.hpp"

#include <algorithm>

#include "usc/subspace/hypercube/finder.hpp"
#include "usc/subspace/hypercube/labels.hpp"
#include "usc/subspace/hypercube/medoid_pool.hpp"
#include "usc/support/parallel.hpp"

namespace usc::hypercube {
namespace {

/// Both lists are in rising order.
template <class T>
size_t count_shared(const std::vector<T>& a, const std::vector<T>& b) {
    size_t shared = 0;
    for (size_t i = 0, j = 0; i < a.size() && j < b.size();) {
        const T x = a[i], y = b[j];
        shared += x == y;
        i += x <= y;
        j += y <= x;
    }
    return shared;
}

/// Judges by the F1 score of their (object, dimension) cells. Different subspaces need a higher
/// one, so that a cluster nested in another stays. Within a subspace, 2/3 is a Jaccard index of
/// 1/2.
bool repeats(const Cluster& a, const Cluster& b) {
    const Columns &x = a.cube.dimensions, &y = b.cube.dimensions;
    const auto &p = a.members.objects, &q = b.members.objects;
    const size_t cells = x.size() * p.size() + y.size() * q.size(), columns = count_shared(x, y);
    const auto enough = [&](size_t objects) {
        return x == y ? 3 * columns * objects >= cells : 5 * columns * objects >= 2 * cells;
    };
    return enough(std::min(p.size(), q.size())) && enough(count_shared(p, q));
}

}  // namespace

Clustering cluster(const Objects& objects, const Model& model, const Options& options, Run& run) {
    run.plan(objects.size());
    Problem problem(objects, model, options, run);
    ClusterFinder finder(problem);
    MedoidPool pool(objects.size(), run.seed());

    std::vector<Cluster> clusters;
    while (auto found = finder.best_among(pool.draw(options.min_support, run))) {
        auto copies = problem.samples.copies_of(found->cube.medoid, model);
        const auto withheld = [&](size_t object) { return problem.index.removed(object); };
        copies.erase(std::remove_if(copies.begin(), copies.end(), withheld), copies.end());
        if (copies.size() > 1) found->support += found->members.admit(copies);
        const size_t candidates = pool.size();
        pool.cover(found->members, model.partition);
        run.advance(candidates - pool.size());
        if (model.partition) {
            for (const auto object : found->members.objects)
                problem.index.remove(static_cast<size_t>(object));
        }
        finder.update(pool);
        const auto repeated = [&](const Cluster& earlier) { return repeats(*found, earlier); };
        if (options.distinct && !model.partition &&
            std::any_of(clusters.begin(), clusters.end(), repeated))
            continue;

        clusters.push_back(std::move(*found));
    }
    std::vector<std::int64_t> labels(objects.size());
    parallel_blocks(run, labels.size(), 2048, [&](size_t begin, size_t end, size_t) {
        const auto members_of = [&](size_t c) -> const Members& { return clusters[c].members; };
        write_labels(clusters.size(), members_of, begin, end, labels.data());
    });
    return {std::move(clusters), std::move(labels), finder.exhaustive()};
}

}  // namespace usc::hypercube
