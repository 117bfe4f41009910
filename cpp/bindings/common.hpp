#pragma once

// Conversions that every binding file shares.

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <optional>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <vector>

#include "usc/data/objects.hpp"
#include "usc/support/run.hpp"

namespace usc::bindings {

namespace py = pybind11;
using namespace py::literals;

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

/// `Objects`, with the NumPy arrays that it views.
struct HeldObjects {
    Objects view;
    std::vector<py::object> arrays;
};

/// What Python asks of a run. `progress` is None or takes (done, total).
struct RunSettings {
    std::uint64_t seed = 0;
    size_t threads = 0;
    py::object progress = py::none();
};

inline void require(bool condition, const char* message) {
    if (!condition) throw std::invalid_argument(message);
}

inline MatrixView view_of(const Array<double>& array) {
    require(array.ndim() == 2, "expected a two-dimensional array");
    return {array.data(), static_cast<size_t>(array.shape(0)), static_cast<size_t>(array.shape(1))};
}

template <class T>
std::vector<T> to_vector(const Array<T>& array) {
    return {array.data(), array.data() + array.size()};
}

/// Hands a vector to NumPy without copying it. It is flat unless `shape` says otherwise.
template <class T>
Array<T> to_array(std::vector<T> values, std::vector<size_t> shape = {}) {
    if (shape.empty()) shape = {values.size()};
    auto* owned = new std::vector<T>(std::move(values));
    const py::capsule owner(owned,
                            [](void* vector) { delete static_cast<std::vector<T>*>(vector); });
    return Array<T>(shape, owned->data(), owner);
}

inline Array<double> to_array(Matrix matrix) {
    return to_array(std::move(matrix.values), {matrix.rows, matrix.columns});
}

/// Returns `work(run)`, computed without the GIL and open to Ctrl-C.
template <class Work>
auto execute(const RunSettings& settings, Work&& work) {
    Run run(settings.seed, settings.threads, [&settings](size_t done, size_t total) {
        const py::gil_scoped_acquire gil;
        if (PyErr_CheckSignals() != 0) throw py::error_already_set();
        if (!settings.progress.is_none()) settings.progress(done, total);
    });
    const py::gil_scoped_release no_gil;
    if constexpr (std::is_void_v<decltype(work(run))>) {
        work(run);
        run.finish();
    } else {
        auto result = work(run);
        run.finish();
        return result;
    }
}

}  // namespace usc::bindings
