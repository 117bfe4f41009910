#include <algorithm>
#include <limits>

#include "common.hpp"
#include "usc/evaluation/members.hpp"
#include "usc/evaluation/representatives.hpp"
#include "usc/evaluation/scores.hpp"
#include "usc/evaluation/worlds.hpp"

namespace usc::bindings::for_evaluation {
namespace {

using namespace evaluation;
using Integers = Array<std::int64_t>;
using SetList = std::vector<Integers>;
/// The objects of each cluster, and its dimensions.
using ClusterLists = std::pair<SetList, SetList>;
using LabelTable = py::array_t<WorldLabel, py::array::c_style>;

constexpr std::int64_t largest_item = std::numeric_limits<std::int32_t>::max();

template <class T>
bool all_between(const T* values, py::ssize_t count, std::int64_t low, std::int64_t high) {
    return std::all_of(values, values + count, [=](T x) { return low <= x && x <= high; });
}

Sets to_sets(const SetList& list) {
    Sets sets;
    for (const Integers& set : list) {
        require(all_between(set.data(), set.size(), 0, largest_item), "an index is out of range");
        sets.items.insert(sets.items.end(), set.data(), set.data() + set.size());
        sets.offsets.push_back(sets.items.size());
    }
    return sets;
}

SubspaceClusters to_clusters(const ClusterLists& lists) {
    require(lists.first.size() == lists.second.size(), "expected dimensions for each cluster");
    return {to_sets(lists.first), to_sets(lists.second)};
}

template <auto score>
auto compare(const ClusterLists& hidden, const ClusterLists& found, const RunSettings& settings) {
    const SubspaceClusters a = to_clusters(hidden), b = to_clusters(found);
    return execute(settings, [&](Run& run) { return score(a, b, run); });
}

Worlds to_worlds(LabelTable& labels) {
    require(labels.ndim() == 2 && labels.size() > 0 && labels.shape(1) < largest_item / 2 &&
                all_between(labels.data(), labels.size(), absent, labels.shape(1)),
            "expected a row of small labels for each world");
    return {labels.mutable_data(), static_cast<size_t>(labels.shape(0)),
            static_cast<size_t>(labels.shape(1))};
}

}  // namespace

void bind_evaluation(py::module_ module) {
    module.attr("ABSENT") = absent;
    py::class_<F1>(module, "F1")
        .def_readonly("recall", &F1::recall)
        .def_readonly("precision", &F1::precision);
    module.def("f1_scores", &compare<f1_scores>, "hidden"_a, "found"_a, "run"_a);
    module.def("rnia", &compare<rnia>, "hidden"_a, "found"_a, "run"_a);
    module.def("clustering_error", &compare<clustering_error>, "hidden"_a, "found"_a, "run"_a);
    module.def(
        "members_of",
        [](const Integers& labels, const RunSettings& settings) {
            Integers rows(labels.size());
            const std::int64_t* given = labels.data();
            std::int64_t* out = rows.mutable_data();
            const auto n = static_cast<size_t>(labels.size());
            return py::make_tuple(rows, execute(settings, [&](Run& run) {
                                      return sort_rows_by_label(given, n, out, run);
                                  }));
        },
        "labels"_a, "run"_a);
    module.def(
        "world_distances",
        [](LabelTable labels, const RunSettings& settings) {
            const Worlds worlds = to_worlds(labels);
            return to_array(
                execute(settings, [&](Run& run) { return world_distances(worlds, run); }));
        },
        "labels"_a.noconvert(), "run"_a);
    module.def(
        "align_and_vote",
        [](LabelTable labels, size_t reference, const RunSettings& settings) {
            const Worlds worlds = to_worlds(labels);
            require(reference < worlds.count, "the reference is out of range");
            auto consensus =
                execute(settings, [&](Run& run) { return align_and_vote(worlds, reference, run); });
            return py::make_tuple(to_array(std::move(consensus.labels)),
                                  to_array(std::move(consensus.shares)));
        },
        "labels"_a.noconvert(), "reference"_a, "run"_a);
    py::class_<Representative>(module, "Representative")
        .def_readonly("chosen", &Representative::chosen)
        .def_readonly("share", &Representative::share)
        .def_readonly("radius", &Representative::radius)
        .def_readonly("confidence", &Representative::confidence);
    module.def(
        "representatives",
        [](const Array<double>& distances) {
            require(distances.ndim() == 2 && distances.size() > 0,
                    "expected a row of distances for each chosen world");
            const MatrixView view = view_of(distances);
            const py::gil_scoped_release released;
            return representatives(view);
        },
        "distances"_a);
}

}  // namespace usc::bindings::for_evaluation
