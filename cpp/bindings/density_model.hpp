#pragma once

// The methods that the models of gaussian_mixture and subspace_clustering share.

#include "state.hpp"
#include "usc/mixture/posterior.hpp"

namespace usc::bindings {

/// `work(model, objects, run)`, without the GIL.
template <class Model, class Work>
auto apply_model(const Model& model, const HeldObjects& objects, const RunSettings& settings,
                 Work work) {
    require(objects.view.dimensions() == model.columns(), "the model has other columns");
    return execute(settings, [&](Run& run) { return work(model, objects.view, run); });
}

template <class Model>
py::class_<Model> bind_density_model(py::module_& module) {
    py::class_<Model> model_class(module, "Model");
    model_class.def(pickled<Model>())
        .def("state", [](const Model& model) { return state_of(model); })
        .def_static(
            "from_state",
            [](const py::object& state) {
                Model model = from_state<Model>(state);
                validate(model);
                return model;
            },
            "state"_a)
        .def("column_count", &Model::columns)
        .def(
            "memberships",
            [](const Model& model, const HeldObjects& objects, const RunSettings& run) {
                return to_array(apply_model(model, objects, run,
                                            [](auto&... all) { return memberships(all...); }));
            },
            "objects"_a, "run"_a)
        .def(
            "label",
            [](const Model& model, const HeldObjects& objects, const RunSettings& run) {
                mixture::Labels found = apply_model(
                    model, objects, run, [](auto&... all) { return label_objects(all...); });
                return py::make_tuple(to_array(std::move(found.labels)),
                                      to_array(std::move(found.degrees)),
                                      to_array(std::move(found.log_likelihoods)));
            },
            "objects"_a, "run"_a)
        .def(
            "denoise",
            [](const Model& model, const HeldObjects& objects, const RunSettings& run) {
                mixture::Denoised found =
                    apply_model(model, objects, run, [](auto&... all) { return denoise(all...); });
                const size_t n = found.mean.rows, d = found.mean.columns;
                std::optional<Array<double>> correlations;
                if (!found.correlations.empty())
                    correlations = to_array(std::move(found.correlations), {n, d, d});
                return py::make_tuple(to_array(std::move(found.mean)),
                                      to_array(std::move(found.std)), correlations);
            },
            "objects"_a, "run"_a)
        .def(
            "draw",
            [](const Model& model, size_t count, const RunSettings& settings) {
                return to_array(
                    execute(settings, [&](Run& run) { return draw_values(model, count, run); }));
            },
            "count"_a, "run"_a);
    return model_class;
}

}  // namespace usc::bindings
