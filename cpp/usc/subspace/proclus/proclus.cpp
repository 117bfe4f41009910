#include "usc/subspace/proclus/proclus.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <utility>

#include "usc/data/holes.hpp"
#include "usc/subspace/proclus/assignment.hpp"
#include "usc/subspace/proclus/search.hpp"
#include "usc/support/parallel.hpp"

namespace usc::proclus {
namespace {

// Medoids are compared on a sample, and clusters refined on a larger one. More points than this for
// each cluster would change little but the time.
constexpr size_t climbing_points = 200;
constexpr size_t refining_points = 2000;
// In wide data samples shrink to this many values, but not to fewer points for each cluster.
constexpr size_t most_values = size_t{1} << 23;
constexpr size_t least_points = 30;

/// The columns that can tell clusters apart, and a scale for them.
struct UsableColumns {
    Dimensions columns;
    double scale = 1;
    bool empty_rows = false;  ///< Whether some row has no value at all.
};

UsableColumns usable_columns(MatrixView points, Run& run) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    const size_t d = points.columns;
    Matrix lows(run.threads(), d, infinity), highs(run.threads(), d, -infinity);
    std::atomic<bool> empty_rows{false};
    parallel_blocks(run, points.rows, 8 * block_size(d),
                    [&](size_t begin, size_t end, size_t worker) {
                        std::vector<double> low(lows.row(worker), lows.row(worker) + d);
                        std::vector<double> high(highs.row(worker), highs.row(worker) + d);
                        for (size_t i = begin; i < end; ++i) {
                            if (nothing_measured(points.row(i), d) && !empty_rows)
                                empty_rows = true;
                            for (size_t j = 0; j < d; ++j) {
                                low[j] = std::min(low[j], points(i, j));
                                high[j] = std::max(high[j], points(i, j));
                            }
                        }
                        std::copy(low.begin(), low.end(), lows.row(worker));
                        std::copy(high.begin(), high.end(), highs.row(worker));
                    });
    Dimensions varying, measured;
    double largest = 0;
    for (size_t j = 0; j < d; ++j) {
        double low = infinity, high = -infinity;
        for (size_t worker = 0; worker < run.threads(); ++worker) {
            low = std::min(low, lows(worker, j));
            high = std::max(high, highs(worker, j));
        }
        if (low <= high) measured.push_back(j);
        if (low >= high) continue;
        varying.push_back(j);
        largest = std::max({largest, -low, high});
    }
    return {varying.empty() ? measured : varying, scale_for(largest), empty_rows};
}

Model in_original_units(Model model, const UsableColumns& usable, size_t d) {
    Matrix centers(model.size(), d);
    for (size_t c = 0; c < model.size(); ++c) {
        for (size_t& j : model.dimensions[c]) {
            centers(c, usable.columns[j]) = model.centers(c, j) / usable.scale;
            j = usable.columns[j];
        }
        model.radii[c] /= usable.scale;
    }
    model.centers = std::move(centers);
    return model;
}

Model keep_used_clusters(const Model& model, const Labels& labels) {
    std::vector<char> used(model.size());
    size_t unused = model.size();
    for (auto label = labels.begin(); label != labels.end() && unused > 0; ++label) {
        if (*label >= 0) unused -= !std::exchange(used[static_cast<size_t>(*label)], true);
    }
    const size_t d = model.centers.columns;
    Model kept{Matrix(static_cast<size_t>(std::count(used.begin(), used.end(), 1)), d),
               {},
               {},
               model.periods};
    for (size_t c = 0; c < model.size(); ++c) {
        if (!used[c]) continue;
        std::copy_n(model.centers.row(c), d, kept.centers.row(kept.size()));
        kept.dimensions.push_back(model.dimensions[c]);
        kept.radii.push_back(model.radii[c]);
    }
    return kept;
}

}  // namespace

Clustering proclus(MatrixView points, const std::vector<double>& periods, size_t k,
                   size_t total_dimensions, Run& run) {
    const UsableColumns usable = usable_columns(points, run);
    if (usable.columns.empty())
        return {{Matrix(0, points.columns), {}, {}}, Labels(points.rows, -1)};
    // Rows with nothing measured would only thin the samples out.
    std::vector<size_t> measured;
    for (size_t i = 0; usable.empty_rows && i < points.rows; ++i) {
        if (!nothing_measured(points.row(i), points.columns)) measured.push_back(i);
    }
    // Each cluster starts from a row of its own.
    if (usable.empty_rows && measured.size() < k) {
        total_dimensions = total_dimensions * measured.size() / k;
        k = measured.size();
    }
    Random random(run.seed());
    const auto sample_of = [&](size_t per_cluster) {
        const size_t wanted = per_cluster * std::max<size_t>(k, 10);
        const size_t affordable = std::max(most_values / usable.columns.size(), least_points * k);
        auto rows = random.subset(usable.empty_rows ? measured.size() : points.rows,
                                  std::min(wanted, affordable));
        for (size_t& row : rows) row = usable.empty_rows ? measured[row] : row;
        return Sample(points, periods, rows, usable.columns, usable.scale, run);
    };
    Model model = climb(sample_of(climbing_points), k, total_dimensions, random, run);
    refine(sample_of(refining_points), total_dimensions, model, run);
    model = in_original_units(std::move(model), usable, points.columns);
    model.periods = periods;
    Labels labels = predict(points, model, run);
    // Dropping a cluster drops its radius, which can make outliers and so empty another.
    for (Model kept; (kept = keep_used_clusters(model, labels)).size() < model.size();) {
        model = std::move(kept);
        labels = predict(points, model, run);
    }
    return {std::move(model), std::move(labels)};
}

}  // namespace usc::proclus
