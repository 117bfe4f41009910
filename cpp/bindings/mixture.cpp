#include "common.hpp"

namespace usc::bindings {

void bind_mixture(py::module_) {}

}  // namespace usc::bindings
