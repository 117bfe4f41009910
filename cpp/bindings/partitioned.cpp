#include "usc/centers/partitioned.hpp"

#include "common.hpp"
#include "usc/support/random.hpp"

namespace usc::bindings {
namespace {

using namespace usc::centers;

MatrixView rows_like(const HeldObjects& objects, const Array<double>& array) {
    const MatrixView rows = view_of(array);
    require(objects.view.size() > 0 && rows.rows > 0, "there are no objects or no rows");
    require(rows.columns == objects.view.dimensions(), "the objects have other columns");
    return rows;
}

/// `Proposal`, with the NumPy arrays that it views.
struct HeldProposal {
    Objective objective;
    Metric metric;
    Array<double> centers;

    Proposal view(const HeldObjects& objects) const {
        require(objective != Objective::center && metric != Metric::given &&
                    (objective == Objective::median || metric == Metric::euclidean),
                "this objective or metric has no sums");
        require(metric != Metric::haversine || objects.view.dimensions() == 2,
                "great circles need two columns");
        return {objective, metric, rows_like(objects, centers)};
    }
};

template <class Work>
auto execute_on(const HeldObjects& objects, const HeldProposal& held, const RunSettings& settings,
                Work work) {
    const Proposal proposal = held.view(objects);
    return execute(settings, [&](Run& run) { return work(objects.view, proposal, run); });
}

void bind_samples(py::module_& module) {
    module.def(
        "random_rows",
        [](size_t population, size_t count, std::uint64_t seed) {
            const auto rows = Random(seed).subset(population, count);
            return to_array(std::vector<std::int64_t>(rows.begin(), rows.end()));
        },
        "population"_a, "count"_a, "seed"_a);
    module.def(
        "sample_size",
        [](size_t k, size_t dimensions) {
            require(dimensions > 0, "there are no columns");
            return sample_size(k, dimensions);
        },
        "k"_a, "dimensions"_a);
    py::class_<Survey>(module, "Survey")
        .def(py::init([](const HeldObjects& sample, const HeldProposal& rough,
                         const RunSettings& settings) {
                 return execute_on(sample, rough, settings, survey);
             }),
             "sample"_a, "rough"_a, "run"_a)
        .def(py::pickle(
            [](const Survey& known) {
                return py::make_tuple(known.size, known.typical, to_array(known.clusters.totals()),
                                      to_array(known.clusters.by_column()));
            },
            [](const py::tuple& state) {
                const auto totals = state[2].cast<Array<double>>(),
                           by_column = state[3].cast<Array<double>>();
                require(view_of(by_column).rows == static_cast<size_t>(totals.size()),
                        "these weights do not match");
                return Survey{state[0].cast<size_t>(),
                              state[1].cast<double>(),
                              {to_vector(totals), copy_of(view_of(by_column))}};
            }));
    module.def(
        "draw_by_cost",
        [](const HeldObjects& part, size_t first_row, const HeldProposal& held, const Survey& known,
           double rate, const RunSettings& settings) {
            const Proposal rough = held.view(part);
            Draw draw = execute(settings, [&](Run& run) {
                return draw_by_cost(part.view, first_row, rough, known, rate, run);
            });
            return py::make_tuple(to_array(std::move(draw.rows)),
                                  to_array(std::move(draw.weights)));
        },
        "part"_a, "first_row"_a, "rough"_a, "known"_a, "rate"_a, "run"_a);
}

void bind_passes(py::module_& module) {
    module.def(
        "step_sums",
        [](const HeldObjects& part, const HeldProposal& proposal, const RunSettings& settings) {
            return to_array(execute_on(part, proposal, settings, step_sums));
        },
        "part"_a, "proposal"_a, "run"_a);
    py::class_<Descent>(module, "Descent")
        .def(py::init([](const HeldObjects& sample, const HeldProposal& held,
                         const RunSettings& settings) {
                 const Proposal start = held.view(sample);
                 return execute(settings,
                                [&](Run& run) { return Descent(sample.view, start, run); });
             }),
             "sample"_a, "start"_a, "run"_a)
        .def_property_readonly("centers",
                               [](const Descent& descent) { return to_array(descent.centers()); })
        .def(
            "step",
            [](Descent& descent, const Array<double>& sums) {
                return descent.step(to_vector(sums));
            },
            "sums"_a);
    module.def(
        "tally",
        [](const HeldObjects& part, const HeldProposal& held, const RunSettings& settings) {
            Tally found = execute_on(part, held, settings, tally);
            return py::make_tuple(to_array(std::move(found.sizes)),
                                  to_array(std::move(found.loads)), found.cost.value,
                                  found.cost.standard_error);
        },
        "part"_a, "proposal"_a, "run"_a);
}

}  // namespace

void bind_partitioned(py::module_ module) {
    py::class_<HeldProposal>(module, "Proposal")
        .def(py::init<Objective, Metric, Array<double>>(), "objective"_a, "metric"_a, "centers"_a)
        .def(py::pickle(
            [](const HeldProposal& held) {
                return py::make_tuple(held.objective, held.metric, held.centers);
            },
            [](const py::tuple& state) {
                return HeldProposal{state[0].cast<Objective>(), state[1].cast<Metric>(),
                                    state[2].cast<Array<double>>()};
            }));

    bind_samples(module);
    bind_passes(module);
}

}  // namespace usc::bindings
