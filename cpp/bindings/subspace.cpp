#include "density_model.hpp"
#include "usc/subspace/mixture/clustering.hpp"
#include "usc/subspace/mixture/stored.hpp"

namespace usc::bindings::for_subspace {
namespace {

using namespace usc::subspace;
using bindings::to_array;
using Count = std::optional<size_t>;

const Objects& checked(const HeldObjects& objects) {
    require(objects.view.size() > 0 && objects.view.dimensions() > 0, "there is no data");
    return objects.view;
}

Options options_of(Count clusters, Count min_size) {
    require(clusters != size_t{0} && min_size != size_t{0}, "counts must be positive");
    return {clusters, min_size};
}

Array<std::int64_t> to_array(const Rows& rows) {
    return bindings::to_array(std::vector<std::int64_t>(rows.begin(), rows.end()));
}
using bindings::to_array;

py::tuple to_python(Assignment assignment) {
    py::list clusters;
    for (Assignment::Members& members : assignment.clusters) {
        clusters.append(
            py::make_tuple(to_array(members.objects), to_array(std::move(members.degrees))));
        members = {};
    }
    return py::make_tuple(to_array(std::move(assignment.labels.labels)),
                          to_array(std::move(assignment.labels.degrees)), clusters);
}

py::list to_python(const Model& model, std::vector<Description> descriptions) {
    py::list all;
    for (size_t g = 0; g < descriptions.size(); ++g) {
        Description& one = descriptions[g];
        std::optional<Array<double>> correlation;
        if (one.correlation.rows > 0) correlation = to_array(std::move(one.correlation));
        all.append(py::dict(
            "dimensions"_a = to_array(model.clusters[g].columns),
            "evidence"_a = model.clusters[g].evidence, "center"_a = to_array(one.center),
            "center_error"_a = to_array(one.center_error), "spread"_a = to_array(one.spread),
            "spread_error"_a = to_array(one.spread_error), "size"_a = one.size,
            "size_error"_a = one.size_error, "_correlation"_a = correlation));
    }
    return all;
}

}  // namespace

void bind_subspace(py::module_ module) {
    bind_density_model<Model>(module)
        .def("cluster_count", [](const Model& model) { return model.clusters.size(); })
        .def("component_count", [](const Model& model) { return model.mixture.size(); })
        .def(
            "assign",
            [](const Model& model, const HeldObjects& objects, const RunSettings& run) {
                return to_python(apply_model(model, objects, run, assign));
            },
            "objects"_a, "run"_a)
        .def(
            "describe",
            [](const Model& model, const HeldObjects& objects, const RunSettings& settings) {
                return to_python(
                    model, apply_model(model, objects, settings, [&](auto&, auto& all, Run& run) {
                        return describe(model, all, assign(model, all, run), run);
                    }));
            },
            "objects"_a, "run"_a)
        .def(
            "sums",
            [](const Model& model, const HeldObjects& objects, const RunSettings& run) {
                return apply_model(model, objects, run,
                                   [](auto&... all) { return expectation(all...); });
            },
            "objects"_a, "run"_a)
        .def(
            "refined",
            [](Model model, const Sums& sums) {
                require(sums.components.size() == model.mixture.size(),
                        "the sums are another model's");
                refine(model, sums);
                return model;
            },
            "sums"_a)
        .def(
            "without_small",
            [](Model model, const Vector& sizes, double min_size) {
                require(sizes.size() == model.clusters.size(), "expected a size for each cluster");
                drop_small_clusters(model, sizes, min_size);
                return model;
            },
            "sizes"_a, "min_size"_a);
    module.attr("refinement_passes") = refinement_passes;
    module.attr("most_components") = most_components;
    module.attr("member_degree") = member_degree;
    module.def(
        "search_size",
        [](size_t objects, size_t columns, Count min_size) {
            require(columns > 0, "there is no data");
            return search_size(objects, columns, options_of({}, min_size).min_size);
        },
        "objects"_a, "columns"_a, "min_size"_a);
    module.def(
        "discover",
        [](const HeldObjects& objects, Count clusters, Count min_size,
           const RunSettings& settings) {
            return execute(settings, [&](Run& run) {
                return discover(checked(objects), options_of(clusters, min_size), run);
            });
        },
        "objects"_a, "clusters"_a, "min_size"_a, "run"_a);
    module.def(
        "cluster",
        [](const HeldObjects& objects, Count clusters, Count min_size,
           const RunSettings& settings) {
            Clustering found = execute(settings, [&](Run& run) {
                return cluster(checked(objects), options_of(clusters, min_size), run);
            });
            const py::list descriptions = to_python(found.model, std::move(found.descriptions));
            return py::make_tuple(std::move(found.model), to_python(std::move(found.assignment)),
                                  descriptions);
        },
        "objects"_a, "clusters"_a, "min_size"_a, "run"_a);
}

}  // namespace usc::bindings::for_subspace
