#include "usc/subspace/mixture/cuts.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace usc::subspace {
namespace {

// Standard scores, drawn towards zero where errors are wide and clipped where values are wild.
Floats damped_scores(const Cells& cells, size_t j) {
    const float *mean = cells.mean(j), *variance = cells.variance(j);
    const Moments moments = measured_moments(cells, j, cells.presence());
    const float spread = moments.variance + cells.scale(j).resolution, unit = std::sqrt(spread);
    Floats scores(cells.size());
    for (size_t i = 0; i < scores.size(); ++i)
        scores[i] =
            std::clamp((mean[i] - moments.mean) * unit / (spread + variance[i]), -3.0f, 3.0f);
    return scores;
}

Floats principal_scores(const std::vector<Floats>& columns, Random& random) {
    const size_t rows = columns[0].size();
    Floats scores(rows), next(rows);
    for (float& score : scores) score = static_cast<float>(random.uniform() - 0.5);
    for (int step = 0; step < 8; ++step) {
        std::fill(next.begin(), next.end(), 0.0f);
        float length = 1e-30f;
        for (const Floats& column : columns) {
            const float loading =
                std::inner_product(scores.begin(), scores.end(), column.begin(), 0.0f) /
                static_cast<float>(rows);
            for (size_t i = 0; i < rows; ++i) next[i] += loading * column[i];
            length += loading * loading;
        }
        for (size_t i = 0; i < rows; ++i) scores[i] = next[i] / std::sqrt(length);
    }
    return scores;
}

struct Cut {
    float at = 0;
    double explained = 0;  // The share of the variance that it removes.
};

Cut best_cut(const Floats& scores) {
    constexpr size_t bins = 64;
    const auto [lowest, highest] = std::minmax_element(scores.begin(), scores.end());
    const float low = *lowest, step = (*highest - low) / (bins - 0.5f);
    if (!(step > 1e-6f)) return {};
    double counts[bins] = {}, sums[bins] = {}, total = 0, squares = 0;
    for (const float score : scores) {
        const auto bin = static_cast<size_t>((score - low) / step);
        counts[bin] += 1;
        sums[bin] += score;
        total += score;
        squares += score * score;
    }
    const auto rows = static_cast<double>(scores.size());
    Cut best;
    double left = 0, moment = 0;
    for (size_t bin = 0; bin + 1 < bins; ++bin) {
        left += counts[bin];
        moment += sums[bin] - counts[bin] * total / rows;
        const double explained =
            moment * moment * rows / (left * (rows - left)) / (squares - total * total / rows);
        if (explained > best.explained)
            best = {low + step * static_cast<float>(bin + 1), explained};
    }
    return best;
}

Rows smaller_side(const Floats& scores, float cut) {
    Rows sides[2];
    for (std::uint32_t i = 0; i < scores.size(); ++i) sides[scores[i] < cut].push_back(i);
    return sides[sides[1].size() < sides[0].size()];
}

}  // namespace

std::vector<Rows> propose_cuts(const Cells& cells, Random& random) {
    std::vector<Floats> columns;
    Cut cleanest;
    size_t cleanest_column = 0;
    for (size_t j = 0; j < cells.columns(); ++j) {
        if (cells.scale(j).echo) continue;
        columns.push_back(damped_scores(cells, j));
        if (cells.scale(j).resolution > 0.5f) continue;
        const Cut cut = best_cut(columns.back());
        if (cut.explained > cleanest.explained)
            cleanest = cut, cleanest_column = columns.size() - 1;
    }
    const Floats principal = principal_scores(columns, random);
    std::vector<Rows> proposals{smaller_side(principal, best_cut(principal).at)};
    // Cutting a Gaussian removes 64% of its variance.
    if (cleanest.explained > 0.7)
        proposals.push_back(smaller_side(columns[cleanest_column], cleanest.at));
    return proposals;
}

bool has_gap(const Cells& cells, size_t j) {
    const Floats scores = damped_scores(cells, j);
    // Cutting a uniform column removes 75% of its variance. Flags have a gap that means nothing.
    const Cut cut = best_cut(scores);
    if (cut.explained < 0.82 || cells.scale(j).resolution > 0.05f) return false;
    double counts[2] = {}, sums[2] = {};
    for (const float score : scores) {
        counts[score >= cut.at] += 1;
        sums[score >= cut.at] += score;
    }
    const double low = sums[0] / counts[0], high = sums[1] / counts[1],
                 smaller = std::min(counts[0], counts[1]);
    const auto between = std::count_if(scores.begin(), scores.end(), [&](float score) {
        return std::abs(score - (low + high) / 2) < (high - low) / 6;
    });
    return smaller >= std::max(12.0, static_cast<double>(scores.size()) / 10) &&
           static_cast<double>(between) < 0.15 * smaller;
}

Rows propose_outskirts(const Cells& cells) {
    Floats distances(cells.size());
    for (size_t j = 0; j < cells.columns(); ++j) {
        for (size_t i = 0; i < cells.size(); ++i) {
            const float x = cells.mean(j)[i];
            distances[i] += std::min(x * x / (1 + cells.variance(j)[i]), 25.0f);
        }
    }
    Floats sorted = distances;
    const auto cut = sorted.begin() + static_cast<std::ptrdiff_t>(sorted.size() * 9 / 10);
    std::nth_element(sorted.begin(), cut, sorted.end());
    return smaller_side(distances, *cut);
}

}  // namespace usc::subspace
