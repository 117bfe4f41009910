#include "usc/simd/proclus.hpp"

#include "usc/simd/circles.hpp"
#include "usc/simd/vectors.hpp"

namespace usc::simd {
namespace {

constexpr size_t step_vectors = proclus_step / double_lanes;

/// The mean of each lane's values, leaving out NaN.
struct Mean {
    Doubles sum{};
    Doubles count{};

    void add(Doubles x) {
        const auto measured = x == x;
        sum = measured ? sum + x : sum;
        count = measured ? count + 1 : count;
    }
    Doubles value() const { return sum / count; }
};

template <bool wraps>
inline void distances_by(Tiles points, Projection from, double* distances) {
    for (size_t i = 0; i < points.count; i += proclus_step) {
        Mean means[step_vectors];
        for (size_t r = 0; r < from.count; ++r) {
            const size_t j = from.dimensions[r];
            const double* values = points.values + i * points.columns + j * proclus_step;
            for (size_t v = 0; v < step_vectors; ++v) {
                const Doubles gaps = load<Doubles>(values + v * double_lanes) - from.center[j];
                means[v].add(abs(shorter_way_if<wraps>(gaps, from.periods, j)));
            }
        }
        for (size_t v = 0; v < step_vectors; ++v)
            store(distances + i + v * double_lanes, means[v].value());
    }
}

void segmental_distances(Tiles points, Projection from, double* distances) {
    if (from.periods) return distances_by<true>(points, from, distances);
    distances_by<false>(points, from, distances);
}

void keep_nearer(const double* distances, size_t count, std::int64_t label, double* nearest,
                 std::int64_t* labels) {
    const auto own = broadcast<Words>(static_cast<std::uint64_t>(label));
    for (size_t i = 0; i < count; i += double_lanes) {
        const auto distance = load<Doubles>(distances + i), best = load<Doubles>(nearest + i);
        store(labels + i, distance < best ? own : load<Words>(labels + i));
        store(nearest + i, min(distance, best));
    }
}

template <bool absolute, bool wraps>
inline void add_rows(RowList points, size_t j, const double* center, Mean* totals) {
    Mean means[step_vectors];
    for (size_t v = 0; v < step_vectors; ++v) means[v] = totals[v];
    for (size_t i = 0; i < points.count; ++i) {
        const double* values = points.values + points.rows[i] * points.width + j;
        for (size_t v = 0; v < step_vectors; ++v) {
            Doubles difference = load<Doubles>(values + v * double_lanes) -
                                 load<Doubles>(center + j + v * double_lanes);
            if constexpr (wraps) {
                const auto periods = load<Doubles>(points.periods + j + v * double_lanes);
                difference = periods > 0 ? shorter_way(difference, periods) : difference;
            }
            means[v].add(absolute ? abs(difference) : difference);
        }
    }
    for (size_t v = 0; v < step_vectors; ++v) totals[v] = means[v];
}

// A few rows at a time along a strip of columns: the prefetcher follows that in wide tables.
template <bool absolute, bool wraps>
void mean_of(RowList points, const double* center, double* out) {
    constexpr size_t strip = 256, rows_at_once = 8;
    for (size_t first = 0; first < points.width; first += strip) {
        const size_t width = min(strip, points.width - first);
        Mean means[strip / double_lanes];
        for (size_t i = 0; i < points.count; i += rows_at_once) {
            const RowList few{points.values, points.width, points.rows + i,
                              min(rows_at_once, points.count - i), points.periods};
            for (size_t j = 0; j < width; j += proclus_step)
                add_rows<absolute, wraps>(few, first + j, center, means + j / double_lanes);
        }
        for (size_t j = 0; j < width; j += double_lanes)
            store(out + first + j, means[j / double_lanes].value());
    }
}

void mean_differences(RowList points, const double* center, bool absolute, double* means) {
    if (points.periods)
        return (absolute ? mean_of<true, true> : mean_of<false, true>)(points, center, means);
    (absolute ? mean_of<true, false> : mean_of<false, false>)(points, center, means);
}

}  // namespace

template <>
const ProclusKernels& compiled_kernels<ProclusKernels, this_backend>() {
    static constexpr ProclusKernels table{segmental_distances, keep_nearer, mean_differences};
    return table;
}

}  // namespace usc::simd
