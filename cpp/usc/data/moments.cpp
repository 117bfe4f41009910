#include "usc/data/moments.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "usc/support/parallel.hpp"

namespace usc {
namespace {

constexpr double not_measured = std::numeric_limits<double>::quiet_NaN();

// Works on deviations from the midrange, in units of the half range: squares then neither overflow
// nor cancel, and a constant column comes out exact.
class AtomMoments {
  public:
    explicit AtomMoments(const Atoms& atoms) : atoms_(atoms), scratch_(5, atoms.values.columns) {}

    void compute(size_t object, double* mean, double* std) {
        const size_t columns = scratch_.columns, begin = atoms_.begin(object),
                     end = atoms_.end(object);
        const bool weighted =
            atoms_.weights && std::any_of(atoms_.weights + begin, atoms_.weights + end,
                                          [](double weight) { return weight > 0; });
        double *low = scratch_.row(0), *high = scratch_.row(1);
        double *total = scratch_.row(2), *sum = scratch_.row(3), *squares = scratch_.row(4);
        std::fill_n(low, columns, HUGE_VAL);
        std::fill_n(high, columns, -HUGE_VAL);
        std::fill_n(total, 3 * columns, 0.0);
        for (size_t atom = begin; atom < end; ++atom) {
            if (weighted && atoms_.weights[atom] == 0) continue;
            const double* x = atoms_.values.row(atom);
            for (size_t j = 0; j < columns; ++j) {
                low[j] = x[j] < low[j] ? x[j] : low[j];
                high[j] = x[j] > high[j] ? x[j] : high[j];
            }
        }
        double *middle = mean, *unit = std, *per_unit = low;
        for (size_t j = 0; j < columns; ++j) {
            unit[j] = high[j] / 2 - low[j] / 2;
            middle[j] = low[j] + unit[j];
            per_unit[j] = 1 / std::max(unit[j], std::numeric_limits<double>::min());
        }
        for (size_t atom = begin; atom < end; ++atom) {
            const double weight = weighted ? atoms_.weights[atom] : 1.0;
            if (weight == 0) continue;
            const double* x = atoms_.values.row(atom);
            for (size_t j = 0; j < columns; ++j) {
                const double deviation = (x[j] - middle[j]) * per_unit[j];
                const bool measured = x[j] == x[j];
                const double z = measured ? deviation : 0.0;
                total[j] += measured ? weight : 0.0;
                sum[j] += weight * z;
                squares[j] += weight * z * z;
            }
        }
        for (size_t j = 0; j < columns; ++j) {
            const double shift = sum[j] / total[j];
            const double variance = std::max(0.0, squares[j] / total[j] - shift * shift);
            mean[j] = total[j] > 0 ? middle[j] + shift * unit[j] : not_measured;
            std[j] = total[j] > 0 ? std::sqrt(variance) * unit[j] : not_measured;
        }
    }

  private:
    const Atoms& atoms_;
    Matrix scratch_;
};

}  // namespace

void moments(const Atoms& atoms, size_t objects, double* mean, double* std, Run& run) {
    const size_t columns = atoms.values.columns;
    const size_t cost = 4 * columns * divide_up(atoms.values.rows, std::max<size_t>(objects, 1));
    parallel_blocks(run, objects, block_size(cost), [&](size_t begin, size_t end, size_t) {
        AtomMoments of_atoms(atoms);
        for (size_t i = begin; i < end; ++i)
            of_atoms.compute(i, mean + i * columns, std + i * columns);
    });
}

void moments(const Densities& densities, double* mean, double* std, Run& run) {
    const size_t columns = densities.location.columns;
    // E[z; z > 0] and E[z^2; z > 0], for normal and for uniform z.
    constexpr double half_mean[] = {0.3989422804014327, 0.25}, half_square[] = {0.5, 1.0 / 6};
    parallel_blocks(
        run, densities.location.rows, block_size(4 * columns),
        [&](size_t begin, size_t end, size_t) {
            for (size_t i = begin; i < end; ++i) {
                for (size_t j = 0; j < columns; ++j) {
                    const double location = densities.location(i, j);
                    const double unit = std::max({densities.below(i, j), densities.above(i, j),
                                                  std::numeric_limits<double>::min()});
                    const double below = densities.below(i, j) / unit,
                                 above = densities.above(i, j) / unit;
                    const double shift = (above - below) * half_mean[densities.uniform[j]];
                    const double square =
                        (above * above + below * below) * half_square[densities.uniform[j]];
                    mean[i * columns + j] = location + shift * unit;
                    std[i * columns + j] = std::isnan(location)
                                               ? not_measured
                                               : std::sqrt(square - shift * shift) * unit;
                }
            }
        });
}

}  // namespace usc
