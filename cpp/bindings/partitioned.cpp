#include "usc/centers/partitioned.hpp"

#include "common.hpp"
#include "usc/support/random.hpp"

namespace usc::bindings::for_partitioned {
namespace {

using namespace usc::centers;

MatrixView rows_like(const HeldObjects& objects, const Array<double>& array) {
    const MatrixView rows = view_of(array);
    require(objects.view.size() > 0 && rows.rows > 0, "there are no objects or no rows");
    require(rows.columns == objects.view.dimensions(), "the objects have other columns");
    return rows;
}

void require_sums(const HeldObjects& objects, Objective objective, Metric metric) {
    require(objective != Objective::center && metric != Metric::given &&
                (objective == Objective::median || metric == Metric::euclidean),
            "this objective or metric has no sums");
    require(metric != Metric::haversine || objects.view.dimensions() == 2,
            "great circles need two columns");
}

/// `Proposal`, with the NumPy arrays that it views.
struct HeldProposal {
    Objective objective;
    Metric metric;
    Array<double> centers;

    Proposal view(const HeldObjects& objects) const {
        require_sums(objects, objective, metric);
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
        .def(py::pickle(
            [](const Survey& known) {
                return py::make_tuple(known.size, known.typical, to_array(known.clusters.totals()),
                                      to_array(known.clusters.by_column()), known.rate);
            },
            [](const py::tuple& state) {
                const auto totals = state[2].cast<Array<double>>(),
                           by_column = state[3].cast<Array<double>>();
                require(view_of(by_column).rows == static_cast<size_t>(totals.size()),
                        "these weights do not match");
                return Survey{state[0].cast<size_t>(),
                              state[4].cast<double>(),
                              state[1].cast<double>(),
                              {to_vector(totals), copy_of(view_of(by_column))}};
            }));
    module.def(
        "draw_by_cost",
        [](const HeldObjects& part, size_t first_row, const HeldProposal& held, const Survey& known,
           const RunSettings& settings) {
            const Proposal rough = held.view(part);
            Draw draw = execute(settings, [&](Run& run) {
                return draw_by_cost(part.view, first_row, rough, known, run);
            });
            return py::make_tuple(to_array(std::move(draw.rows)),
                                  to_array(std::move(draw.weights)));
        },
        "part"_a, "first_row"_a, "rough"_a, "known"_a, "run"_a);
}

void bind_passes(py::module_& module) {
    module.def(
        "step_sums",
        [](const HeldObjects& part, const HeldProposal& proposal, const RunSettings& settings) {
            return to_array(execute_on(part, proposal, settings, step_sums));
        },
        "part"_a, "proposal"_a, "run"_a);
    py::class_<SearchInParts>(module, "SearchInParts")
        .def(py::init([](const HeldObjects& sample, size_t population, Objective objective,
                         Metric metric, size_t k, size_t starts, const RunSettings& settings) {
                 require_sums(sample, objective, metric);
                 require(k > 0 && sample.view.size() > 0 && sample.view.size() <= population,
                         "there are no objects or no centers");
                 return execute(settings, [&](Run& run) {
                     return SearchInParts(sample.view, population, objective, metric, k, starts,
                                          run);
                 });
             }),
             "sample"_a, "population"_a, "objective"_a, "metric"_a, "k"_a, "starts"_a, "run"_a)
        .def_property_readonly("proposal",
                               [](const SearchInParts& search) {
                                   const Proposal now = search.proposal();
                                   return HeldProposal{now.objective, now.metric,
                                                       to_array(copy_of(now.centers))};
                               })
        .def_property_readonly("survey",
                               [](const SearchInParts& search) { return search.survey(); })
        .def_property_readonly("solved_on_sample", &SearchInParts::solved_on_sample)
        .def(
            "search",
            [](SearchInParts& search, const HeldObjects& drawn,
               const std::optional<Array<double>>& weights, const RunSettings& settings) {
                const Objects& objects = drawn.view;
                require(objects.size() > 0 &&
                            objects.dimensions() == search.proposal().centers.columns &&
                            (!weights || static_cast<size_t>(weights->size()) == objects.size()),
                        "these objects do not match the search");
                execute(settings, [&](Run& run) {
                    search.search(objects, weights ? weights->data() : nullptr, run);
                });
            },
            "drawn"_a, "weights"_a, "run"_a)
        .def(
            "step",
            [](SearchInParts& search, const Array<double>& sums) {
                return search.step(to_vector(sums));
            },
            "sums"_a);
    module.def(
        "tally",
        [](const HeldObjects& part, const HeldProposal& held, const RunSettings& settings) {
            Tally found = execute_on(part, held, settings, tally);
            return py::make_tuple(to_array(std::move(found.labels)),
                                  to_array(std::move(found.loads)), found.cost.value,
                                  found.cost.standard_error);
        },
        "part"_a, "proposal"_a, "run"_a);
}

}  // namespace

void bind_partitioned(py::module_ module) {
    py::class_<HeldProposal>(module, "Proposal")
        .def_readonly("centers", &HeldProposal::centers)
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

}  // namespace usc::bindings::for_partitioned
