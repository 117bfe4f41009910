#include "common.hpp"
#include "usc/subspace/mixture/clustering.hpp"
#include "usc/subspace/mixture/refinement.hpp"

namespace usc::bindings {
namespace {

using namespace usc::subspace;
using Count = std::optional<size_t>;

const Objects& checked(const HeldObjects& objects) {
    require(objects.view.size() > 0 && objects.view.dimensions() > 0, "there is no data");
    return objects.view;
}

Options options_of(Count clusters, Count min_size) {
    require(clusters != size_t{0} && min_size != size_t{0}, "counts must be positive");
    return {clusters, min_size};
}

template <class Work>
auto apply_model(const Model& model, const HeldObjects& objects, const RunSettings& settings,
                 Work work) {
    require(objects.view.dimensions() == model.scales.size(), "the model has other columns");
    return execute(settings, [&](Run& run) { return work(model, objects.view, run); });
}

py::tuple to_python(Assignment assignment) {
    py::list clusters;
    for (Membership& members : assignment.clusters) {
        clusters.append(py::make_tuple(to_array(std::move(members.objects)),
                                       to_array(std::move(members.degrees))));
    }
    return py::make_tuple(to_array(std::move(assignment.labels)), clusters);
}

py::list descriptions(const Model& model) {
    py::list all;
    for (size_t c = 0; c < model.clusters.size(); ++c) {
        const Description one = describe(model, c);
        all.append(py::make_tuple(to_array(one.columns), to_array(one.centers),
                                  to_array(one.spreads), one.evidence));
    }
    return all;
}

}  // namespace

void bind_subspace(py::module_ module) {
    py::class_<Model>(module, "Model")
        .def("describe", &descriptions)
        .def(
            "assign",
            [](const Model& model, const HeldObjects& objects, const RunSettings& run) {
                return to_python(apply_model(model, objects, run, assign));
            },
            "objects"_a, "run"_a)
        .def(
            "degrees",
            [](const Model& model, const HeldObjects& objects, const RunSettings& run) {
                return to_array(apply_model(model, objects, run, degrees));
            },
            "objects"_a, "run"_a)
        .def(
            "sums",
            [](const Model& model, const HeldObjects& objects, const RunSettings& run) {
                return to_array(apply_model(model, objects, run, refinement_sums));
            },
            "objects"_a, "run"_a)
        .def(
            "refined",
            [](Model model, const Array<double>& sums) {
                refine(model, to_vector(sums));
                return model;
            },
            "sums"_a)
        .def(
            "without_small",
            [](Model model, const std::vector<size_t>& sizes, size_t min_size) {
                require(sizes.size() == model.clusters.size(), "expected a size for each cluster");
                drop_small_clusters(model, sizes, min_size);
                return model;
            },
            "sizes"_a, "min_size"_a)
        .def(py::pickle(
            [](const Model& model) { return py::make_tuple(py::bytes(serialize(model))); },
            [](const py::tuple& state) { return deserialize(state[0].cast<std::string>()); }));
    module.attr("refinement_passes") = refinement_passes;
    module.def(
        "search_size",
        [](size_t population, size_t columns, Count min_size) {
            require(columns > 0, "there is no data");
            return search_size(population, columns, options_of({}, min_size));
        },
        "population"_a, "columns"_a, "min_size"_a);
    module.def(
        "discover",
        [](const HeldObjects& sample, size_t population, Count clusters, Count min_size,
           const RunSettings& settings) {
            require(population >= checked(sample).size(), "the sample exceeds the population");
            return execute(settings, [&](Run& run) {
                return discover(sample.view, population, options_of(clusters, min_size), run);
            });
        },
        "sample"_a, "population"_a, "clusters"_a, "min_size"_a, "run"_a);
    module.def(
        "cluster",
        [](const HeldObjects& objects, Count clusters, Count min_size,
           const RunSettings& settings) {
            Clustering found = execute(settings, [&](Run& run) {
                return cluster(checked(objects), options_of(clusters, min_size), run);
            });
            return py::make_tuple(std::move(found.model), to_python(std::move(found.assignment)));
        },
        "objects"_a, "clusters"_a, "min_size"_a, "run"_a);
}

}  // namespace usc::bindings
