#include "usc/data/sampling.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <vector>

#include "usc/data/counts.hpp"
#include "usc/data/limits.hpp"
#include "usc/support/parallel.hpp"

namespace usc {
namespace {

// Keeps the objects' streams apart from those that algorithms number from zero.
Random stream_of(std::uint64_t seed, size_t object) { return Random(seed, ~std::uint64_t{object}); }

void draw_continuous(const Densities& pdfs, size_t object, size_t count, Random& random,
                     double* out) {
    const size_t columns = pdfs.location.columns;
    if (pdfs.counted.links) {
        for (size_t cell = 0; cell < count * columns; ++cell)
            out[cell] = draw_counted(pdfs.counted, object, cell % columns, random);
        return;
    }
    random.normals(out, count * columns);
    if (pdfs.factors) {
        std::vector<double> independent(columns);
        for (double* z = out; z < out + count * columns; z += columns) {
            std::copy_n(z, columns, independent.begin());
            for (size_t j = 0; j < columns; ++j) {
                z[j] = std::inner_product(independent.begin(), independent.end(),
                                          pdfs.factor(object) + j * columns, 0.0);
            }
        }
    }
    for (size_t j = 0; j < columns; ++j) {
        if (!pdfs.uniform[j]) continue;
        for (size_t s = 0; s < count; ++s) out[s * columns + j] = 2 * random.uniform() - 1;
    }
    const double* location = pdfs.location.row(object);
    const double *below = pdfs.below.row(object), *above = pdfs.above.row(object);
    for (double* z = out; z < out + count * columns; z += columns) {
        for (size_t j = 0; j < columns; ++j) {
            const double left = below[j], right = above[j];
            z[j] = location[j] + z[j] * (z[j] < 0 ? left : right);
        }
    }
    for (size_t j = 0; pdfs.limits && j < columns; ++j) {
        const int side = pdfs.limits[object * columns + j];
        for (size_t s = 0; side != 0 && s < count; ++s) {
            out[s * columns + j] = beyond_limit(pdfs.quantiles + j * quantile_count, side,
                                                location[j], random.uniform());
        }
    }
}

bool weighs_equally(const Atoms& atoms, size_t object) {
    if (!atoms.weights) return true;
    const double *first = atoms.weights + atoms.begin(object),
                 *last = atoms.weights + atoms.end(object);
    return std::all_of(first, last, [&](double weight) { return weight == *first; });
}

void copy_atom(const Atoms& atoms, size_t atom, size_t slot, double* out) {
    std::copy_n(atoms.values.row(atom), atoms.values.columns, out + slot * atoms.values.columns);
}

void draw_discrete(const Atoms& atoms, size_t object, size_t count, Random& random, double* out) {
    const size_t begin = atoms.begin(object), size = atoms.count(object);
    if (weighs_equally(atoms, object)) {
        for (size_t s = 0; s < count; ++s) copy_atom(atoms, begin + random.below(size), s, out);
        return;
    }
    std::vector<double> cumulative(size);
    std::partial_sum(atoms.weights + begin, atoms.weights + begin + size, cumulative.begin());
    for (size_t s = 0; s < count; ++s) {
        const double target = random.uniform() * cumulative.back();
        const auto found = std::upper_bound(cumulative.begin(), cumulative.end() - 1, target);
        copy_atom(atoms, begin + static_cast<size_t>(found - cumulative.begin()), s, out);
    }
}

bool used_as_given(const Objects& objects, size_t object, size_t limit) {
    return objects.discrete() && objects.atoms.count(object) <= limit;
}

void draw_from(const Objects& objects, size_t object, size_t count, Random& random, double* out) {
    if (objects.discrete()) {
        draw_discrete(objects.atoms, object, count, random, out);
    } else {
        draw_continuous(objects.densities, object, count, random, out);
    }
}

/// The bits of a value rounded to about ten digits, which a change of units leaves alone.
std::uint64_t leading_bits(double value) {
    constexpr int dropped = 20;
    // NaNs and zeros come in several patterns.
    if (std::isnan(value)) return ~std::uint64_t{0};
    if (value == 0) return 0;
    std::uint64_t bits;
    std::memcpy(&bits, &value, sizeof bits);
    return (bits + (std::uint64_t{1} << (dropped - 1))) >> dropped;
}

}  // namespace

void draw(const Objects& objects, size_t object, size_t count, std::uint64_t seed, double* out) {
    Random random = stream_of(seed, object);
    draw_from(objects, object, count, random, out);
}

void draw_all(const Objects& objects, size_t count, double* out, Run& run) {
    const size_t cells = count * objects.dimensions();
    parallel_blocks(run, objects.size(), block_size(4 * cells),
                    [&](size_t begin, size_t end, size_t) {
                        for (size_t i = begin; i < end; ++i)
                            draw(objects, i, count, run.seed(), out + i * cells);
                    });
}

size_t sample_count(const Objects& objects, size_t object, size_t limit) {
    return used_as_given(objects, object, limit) ? objects.atoms.count(object) : limit;
}

void represent(const Objects& objects, size_t object, size_t limit, Random random, double* values,
               double* weights) {
    const Atoms& atoms = objects.atoms;
    if (used_as_given(objects, object, limit)) {
        for (size_t s = 0; s < atoms.count(object); ++s) {
            copy_atom(atoms, atoms.begin(object) + s, s, values);
            if (weights) weights[s] = atoms.weight(object, atoms.begin(object) + s);
        }
        return;
    }
    if (objects.discrete() && weighs_equally(atoms, object)) {
        // Without replacement: a repeated atom would waste one of few samples.
        const auto chosen = random.subset(atoms.count(object), limit);
        for (size_t s = 0; s < limit; ++s)
            copy_atom(atoms, atoms.begin(object) + chosen[s], s, values);
    } else {
        draw_from(objects, object, limit, random, values);
    }
    if (weights) std::fill_n(weights, limit, objects.mass(object) / static_cast<double>(limit));
}

std::uint64_t fingerprint(const Objects& objects, size_t object, const double* units) {
    std::uint64_t hash = 0;
    for (size_t j = 0; j < objects.dimensions(); ++j) {
        for (const double moment : {objects.mean(object, j), objects.std(object, j)}) {
            // Multiplicative hashing by the golden ratio; the shift brings the high bits down.
            hash = (hash ^ leading_bits(moment / units[j])) * 0x9e3779b97f4a7c15;
            hash ^= hash >> 32;
        }
    }
    return hash;
}

}  // namespace usc
