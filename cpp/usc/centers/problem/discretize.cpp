#include "usc/centers/problem/discretize.hpp"

#include <algorithm>

#include "usc/data/sampling.hpp"
#include "usc/support/parallel.hpp"

namespace usc::centers {
namespace {

// A view in which this continuous object is the first.
Objects starting_at(Objects objects, size_t object) {
    Densities& pdfs = objects.densities;
    for (MatrixView* view : {&pdfs.location, &pdfs.below, &pdfs.above})
        view->values = view->row(object);
    if (pdfs.factors) pdfs.factors = pdfs.factor(object);
    if (pdfs.limits) pdfs.limits += object * objects.dimensions();
    if (objects.counted()) {
        for (MatrixView* view : {&pdfs.counted.counts, &pdfs.counted.exposure})
            view->values = view->row(object);
    }
    return objects;
}

// Symmetric pdfs are drawn in mirrored pairs, whose mean is exact.
void draw_paired(const Objects& objects, size_t object, size_t count, std::uint64_t seed,
                 double* rows) {
    const bool symmetric = objects.densities.symmetric() && objects.densities.plain(object);
    const size_t mirrored = symmetric ? count / 2 : 0, d = objects.dimensions();
    draw(objects, object, count - mirrored, seed, rows);
    const double* location = objects.densities.location.row(object);
    double* mirror = rows + (count - mirrored) * d;
    for (size_t s = 0; s < mirrored; ++s) {
        for (size_t j = 0; j < d; ++j)
            mirror[s * d + j] = location[j] - (rows[s * d + j] - location[j]);
    }
}

}  // namespace

struct Discretizer::Plan {
    size_t draws;
    std::uint64_t seed;
    bool conditional;
    const size_t* chosen = nullptr;  ///< The objects to take, if not all.

    size_t object(size_t position) const { return chosen ? chosen[position] : position; }
};

Cloud Discretizer::build(size_t begin, size_t end, bool assigned, const Plan& plan,
                         Run& run) const {
    const Atoms& atoms = objects_.atoms;
    const size_t d = objects_.dimensions();
    auto offsets = large_vector<std::vector<size_t>>(end - begin + 1);
    for (size_t at = 0; at < end - begin; ++at) {
        const size_t i = plan.object(begin + at);
        offsets[at + 1] = offsets[at] + (objects_.discrete() ? atoms.count(i) : plan.draws);
    }
    Cloud cloud(space_.geometry(), space_.dimensions(), std::move(offsets), assigned);
    const size_t block = block_size(2 * d * divide_up(cloud.atoms(), cloud.objects()));
    parallel_blocks(run, end - begin, block, [&](size_t first, size_t last, size_t) {
        std::vector<double> rows, place(space_.dimensions());
        size_t slot = cloud.begin(first);
        const auto put = [&](const double* location, double weight) {
            space_.embed(location, place.data());
            cloud.set(slot++, place.data(), weight);
        };
        for (size_t at = first; at < last; ++at) {
            const size_t i = plan.object(begin + at);
            const double mass = objects_.mass(i);
            if (!objects_.discrete()) {
                rows.resize(plan.draws * d);
                draw_paired(plan.conditional ? starting_at(objects_, i) : objects_,
                            plan.conditional ? 0 : i, plan.draws, plan.seed, rows.data());
                const double weight =
                    (plan.conditional ? 1.0 : mass) / static_cast<double>(plan.draws);
                for (size_t s = 0; s < plan.draws; ++s) put(&rows[s * d], weight);
                continue;
            }
            for (size_t atom = atoms.begin(i); atom < atoms.end(i); ++atom) {
                double weight = atoms.weight(i, atom);
                if (plan.conditional)
                    weight = mass > 0 ? weight / mass : 1 / static_cast<double>(atoms.count(i));
                put(atoms.values.row(atom), weight);
            }
        }
    });
    return cloud;
}

Cloud Discretizer::cloud(bool assigned, size_t draws, std::uint64_t seed, Run& run) const {
    return part(0, size(), assigned, draws, seed, run);
}

Cloud Discretizer::part(size_t begin, size_t end, bool assigned, size_t draws, std::uint64_t seed,
                        Run& run) const {
    return build(begin, end, assigned, {draws, seed, false}, run);
}

size_t Discretizer::part_size(size_t draws) const {
    const size_t atoms = exact() ? divide_up(objects_.atoms.values.rows, size()) : draws;
    return block_size(atoms * (2 * space_.dimensions() + 8));
}

Cloud Discretizer::conditional_cloud(const std::vector<size_t>& objects, size_t draws,
                                     Run& run) const {
    return build(0, objects.size(), true, {draws, 0, true, objects.data()}, run);
}

}  // namespace usc::centers
