#include "usc/subspace/hypercube/clustering.hpp"
#include "usc/subspace/hypercube/labels.hpp"
#include "usc/subspace/hypercube/pair_masks.hpp"
#include "usc/support/parallel.hpp"

namespace usc::hypercube {
namespace {

/// The members among the objects that are not `taken`.
Members find_members(const Hypercube& cube, const Samples& samples, const std::vector<bool>& taken,
                     const Model& model, Run& run) {
    std::vector<std::uint32_t> candidates;
    for (std::uint32_t i = 0; i < samples.size(); ++i) {
        if (!taken[i]) candidates.push_back(i);
    }
    // In stages, since the first columns leave far fewer objects for the rest.
    Members members;
    Columns columns, path;
    for (size_t wanted = 1; columns.size() < cube.dimensions.size(); wanted *= 8) {
        while (columns.size() < std::min(wanted, cube.dimensions.size())) {
            path.push_back(static_cast<std::uint32_t>(columns.size()));
            columns.push_back(cube.dimensions[columns.size()]);
        }
        const PairMasks masks(samples, model, cube.medoid, samples.weighting_with(cube.medoid),
                              std::move(candidates), columns, run);
        members = masks.members(path);
        candidates.assign(members.objects.begin(), members.objects.end());
    }
    auto copies = samples.copies_of(cube.medoid, model);
    copies.erase(std::remove_if(copies.begin(), copies.end(), [&](size_t i) { return taken[i]; }),
                 copies.end());
    members.admit(copies);
    return members;
}

/// Calls `use(first, size, members)` on ranges of objects, with each cube's members among them.
template <class Use>
void assign(const Objects& objects, const Model& model, const std::vector<Hypercube>& cubes,
            Run& run, Use use) {
    run.plan(objects.size());
    const size_t chunk =
        std::min<size_t>(chunk_size(model.sample_limit), 64 + 65536 / objects.dimensions());
    parallel_blocks(run, objects.size(), chunk, [&](size_t begin, size_t end, size_t) {
        const Samples samples(objects, begin, end, model, run);
        std::vector<bool> taken(samples.size(), false);
        std::vector<Members> members;
        for (const Hypercube& cube : cubes) {
            run.checkpoint();
            members.push_back(find_members(cube, samples, taken, model, run));
            if (!model.partition) continue;
            for (const auto object : members.back().objects)
                taken[static_cast<size_t>(object)] = true;
        }
        use(begin, end - begin, members);
        run.advance(end - begin);
    });
}

}  // namespace

Matrix membership(const Objects& objects, const Model& model, const std::vector<Hypercube>& cubes,
                  Run& run) {
    Matrix degrees(objects.size(), cubes.size());
    assign(objects, model, cubes, run,
           [&](size_t first, size_t, const std::vector<Members>& members) {
               for (size_t c = 0; c < members.size(); ++c) {
                   for (size_t i = 0; i < members[c].objects.size(); ++i)
                       degrees(first + static_cast<size_t>(members[c].objects[i]), c) =
                           members[c].degrees[i];
               }
           });
    return degrees;
}

std::vector<std::int64_t> predict(const Objects& objects, const Model& model,
                                  const std::vector<Hypercube>& cubes, Run& run) {
    std::vector<std::int64_t> all(objects.size());
    assign(objects, model, cubes, run,
           [&](size_t first, size_t size, const std::vector<Members>& members) {
               const auto members_of = [&](size_t c) -> const Members& { return members[c]; };
               write_labels(members.size(), members_of, 0, size, &all[first]);
           });
    return all;
}

}  // namespace usc::hypercube
