#pragma once

// Conversions that every binding file shares.

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <chrono>
#include <optional>
#include <stdexcept>
#include <thread>
#include <type_traits>
#include <utility>
#include <vector>

#include "usc/data/objects.hpp"
#include "usc/support/run.hpp"

namespace usc::bindings {

namespace py = pybind11;
using namespace py::literals;

/// An array that the core can read as it is; NumPy makes a copy of any other.
template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast |
                                 py::detail::npy_api::NPY_ARRAY_ALIGNED_>;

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

/// Releases the GIL for as long as it lives.
class WithoutGil {
  public:
    WithoutGil() = default;
    WithoutGil(const WithoutGil&) = delete;
    ~WithoutGil() { take_back(); }

    /// Calls `work()` with the GIL, on the thread that released it.
    template <class Work>
    void interrupt(Work&& work) {
        take_back();
        try {
            work();
        } catch (const std::exception&) {
            PyEval_SaveThread();
            throw;
        } catch (...) {
            wait_for_exit();
        }
        PyEval_SaveThread();
    }

  private:
    // At exit, Python before 3.14 ends a daemon thread that asks for the GIL by unwinding its
    // stack, which aborts the process. The thread waits for the end instead, as it does from 3.14.
    [[noreturn]] static void wait_for_exit() {
        for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
    }

    void take_back() {
        try {
            PyEval_RestoreThread(state_);
        } catch (...) {
            wait_for_exit();
        }
    }

    PyThreadState* state_ = PyEval_SaveThread();
};

/// Returns `work(run)`, computed without the GIL and open to Ctrl-C.
template <class Work>
auto execute(const RunSettings& settings, Work&& work) {
    WithoutGil without_gil;
    Run run(settings.seed, settings.threads, [&](size_t done, size_t total) {
        without_gil.interrupt([&] {
            if (PyErr_CheckSignals() != 0) throw py::error_already_set();
            if (!settings.progress.is_none()) settings.progress(done, total);
        });
    });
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
