// The kernels of fdbscan. An item is one column of one pair of points.

#include "usc/simd/density.hpp"

#include "limits.hpp"
#include "usc/support/aligned.hpp"
#include "usc/support/random.hpp"

namespace {

using namespace usc;
using namespace usc::simd;
using Trial = micro::Trial<DensityKernels>;

constexpr size_t columns = 16;
constexpr Radius radius{1, 1.5};

template <class T>
AlignedVector<T> uniform_values(size_t count) {
    Random random(count);
    AlignedVector<T> values(count);
    for (T& value : values) value = static_cast<T>(random.uniform());
    return values;
}

constexpr micro::Work to_box{8, 2, 4, 0, 1}, to_point{8, 2, 2, 0, 1};

template <class Call>
void repeat(const Trial& trial, size_t pairs, micro::Work work, Call call) {
    trial.repeat(pairs * columns, work, [&] { benchmark::DoNotOptimize(call()); });
}

void lone_near_box(const Trial& trial) {
    const auto mean = uniform_values<double>(columns);
    const AlignedVector<double> low(columns, 0.4), high(columns, 0.6);
    repeat(trial, 1, to_box, [&] {
        return trial.kernels.lone_near_box(mean.data(), columns, low.data(), high.data(), 0, 0,
                                           radius);
    });
}

void near_box(const Trial& trial) {
    const auto leaf = uniform_values<double>((first_mean_row + columns) * leaf_size);
    const std::vector<double> low(columns, 0.4), high(columns, 0.6);
    repeat(trial, leaf_size, to_box, [&] {
        return trial.kernels.near_box(leaf.data(), columns, low.data(), high.data(), 0, radius);
    });
}

void any_sketch_near(const Trial& trial) {
    const AlignedVector<std::uint16_t> leaf(columns * leaf_size, 1000), object(leaf.size(), 9000);
    repeat(trial, leaf_size, {2, 1, 0, 5, 1}, [&] {
        return trial.kernels.any_sketch_near(leaf.data(), columns, object.data(), 2000);
    });
}

void screen(const Trial& trial) {
    const auto leaf = uniform_values<double>((first_mean_row + columns) * leaf_size);
    repeat(trial, leaf_size, to_point,
           [&] { return trial.kernels.screen(leaf.data(), columns, leaf.data(), radius).certain; });
}

void weigh_near(const Trial& trial) {
    constexpr size_t atoms = 10;
    const auto points = uniform_values<double>(columns * atoms_per_step);
    const auto others = uniform_values<double>(columns * atoms);
    double weights[atoms_per_step];
    repeat(trial, atoms * atoms_per_step, to_point, [&] {
        trial.kernels.weigh_near(points.data(), columns, {others.data(), nullptr, 0.1, atoms},
                                 radius, weights);
        return weights[0];
    });
}

void count_near(const Trial& trial) {
    const auto errors = uniform_values<float>(columns);
    const auto draws = uniform_values<float>(columns * draws_per_step);
    const DrawnObject object{errors.data(), errors.data(), nullptr, draws.data()};
    const bool uniform[columns] = {};
    repeat(trial, draws_per_step, {4, 3, 5, 2, 2}, [&] {
        return trial.kernels.count_near(errors.data(), columns, uniform, object, object, 2,
                                        nullptr);
    });
}

[[maybe_unused]] const bool registered = [] {
    micro::add("density/near_box", near_box);
    micro::add("density/lone_near_box", lone_near_box);
    micro::add("density/any_sketch_near", any_sketch_near);
    micro::add("density/screen", screen);
    micro::add("density/weigh_near", weigh_near);
    micro::add("density/count_near", count_near);
    return true;
}();

}  // namespace
