// The kernels of PROCLUS, on points that fit in the first-level cache. An item is one value.

#include "usc/simd/proclus.hpp"

#include <numeric>

#include "limits.hpp"
#include "usc/support/aligned.hpp"

namespace {

using namespace usc;
using namespace usc::simd;
using Trial = micro::Trial<ProclusKernels>;

constexpr size_t points = 128, columns = 16;

constexpr micro::Work difference{8, 0, 3, 2, 1};

// No kernel branches on its values, so constants will do.
const AlignedVector<double> values(points* columns, 1.0), center(columns, 0.5);

void segmental_distances(const Trial& trial) {
    AlignedVector<double> out(points);
    std::vector<size_t> dimensions(columns);
    std::iota(dimensions.begin(), dimensions.end(), size_t{0});
    trial.repeat(points * columns, difference, [&] {
        trial.kernels.segmental_distances({values.data(), columns, points},
                                          {center.data(), dimensions.data(), columns}, out.data());
    });
}

void keep_nearer(const Trial& trial) {
    AlignedVector<double> nearest(points);
    AlignedVector<std::int64_t> labels(points);
    trial.repeat(points, {8, 0, 2, 1, 3, 2}, [&] {
        trial.kernels.keep_nearer(values.data(), points, 1, nearest.data(), labels.data());
    });
}

void mean_differences(const Trial& trial) {
    AlignedVector<double> out(columns);
    std::vector<std::uint32_t> rows(points);
    std::iota(rows.begin(), rows.end(), 0u);
    trial.repeat(points * columns, difference, [&] {
        trial.kernels.mean_differences({values.data(), columns, rows.data(), points}, center.data(),
                                       true, out.data());
    });
}

[[maybe_unused]] const bool registered = [] {
    micro::add("proclus/segmental_distances", segmental_distances);
    micro::add("proclus/keep_nearer", keep_nearer);
    micro::add("proclus/mean_differences", mean_differences);
    return true;
}();

}  // namespace
