#include "common.hpp"
#include "usc/simd/dispatch.hpp"
#include "usc/support/parallel.hpp"

namespace usc::bindings {

// The bindings may be compiled as one unit, so a file with a using-directive has its own namespace.
void bind_data(py::module_ module);
void bind_scan(py::module_ module);
namespace for_hypercube {
void bind_hypercube(py::module_ module);
}
namespace for_mixture {
void bind_mixture(py::module_ module);
}
namespace for_subspace {
void bind_subspace(py::module_ module);
}
void bind_proclus(py::module_ module);
namespace for_centers {
void bind_centers(py::module_ module);
}
namespace for_partitioned {
void bind_partitioned(py::module_ module);
}
void bind_density(py::module_ module);
namespace for_evaluation {
void bind_evaluation(py::module_ module);
}

namespace {

void bind_runtime(py::module_& module) {
    py::class_<RunSettings>(module, "Run")
        .def(py::init<std::uint64_t, size_t, py::object>(), "seed"_a = 0, "threads"_a = 0,
             "progress"_a = py::none())
        .def_readonly("seed", &RunSettings::seed);
    module.def("active_backend", [] { return simd::name_of(simd::active_backend()); });
    module.def("available_backends", [] {
        std::vector<std::string> names;
        for (const auto backend : simd::available_backends())
            names.push_back(simd::name_of(backend));
        return names;
    });
    module.def("use_backend", &simd::use_backend, "name"_a);
    module.def("built_with_openmp", &built_with_openmp);
    module.def("default_threads", [] { return usable_threads(0); });
    module.attr("compiler") = __VERSION__;
}

}  // namespace

// Calls share nothing but the back end, which is atomic. The few bound objects that change, such as
// SearchInParts, never leave the Python call that made them.
PYBIND11_MODULE(_core, module, py::mod_gil_not_used()) {
    bind_runtime(module);
    bind_data(module.def_submodule("data"));
    bind_scan(module.def_submodule("scan"));
    for_hypercube::bind_hypercube(module.def_submodule("hypercube"));
    for_mixture::bind_mixture(module.def_submodule("mixture"));
    for_subspace::bind_subspace(module.def_submodule("subspace"));
    bind_proclus(module.def_submodule("proclus"));
    for_centers::bind_centers(module.def_submodule("centers"));
    for_partitioned::bind_partitioned(module.def_submodule("partitioned"));
    bind_density(module.def_submodule("density"));
    for_evaluation::bind_evaluation(module.def_submodule("evaluation"));
}

}  // namespace usc::bindings
