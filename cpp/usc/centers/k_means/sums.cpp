#include "usc/centers/k_means/sums.hpp"

#include <algorithm>
#include <limits>

#include "usc/simd/dispatch.hpp"
#include "usc/support/parallel.hpp"

namespace usc::lloyd {
namespace {

using simd::MeansKernels;
constexpr size_t tile_points = MeansKernels::tile_points;

// Finds nearest centers in single precision where that is provably enough, and else in double.
class NearestCenters {
  public:
    NearestCenters(const Units& units, const Matrix& centers)
        : units_(units),
          exact_(centers.view()),
          negated_(round_up(centers.rows, 2) * centers.columns),
          half_norms_(round_up(centers.rows, 2), std::numeric_limits<float>::infinity()) {
        const size_t d = centers.columns;
        for (size_t c = 0; c < centers.rows; ++c) {
            const auto rough = [&](size_t j) {
                return (centers(c, j) - units.origin[j]) * units.rough_scale;
            };
            if (units.holes) {
                // A center that is far out in one column may be the nearest to points that lack it.
                const double limit = std::sqrt(MeansKernels::rough_limit);
                half_norms_[c] = 0;
                for (size_t j = 0; j < d; ++j)
                    negated_[c * d + j] = static_cast<float>(-std::clamp(rough(j), -limit, limit));
                continue;
            }
            double norm = 0;
            for (size_t j = 0; j < d; ++j) norm += rough(j) * rough(j);
            if (norm > MeansKernels::rough_limit) continue;
            half_norms_[c] = static_cast<float>(norm / 2);
            for (size_t j = 0; j < d; ++j) negated_[c * d + j] = static_cast<float>(-rough(j));
        }
    }

    // `unscreened` counts down the tiles that skip the screen, after it has failed on most of one.
    void label_tile(const simd::PointRows& tile, float* scratch, size_t& unscreened,
                    std::int32_t* labels) const {
        const simd::RoughCenters rough{units_.origin.data(), units_.rough_scale, negated_.data(),
                                       half_norms_.data(), half_norms_.size()};
        if (unscreened > 0) {
            --unscreened;
            std::fill_n(labels, tile.count, MeansKernels::undecided);
        } else {
            if (!kernels_.screen(tile, rough, scratch, labels)) return;
            const auto failures = std::count(labels, labels + tile.count, MeansKernels::undecided);
            if (static_cast<size_t>(failures) > tile_points * 2 / 3) unscreened = 31;
        }
        kernels_.decide(tile, exact_.panels(), exact_.padded_size(), labels);
    }

  private:
    const MeansKernels& kernels_ = simd::kernels<MeansKernels>();
    const Units& units_;
    DistanceTable exact_;
    std::vector<float> negated_, half_norms_;
};

}  // namespace

CenterSums sum_up(const Points& points, const Matrix& centers, Run& run, PointOutputs outputs) {
    const size_t n = points.size(), d = points.dimensions(), k = centers.rows;
    const NearestCenters nearest(points.units, centers);
    const auto accumulate = simd::kernels<MeansKernels>().accumulate;
    const bool holes = points.units.holes;
    const size_t width = d + 2 + (holes ? d : 0);

    // Each block has sums of its own, so blocks are few and much larger than their sums. An even
    // number of equal blocks keeps two threads busy to the end.
    const size_t stretch = round_up(block_size((d + 4) * (k + 32) / 16), tile_points);
    size_t blocks = std::clamp<size_t>(n / std::max(stretch, 8 * k), 1, 64);
    if (blocks > 1) blocks -= blocks % 2;
    const size_t block = round_up(divide_up(n + 1, blocks), tile_points);
    std::vector<AlignedVector<double>> partial(divide_up(n, block));

    parallel_blocks(run, n, block, [&](size_t first, size_t last, size_t) {
        AlignedVector<float> scratch(tile_points * d);
        size_t unscreened = 0;
        AlignedVector<double> sums(round_up(k * width, 8));
        for (size_t begin = first; begin < last; begin += tile_points) {
            const size_t end = std::min(last, begin + tile_points);
            std::int32_t labels[tile_points];
            nearest.label_tile(points.slice(begin, end), scratch.data(), unscreened, labels);
            accumulate(points.slice(begin, end), centers.values.data(), labels, sums.data(),
                       outputs.costs ? outputs.costs + begin : nullptr);
            if (outputs.labels) std::copy_n(labels, end - begin, outputs.labels + begin);
            if (end % stretch == 0) run.checkpoint();
        }
        partial[first / block] = std::move(sums);
    });

    CenterSums total(k, d);
    for (const auto& sums : partial) {
        for (size_t c = 0; c < k; ++c) {
            const double* row = sums.data() + c * width;
            for (size_t j = 0; j < d; ++j) total.offsets(c, j) += row[j];
            for (size_t j = 0; holes && j < d; ++j) total.column_weights(c, j) += row[d + 2 + j];
            total.weights[c] += row[d];
            total.costs[c] += row[d + 1];
        }
    }
    for (size_t c = 0; !holes && c < k; ++c)
        std::fill_n(total.column_weights.row(c), d, total.weights[c]);
    return total;
}

}  // namespace usc::lloyd
