#include "usc/data/limits.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "usc/support/parallel.hpp"

namespace usc {
namespace {

/// A table read from the far end of one tail, and mirrored if that is the upper one.
class Tail {
  public:
    Tail(const double* quantiles, int side) : quantiles_(quantiles), side_(side) {}

    double operator[](size_t k) const {
        return mirrored(quantiles_[side_ < 0 ? k : quantile_count - 1 - k]);
    }
    double mirrored(double value) const { return side_ < 0 ? value : -value; }

    /// The last bin that starts below `limit`, which is above the first quantile.
    size_t bin_of(double limit) const {
        size_t low = 0, high = quantile_count - 1;
        while (high - low > 1) {
            const size_t middle = (low + high) / 2;
            ((*this)[middle] < limit ? low : high) = middle;
        }
        return low;
    }

    /// The probability in a bin up to `limit`.
    double mass(size_t bin, double limit) const {
        const double start = (*this)[bin], end = (*this)[bin + 1];
        const double whole = quantile_levels()[bin + 1] - quantile_levels()[bin];
        return limit >= end ? whole : whole * ((limit - start) / (end - start));
    }

  private:
    const double* quantiles_;
    int side_;
};

struct Part {
    double mass = 0, mean = 0, std = 0;

    /// Together with a uniform part.
    Part with(double added, double start, double end) const {
        const double share = mass > 0 ? added / (mass + added) : 1, rest = 1 - share;
        const double half = end / 2 - start / 2, step = start + half - mean;
        return {mass + added, mean + share * step,
                std::hypot(std::sqrt(rest) * std, std::sqrt(share / 3) * half,
                           std::sqrt(rest * share) * step)};
    }
};

/// The part of the distribution before each bin.
std::vector<Part> parts_of(const Tail& tail) {
    std::vector<Part> parts(quantile_count - 1);
    for (size_t k = 0; k + 1 < parts.size(); ++k)
        parts[k + 1] = parts[k].with(tail.mass(k, HUGE_VAL), tail[k], tail[k + 1]);
    return parts;
}

}  // namespace

const std::array<double, quantile_count>& quantile_levels() {
    static const auto levels = [] {
        std::array<double, quantile_count> below{};
        for (size_t k = 1; k < quantile_count; ++k)
            below[k] = std::erfc(-quantile_score(k) / std::sqrt(2.0)) / 2;
        below.back() = 1;
        return below;
    }();
    return levels;
}

double beyond_limit(const double* quantiles, int side, double limit, double share) {
    const Tail tail(quantiles, side);
    const double end = tail.mirrored(limit);
    if (!(end > tail[0])) return limit;
    const double* levels = quantile_levels().data();
    const size_t last = tail.bin_of(end);
    const double level = share * (levels[last] + tail.mass(last, end));
    const auto k =
        static_cast<size_t>(std::upper_bound(levels + 1, levels + last + 1, level) - levels) - 1;
    const double within = (level - levels[k]) / (levels[k + 1] - levels[k]);
    return tail.mirrored(std::min(end, tail[k] + within * (tail[k + 1] - tail[k])));
}

void limit_moments(const Densities& pdfs, double* mean, double* std, Run& run) {
    const size_t n = pdfs.location.rows, d = pdfs.location.columns;
    parallel_blocks(run, d, block_size(8 * n + 1), [&](size_t begin, size_t end, size_t) {
        for (size_t j = begin; j < end; ++j) {
            std::vector<Part> of_side[2];
            for (size_t cell = j; cell < n * d; cell += d) {
                const int side = pdfs.limits[cell];
                if (side == 0) continue;
                const Tail tail(pdfs.quantiles + j * quantile_count, side);
                std::vector<Part>& parts = of_side[side > 0];
                if (parts.empty()) parts = parts_of(tail);
                const double limit = tail.mirrored(pdfs.location.values[cell]);
                Part part{0, limit, 0};
                if (limit > tail[0]) {
                    const size_t k = tail.bin_of(limit);
                    part =
                        parts[k].with(tail.mass(k, limit), tail[k], std::min(limit, tail[k + 1]));
                }
                mean[cell] = tail.mirrored(part.mean);
                std[cell] = part.std;
            }
        }
    });
}

}  // namespace usc
