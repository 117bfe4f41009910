#include "common.hpp"

namespace usc::bindings {

void bind_hypercube(py::module_) {}

}  // namespace usc::bindings
