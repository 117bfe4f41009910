#include "common.hpp"

namespace usc::bindings {

void bind_density(py::module_) {}

}  // namespace usc::bindings
