#include "usc/data/scan.hpp"

#include "common.hpp"

namespace usc::bindings {

void bind_scan(py::module_ module) {
    module.def(
        "all_finite",
        [](const Array<double>& values, const RunSettings& settings) {
            const double* first = values.data();
            const auto count = static_cast<size_t>(values.size());
            return execute(settings, [&](Run& run) { return all_finite(first, count, run); });
        },
        "values"_a, "run"_a);
}

}  // namespace usc::bindings
