#include "usc/density/shapes.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "usc/data/counts.hpp"
#include "usc/data/limits.hpp"
#include "usc/support/random.hpp"

namespace usc::density {
namespace {

/// A number that the cells of one column share if their shapes are alike.
std::int64_t shape_key(const Objects& objects, size_t i, size_t j) {
    const Densities& pdfs = objects.densities;
    // Counts up to 7 each have their own.
    if (objects.counted()) return std::llround(8 * std::log1p(pdfs.counted.counts(i, j)));
    const double* first = pdfs.quantiles + j * quantile_count;
    const auto rank = std::lower_bound(first, first + quantile_count, pdfs.location(i, j)) - first;
    return objects.limit(i, j) * (1 + rank / 2);
}

std::vector<float> standard_draws(const Objects& objects, size_t i, size_t j, size_t count,
                                  Random random) {
    const Densities& pdfs = objects.densities;
    std::vector<float> draws(count);
    for (float& draw : draws) {
        const double value =
            objects.counted()
                ? draw_counted(pdfs.counted, i, j, random)
                : beyond_limit(pdfs.quantiles + j * quantile_count, objects.limit(i, j),
                               pdfs.location(i, j), random.uniform());
        draw = static_cast<float>((value - objects.mean(i, j)) / objects.std(i, j));
    }
    return draws;
}

}  // namespace

Shapes::Shapes(const Objects& objects, size_t count, Run& run) : columns_(objects.dimensions()) {
    if (objects.densities.plain()) return;
    of_cell_.resize(objects.size() * columns_);
    for (size_t j = 0; j < columns_; ++j) {
        std::map<std::int64_t, std::uint32_t> known;
        for (size_t i = 0; i < objects.size(); ++i) {
            if (!objects.counted() && objects.limit(i, j) == 0) continue;
            if (std::isnan(objects.mean(i, j))) continue;
            // A pdf with no spread has no shape, and stays at its mean whatever is drawn.
            const bool spread = objects.std(i, j) > 0;
            const std::int64_t key = spread ? shape_key(objects, i, j) : INT64_MIN;
            std::uint32_t& shape = known[key];
            if (shape == 0) {
                run.checkpoint();
                const Random random(run.seed() + j, static_cast<std::uint64_t>(key));
                shapes_.push_back(spread ? standard_draws(objects, i, j, count, random)
                                         : std::vector<float>(count));
                shape = static_cast<std::uint32_t>(shapes_.size());
            }
            of_cell_[i * columns_ + j] = shape;
        }
    }
}

}  // namespace usc::density
