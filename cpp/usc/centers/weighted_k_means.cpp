#include "usc/centers/weighted_k_means.hpp"

#include <algorithm>
#include <limits>

#include "usc/support/random.hpp"

namespace usc {
namespace {

double squared_distance(const double* a, const double* b, size_t d) {
    double sum = 0;
    for (size_t j = 0; j < d; ++j) sum += (a[j] - b[j]) * (a[j] - b[j]);
    return sum;
}

}  // namespace

MeansFit assign_to_means(MatrixView points, const double* weights, Matrix centers, Run& run) {
    MeansFit fit{std::move(centers), std::vector<std::int64_t>(points.rows), 0};
    for (size_t i = 0; i < points.rows; ++i) {
        if (i % 256 == 0) run.checkpoint();
        double least = std::numeric_limits<double>::infinity();
        for (size_t c = 0; c < fit.centers.rows; ++c) {
            const double distance =
                squared_distance(points.row(i), fit.centers.row(c), points.columns);
            if (distance < least) least = distance, fit.labels[i] = static_cast<std::int64_t>(c);
        }
        const double weight = weights ? weights[i] : 1;
        if (weight > 0) fit.cost += weight * least;
    }
    return fit;
}

MeansFit refine_means(MatrixView points, const double* weights, Matrix centers, Run& run) {
    MeansFit fit = assign_to_means(points, weights, std::move(centers), run);
    for (int step = 0; step < 300; ++step) {
        Matrix moved = fit.centers, offsets(moved.rows, moved.columns);
        std::vector<double> totals(moved.rows);
        for (size_t i = 0; i < points.rows; ++i) {
            const auto c = static_cast<size_t>(fit.labels[i]);
            const double weight = weights ? weights[i] : 1;
            totals[c] += weight;
            for (size_t j = 0; j < points.columns; ++j)
                offsets(c, j) += weight * (points(i, j) - moved(c, j));
        }
        for (size_t c = 0; c < moved.rows; ++c) {
            for (size_t j = 0; totals[c] > 0 && j < moved.columns; ++j)
                moved(c, j) += offsets(c, j) / totals[c];
        }
        const double before = fit.cost;
        fit = assign_to_means(points, weights, std::move(moved), run);
        if (!(fit.cost < before * (1 - 1e-6))) break;
    }
    return fit;
}

MeansFit weighted_k_means(MatrixView points, const double* weights, size_t k, std::uint64_t seed,
                          Run& run) {
    Random random(seed);
    Matrix centers(k, points.columns);
    std::vector<double> nearest(points.rows, 1.0), running(points.rows);
    for (size_t c = 0; c < k; ++c) {
        run.checkpoint();
        double total = 0;
        for (size_t i = 0; i < points.rows; ++i)
            running[i] = total += nearest[i] * (weights ? weights[i] : 1);
        const auto drawn =
            std::upper_bound(running.begin(), running.end(), random.uniform() * total);
        const size_t pick =
            drawn == running.end() ? 0 : static_cast<size_t>(drawn - running.begin());
        std::copy_n(points.row(pick), points.columns, centers.row(c));
        for (size_t i = 0; i < points.rows; ++i) {
            const double distance = squared_distance(points.row(i), centers.row(c), points.columns);
            nearest[i] = c == 0 ? distance : std::min(nearest[i], distance);
        }
    }
    return refine_means(points, weights, std::move(centers), run);
}

}  // namespace usc
