#include "usc/subspace/proclus/proclus.hpp"

#include "common.hpp"

namespace usc::bindings {
namespace {

std::vector<double> periods_of(const Objects& objects) {
    if (!objects.periods) return {};
    return {objects.periods, objects.periods + objects.dimensions()};
}

py::tuple fit(const HeldObjects& objects, size_t k, size_t total_dimensions,
              const RunSettings& settings) {
    const MatrixView view = objects.view.mean;
    require(k >= 1 && k <= view.rows, "expected from one cluster to one per point");
    auto found = execute(settings, [&](Run& run) {
        return proclus::proclus(view, periods_of(objects.view), k, total_dimensions, run);
    });
    return py::make_tuple(to_array(std::move(found.labels)),
                          to_array(std::move(found.model.centers)), found.model.dimensions,
                          found.model.radii);
}

Array<std::int64_t> predict(const HeldObjects& objects, const Array<double>& centers,
                            std::vector<proclus::Dimensions> dimensions, std::vector<double> radii,
                            const RunSettings& settings) {
    const MatrixView view = objects.view.mean, given = view_of(centers);
    require(given.columns == view.columns && given.rows == dimensions.size() &&
                given.rows == radii.size(),
            "expected a center, dimensions and a radius for each cluster");
    for (const auto& own : dimensions) {
        for (const size_t j : own) require(j < view.columns, "a dimension is out of range");
    }
    proclus::Model model{Matrix(given.rows, given.columns), std::move(dimensions), std::move(radii),
                         periods_of(objects.view)};
    model.centers.values = to_vector(centers);
    return to_array(
        execute(settings, [&](Run& run) { return proclus::predict(view, model, run); }));
}

}  // namespace

void bind_proclus(py::module_ module) {
    module.def("fit", &fit, "objects"_a, "k"_a, "total_dimensions"_a, "run"_a);
    module.def("predict", &predict, "objects"_a, "centers"_a, "dimensions"_a, "radii"_a, "run"_a);
}

}  // namespace usc::bindings
