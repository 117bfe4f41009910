#include <algorithm>
#include <functional>

#include "common.hpp"
#include "usc/data/censored_column.hpp"
#include "usc/data/circles.hpp"
#include "usc/data/correlation.hpp"
#include "usc/data/counts.hpp"
#include "usc/data/limits.hpp"
#include "usc/data/moments.hpp"
#include "usc/data/sampling.hpp"
#include "usc/data/unknown_errors.hpp"

namespace usc::bindings {
namespace {

using OptionalArray = std::optional<Array<double>>;

size_t size_of(const py::array& array) { return static_cast<size_t>(array.size()); }

bool same_shape(MatrixView a, MatrixView b) { return a.rows == b.rows && a.columns == b.columns; }

template <class T>
const Array<T>& hold(HeldObjects& held, const Array<T>& array) {
    held.arrays.push_back(array);
    return array;
}

const double* hold(HeldObjects& held, const OptionalArray& array, size_t size) {
    if (!array) return nullptr;
    require(size_of(*array) == size, "an array of probabilities has the wrong length");
    return hold(held, *array).data();
}

/// Fills in the moments: the given ones, or else those that `compute(mean, std, run)` writes.
template <class Compute>
void set_moments(HeldObjects& held, MatrixView shape, OptionalArray mean, OptionalArray std,
                 const RunSettings& settings, Compute compute) {
    if (!mean || !std) {
        mean = Array<double>({shape.rows, shape.columns});
        std = Array<double>({shape.rows, shape.columns});
        double *mean_out = mean->mutable_data(), *std_out = std->mutable_data();
        execute(settings, [&](Run& run) { compute(mean_out, std_out, run); });
    }
    held.view.mean = view_of(hold(held, *mean));
    held.view.std = view_of(hold(held, *std));
    require(same_shape(held.view.mean, shape) && same_shape(held.view.std, shape),
            "the moments have the wrong shape");
}

HeldObjects discrete(const Array<double>& values, const Array<std::int64_t>& offsets,
                     const OptionalArray& weights, const OptionalArray& presence,
                     const OptionalArray& mean, const OptionalArray& std,
                     const RunSettings& settings) {
    HeldObjects held;
    Atoms& atoms = held.view.atoms;
    atoms.values = view_of(hold(held, values));
    atoms.offsets = hold(held, offsets).data();
    require(offsets.size() > 0, "offsets are empty");
    const size_t n = size_of(offsets) - 1;
    const auto* last = atoms.offsets + n + 1;
    require(atoms.offsets[0] == 0 && atoms.begin(n) == atoms.values.rows &&
                std::adjacent_find(atoms.offsets, last, std::greater_equal<>()) == last,
            "offsets must rise from 0 to the number of atoms");
    atoms.weights = hold(held, weights, atoms.values.rows);
    held.view.presence = hold(held, presence, n);
    const double* end = atoms.values.row(atoms.values.rows);
    atoms.complete = atoms.values.rows > n &&
                     std::none_of(atoms.values.values, end, [](double x) { return x != x; });
    set_moments(held, {nullptr, n, atoms.values.columns}, mean, std, settings,
                [&](double* mean_out, double* std_out, Run& run) {
                    moments(atoms, n, mean_out, std_out, run);
                });
    return held;
}

HeldObjects continuous(const Array<double>& location, const Array<double>& below,
                       const OptionalArray& above, const Array<bool>& uniform,
                       const OptionalArray& factors, const OptionalArray& presence,
                       const OptionalArray& mean, const OptionalArray& std,
                       const RunSettings& settings) {
    HeldObjects held;
    Densities& pdfs = held.view.densities;
    pdfs.location = view_of(hold(held, location));
    pdfs.below = view_of(hold(held, below));
    pdfs.above = above ? view_of(hold(held, *above)) : pdfs.below;
    pdfs.uniform = hold(held, uniform).data();
    const size_t n = pdfs.location.rows, d = pdfs.location.columns;
    require(same_shape(pdfs.below, pdfs.location) && same_shape(pdfs.above, pdfs.location) &&
                size_of(uniform) == d,
            "the errors have the wrong shape");
    if (factors) {
        pdfs.factors = hold(held, *factors).data();
        pdfs.factor_stride = size_of(*factors) == d * d ? 0 : d * d;
        require(pdfs.factor_stride == 0 || size_of(*factors) == n * d * d,
                "the factors have the wrong shape");
    }
    held.view.presence = hold(held, presence, n);
    set_moments(held, pdfs.location, mean, std, settings,
                [&](double* mean_out, double* std_out, Run& run) {
                    moments(pdfs, mean_out, std_out, run);
                });
    return held;
}

/// Holds one more array, before the moments.
template <class T>
const T* hold_too(HeldObjects& held, const Array<T>& array, size_t size) {
    require(size_of(array) == size, "an array that describes the objects has the wrong size");
    held.arrays.insert(held.arrays.begin(), array);
    return array.data();
}

HeldObjects with_periods(HeldObjects held, const Array<double>& periods) {
    held.view.periods = hold_too(held, periods, held.view.dimensions());
    return held;
}

HeldObjects with_copies(HeldObjects held, const Array<double>& copies) {
    held.view.copies = hold_too(held, copies, held.view.size());
    return held;
}

Array<double> emptiest_places(const HeldObjects& held) {
    std::vector<double> places(held.view.dimensions());
    for (size_t j = 0; j < places.size(); ++j) {
        if (const double period = held.view.period(j))
            places[j] = emptiest_place(held.view.mean, j, period);
    }
    return to_array(std::move(places));
}

HeldObjects with_limits(HeldObjects held, const Array<std::int8_t>& sides,
                        const Array<double>& quantiles, const RunSettings& settings) {
    require(!held.view.discrete(), "only continuous pdfs have limits");
    const size_t n = held.view.size(), d = held.view.dimensions();
    held.view.densities.limits = hold_too(held, sides, n * d);
    held.view.densities.quantiles = hold_too(held, quantiles, d * quantile_count);
    const Objects before = held.view;
    set_moments(held, before.mean, {}, {}, settings, [&](double* mean, double* std, Run& run) {
        std::copy_n(before.mean.values, n * d, mean);
        std::copy_n(before.std.values, n * d, std);
        limit_moments(before.densities, mean, std, run);
    });
    return held;
}

Counts counts_of(const Array<double>& counts, const Array<double>& exposure,
                 const Array<double>& links, const Array<double>& prior_exposure) {
    const Counts counted{view_of(counts), view_of(exposure),
                         reinterpret_cast<const Counts::Link*>(links.data()),
                         prior_exposure.data()};
    const size_t d = counted.counts.columns;
    require(same_shape(counted.counts, counted.exposure) && size_of(links) == 3 * d &&
                size_of(prior_exposure) == d,
            "the arrays that describe the counts have the wrong shape");
    return counted;
}

HeldObjects with_counts(HeldObjects held, const Array<double>& counts,
                        const Array<double>& exposure, const Array<double>& links,
                        const Array<double>& prior_exposure) {
    require(!held.view.discrete() && same_shape(view_of(counts), held.view.mean),
            "counts go with continuous pdfs of their shape");
    held.view.densities.counted = counts_of(counts, exposure, links, prior_exposure);
    held.arrays.insert(held.arrays.begin(), {counts, exposure, links, prior_exposure});
    return held;
}

py::tuple moments_of_counts(const Array<double>& counts, const Array<double>& exposure,
                            const Array<double>& links, const Array<double>& prior_exposure) {
    const Counts counted = counts_of(counts, exposure, links, prior_exposure);
    const size_t n = counted.counts.rows, d = counted.counts.columns;
    Array<double> mean({n, d}), std({n, d});
    double *mean_out = mean.mutable_data(), *std_out = std.mutable_data();
    execute(RunSettings{}, [&](Run& run) { count_moments(counted, mean_out, std_out, run); });
    return py::make_tuple(mean, std);
}

Array<double> quantiles_of(const Array<double>& detections, const Array<double>& upper_limits,
                           const Array<double>& lower_limits, bool logarithms) {
    require(detections.size() + upper_limits.size() + lower_limits.size() > 0, "no values");
    CensoredColumn column{to_vector(detections), to_vector(upper_limits), to_vector(lower_limits)};
    Array<double> quantiles(static_cast<py::ssize_t>(quantile_count));
    double* out = quantiles.mutable_data();
    execute(RunSettings{}, [&](Run&) { fit_quantiles(std::move(column), logarithms, out); });
    return quantiles;
}

void fill(const Array<double>& location, Array<double> below, OptionalArray above,
          const std::optional<Array<std::int8_t>>& limits, const Array<double>& knots,
          const Array<double>& minus, const Array<double>& plus, const Array<double>& typical) {
    const MatrixView values = view_of(location);
    const ErrorCurves curves{view_of(knots), {view_of(minus), view_of(plus)}, view_of(typical)};
    require(same_shape(view_of(below), values) && (!above || same_shape(view_of(*above), values)) &&
                (!limits || limits->size() == location.size()),
            "the errors have the wrong shape");
    for (const MatrixView curve : {curves.cautious[0], curves.cautious[1], curves.typical}) {
        require(
            same_shape(curve, curves.values) && curve.rows == values.columns && curve.columns > 0,
            "the curves have the wrong shape");
    }
    double *low = below.mutable_data(), *high = above ? above->mutable_data() : nullptr;
    const std::int8_t* sides = limits ? limits->data() : nullptr;
    execute(RunSettings{}, [&](Run& run) { fill_errors(values, sides, curves, low, high, run); });
}

}  // namespace

void bind_data(py::module_ module) {
    // The moments are the last two arrays that an object holds.
    py::class_<HeldObjects>(module, "Objects")
        .def_property_readonly("mean",
                               [](const HeldObjects& held) { return held.arrays.end()[-2]; })
        .def_property_readonly("std", [](const HeldObjects& held) { return held.arrays.back(); })
        .def("with_copies", &with_copies, "copies"_a)
        .def("with_periods", &with_periods, "periods"_a)
        .def("emptiest_places", &emptiest_places)
        .def("with_limits", &with_limits, "sides"_a, "quantiles"_a, "run"_a)
        .def("with_counts", &with_counts, "counts"_a, "exposure"_a, "links"_a, "prior_exposure"_a);
    module.def("fill_errors", &fill, "location"_a, "below"_a.noconvert(), "above"_a.noconvert(),
               "limits"_a, "knots"_a, "minus"_a, "plus"_a, "typical"_a);
    module.attr("quantile_count") = quantile_count;
    module.def("fit_quantiles", &quantiles_of, "detections"_a, "upper_limits"_a, "lower_limits"_a,
               "logarithms"_a);
    module.def("count_moments", &moments_of_counts, "counts"_a, "exposure"_a, "links"_a,
               "prior_exposure"_a);
    module.def("discrete", &discrete, "values"_a, "offsets"_a, "weights"_a, "presence"_a, "mean"_a,
               "std"_a, "run"_a);
    module.def("continuous", &continuous, "location"_a, "below"_a, "above"_a, "uniform"_a,
               "factors"_a, "presence"_a, "mean"_a, "std"_a, "run"_a);
    module.def(
        "factor_correlations",
        [](Array<double> matrices, const RunSettings& settings) {
            require(matrices.ndim() == 3 && matrices.shape(1) == matrices.shape(2),
                    "expected a stack of square matrices");
            double* values = matrices.mutable_data();
            const auto count = static_cast<size_t>(matrices.shape(0)),
                       size = static_cast<size_t>(matrices.shape(1));
            return execute(settings,
                           [&](Run& run) { return factor_correlations(values, count, size, run); });
        },
        "matrices"_a.noconvert(), "run"_a);
    module.def(
        "draw",
        [](const HeldObjects& objects, size_t count, const RunSettings& settings) {
            Array<double> samples({objects.view.size(), count, objects.view.dimensions()});
            double* out = samples.mutable_data();
            execute(settings, [&](Run& run) { draw_all(objects.view, count, out, run); });
            return samples;
        },
        "objects"_a, "count"_a, "run"_a);
}

}  // namespace usc::bindings
