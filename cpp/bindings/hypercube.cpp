#include <algorithm>
#include <string>
#include <tuple>

#include "common.hpp"
#include "usc/subspace/hypercube/clustering.hpp"
#include "usc/subspace/hypercube/samples.hpp"

namespace usc::bindings::for_hypercube {
namespace {

using namespace usc::hypercube;

/// Widths, support, threshold, sample limit and whether to partition.
using ModelTuple = std::tuple<Array<double>, std::string, double, size_t, bool>;
/// The medoid's row, its samples (a row for each column), their weights, and the dimensions.
using CubeTuple = std::tuple<size_t, Array<double>, Array<double>, Columns>;

Model model_of(const ModelTuple& tuple, const Objects& objects) {
    const auto& [widths, name, threshold, sample_limit, partition] = tuple;
    const Support support = name == "exact"      ? Support::exact
                            : name == "min_prob" ? Support::min_prob
                                                 : Support::expectation;
    Model model{to_vector(widths), support, threshold, sample_limit, partition};
    if (objects.periods)
        model.periods.assign(objects.periods, objects.periods + objects.dimensions());
    require(objects.size() > 0 && objects.dimensions() > 0, "there is no data");
    require(model.widths.size() == objects.dimensions(), "expected a width for each column");
    require(sample_limit >= 1 && sample_limit <= max_samples, "the sample limit is out of range");
    return model;
}

Hypercube cube_of(const CubeTuple& tuple, size_t columns) {
    const auto& [row, values, weights, dimensions] = tuple;
    const MatrixView view = view_of(values);
    Hypercube cube{{row, Matrix(view.rows, view.columns), to_vector(weights)}, dimensions};
    cube.medoid.values.values = to_vector(values);
    require(view.rows == columns && view.columns > 0 && view.columns == cube.medoid.weights.size(),
            "a medoid has the wrong shape");
    require(
        !dimensions.empty() && *std::max_element(dimensions.begin(), dimensions.end()) < columns,
        "a subspace is out of range");
    return cube;
}

py::tuple to_python(Clustering clustering) {
    py::list clusters;
    for (auto& [cube, members, support] : clustering.clusters) {
        clusters.append(py::make_tuple(
            py::make_tuple(cube.medoid.object, to_array(std::move(cube.medoid.values)),
                           to_array(std::move(cube.medoid.weights)), cube.dimensions),
            to_array(std::move(members.objects)), to_array(std::move(members.degrees)), support));
    }
    return py::make_tuple(clusters, to_array(std::move(clustering.labels)), clustering.exhaustive);
}

template <auto assign>
auto assign_to_cubes(const HeldObjects& objects, const ModelTuple& given,
                     const std::vector<CubeTuple>& tuples, const RunSettings& settings) {
    const Model model = model_of(given, objects.view);
    std::vector<Hypercube> cubes;
    for (const CubeTuple& tuple : tuples) cubes.push_back(cube_of(tuple, model.widths.size()));
    return to_array(
        execute(settings, [&](Run& run) { return assign(objects.view, model, cubes, run); }));
}

}  // namespace

void bind_hypercube(py::module_ module) {
    module.attr("max_samples") = max_samples;
    module.def(
        "cluster",
        [](const HeldObjects& objects, const ModelTuple& given, double beta, double min_support,
           bool distinct, bool apriori, size_t max_subspaces, const RunSettings& settings) {
            const Model model = model_of(given, objects.view);
            const Options options{beta, min_support, distinct,
                                  apriori ? Search::apriori : Search::depth_first, max_subspaces};
            return to_python(execute(
                settings, [&](Run& run) { return cluster(objects.view, model, options, run); }));
        },
        "objects"_a, "model"_a, "beta"_a, "min_support"_a, "distinct"_a, "apriori"_a,
        "max_subspaces"_a, "run"_a);
    module.def("membership", &assign_to_cubes<membership>, "objects"_a, "model"_a, "cubes"_a,
               "run"_a);
    module.def("predict", &assign_to_cubes<predict>, "objects"_a, "model"_a, "cubes"_a, "run"_a);
}

}  // namespace usc::bindings::for_hypercube
