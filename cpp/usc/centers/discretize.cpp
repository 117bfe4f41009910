#include "usc/centers/discretize.hpp"

#include <algorithm>

#include "usc/data/sampling.hpp"
#include "usc/support/parallel.hpp"
#include "usc/support/random.hpp"

namespace usc::centers {
namespace {

constexpr size_t most_combinations = 1 << 12;

// A view in which this continuous object is the first.
Objects starting_at(Objects objects, size_t object) {
    Densities& pdfs = objects.densities;
    for (MatrixView* view : {&pdfs.location, &pdfs.below, &pdfs.above})
        view->values = view->row(object);
    if (pdfs.factors) pdfs.factors = pdfs.factor(object);
    return objects;
}

// Symmetric pdfs are drawn in mirrored pairs, whose mean is exact.
void draw_paired(const Objects& objects, size_t object, size_t count, std::uint64_t seed,
                 double* rows) {
    const size_t mirrored = objects.densities.symmetric() ? count / 2 : 0, d = objects.dimensions();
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
    size_t draws;  ///< 0 lists every combination of the missing values.
    std::uint64_t seed;
    bool conditional;
    const size_t* chosen = nullptr;  ///< The objects to take, if not all.

    size_t object(size_t position) const { return chosen ? chosen[position] : position; }
};

Discretizer::Discretizer(const Objects& objects, const MissingValues& missing, const Space& space)
    : objects_(objects), missing_(missing), space_(space) {
    if (!objects.discrete()) {
        sampled_objects_ = objects.size();
        return;
    }
    size_t combinations = 0;
    for (size_t i = 0; missing.any() && i < objects.size(); ++i) {
        const size_t before = combinations;
        for (size_t atom = objects.atoms.begin(i); atom < objects.atoms.end(i); ++atom)
            combinations += copies(i, atom, 0) - 1;
        sampled_objects_ += combinations > before;
    }
    exact_ = combinations < most_combinations;
}

size_t Discretizer::copies(size_t object, size_t atom, size_t draws) const {
    size_t count = 1;
    for (size_t j = 0; missing_.any() && j < objects_.dimensions(); ++j) {
        if (!std::isnan(objects_.atoms.values(atom, j))) continue;
        if (draws) return divide_up(draws, objects_.atoms.count(object));
        count = std::min(count * missing_.column(j).values.size(), most_combinations + 1);
    }
    return count;
}

// Fills the gaps in `count` rows that all have them in the same columns.
void Discretizer::complete(double* rows, double* weights, size_t count, const Plan& plan,
                           size_t stream) const {
    const size_t d = objects_.dimensions();
    for (size_t j = 0, period = 1; missing_.any() && j < d; ++j) {
        if (!std::isnan(rows[j])) continue;
        const ColumnPdf& pdf = missing_.column(j);
        if (plan.draws == 0) {
            for (size_t s = 0; s < count; ++s) {
                const size_t choice = s / period % pdf.values.size();
                rows[s * d + j] = pdf.values[choice];
                weights[s] *= pdf.probabilities[choice];
            }
            period *= pdf.values.size();
            continue;
        }
        // One draw from each of `count` equally likely strata, in random order.
        Random random(plan.seed + 1 + j, plan.conditional ? 0 : stream);
        for (size_t s = 0; s < count; ++s) {
            const double share =
                (static_cast<double>(s) + random.uniform()) / static_cast<double>(count);
            rows[s * d + j] = pdf.quantile(share);
            std::swap(rows[s * d + j], rows[random.below(s + 1) * d + j]);
        }
    }
}

Cloud Discretizer::build(size_t begin, size_t end, bool assigned, const Plan& plan,
                         Run& run) const {
    const Atoms& atoms = objects_.atoms;
    const size_t d = objects_.dimensions();
    auto offsets = large_vector<std::vector<size_t>>(end - begin + 1);
    for (size_t at = 0; at < end - begin; ++at) {
        const size_t i = plan.object(begin + at);
        size_t count = objects_.discrete() ? atoms.count(i) : plan.draws;
        if (objects_.discrete() && missing_.any()) {
            for (size_t atom = atoms.begin(i); atom < atoms.end(i); ++atom)
                count += copies(i, atom, plan.draws) - 1;
        }
        offsets[at + 1] = offsets[at] + count;
    }
    Cloud cloud(space_.metric(), space_.dimensions(), std::move(offsets), assigned);
    const size_t block = block_size(2 * d * divide_up(cloud.atoms(), cloud.objects()));
    parallel_blocks(run, end - begin, block, [&](size_t first, size_t last, size_t) {
        std::vector<double> rows, weights, place(space_.dimensions());
        size_t slot = cloud.begin(first);
        const auto put = [&](const double* location, double weight) {
            space_.embed(location, place.data());
            cloud.set(slot++, place.data(), weight);
        };
        const auto put_rows = [&](size_t count, double weight, size_t stream) {
            weights.assign(count, plan.draws ? weight / static_cast<double>(count) : weight);
            complete(rows.data(), weights.data(), count, plan, stream);
            for (size_t s = 0; s < count; ++s) put(&rows[s * d], weights[s]);
        };
        for (size_t at = first; at < last; ++at) {
            const size_t i = plan.object(begin + at);
            const double mass = objects_.mass(i);
            if (!objects_.discrete()) {
                rows.resize(plan.draws * d);
                draw_paired(plan.conditional ? starting_at(objects_, i) : objects_,
                            plan.conditional ? 0 : i, plan.draws, plan.seed, rows.data());
                put_rows(plan.draws, plan.conditional ? 1.0 : mass, i);
                continue;
            }
            for (size_t atom = atoms.begin(i); atom < atoms.end(i); ++atom) {
                double weight = atoms.weight(i, atom);
                if (plan.conditional) weight = mass > 0 ? weight / mass : 1.0;
                if (!missing_.any()) {
                    put(atoms.values.row(atom), weight);
                    continue;
                }
                const size_t count = copies(i, atom, plan.draws);
                rows.resize(count * d);
                for (size_t s = 0; s < count; ++s)
                    std::copy_n(atoms.values.row(atom), d, &rows[s * d]);
                put_rows(count, weight, atom);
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
    return build(begin, end, assigned, {exact_ ? 0 : draws, seed, false}, run);
}

size_t Discretizer::part_size(size_t draws) const {
    const size_t given = objects_.discrete() ? objects_.atoms.values.rows : 0;
    const size_t atoms = divide_up(given + draws * sampled_objects_, size());
    return block_size(atoms * (2 * space_.dimensions() + 8));
}

Cloud Discretizer::conditional_cloud(const std::vector<size_t>& objects, size_t draws,
                                     Run& run) const {
    return build(0, objects.size(), true, {draws, 0, true, objects.data()}, run);
}

}  // namespace usc::centers
