#include <cmath>

#include "common.hpp"
#include "usc/density/fdbscan.hpp"

namespace usc::bindings {

void bind_density(py::module_ module) {
    module.def(
        "fdbscan",
        [](const HeldObjects& objects, double eps, size_t min_samples, double threshold,
           const std::optional<Array<double>>& weights, const RunSettings& settings) {
            require(objects.view.size() > 0, "expected some objects");
            require(std::isfinite(eps) && eps > 0 && threshold > 0 && min_samples > 0,
                    "expected positive parameters");
            require(!weights || static_cast<size_t>(weights->size()) == objects.view.size(),
                    "expected a weight for each object");
            auto found = execute(settings, [&](Run& run) {
                return density::fdbscan(objects.view, eps, min_samples, threshold,
                                        weights ? weights->data() : nullptr, run);
            });
            return py::make_tuple(to_array(std::move(found.labels)),
                                  to_array(std::move(found.core)).view("bool"));
        },
        "objects"_a, "eps"_a, "min_samples"_a, "threshold"_a, "weights"_a, "run"_a);
}

}  // namespace usc::bindings
