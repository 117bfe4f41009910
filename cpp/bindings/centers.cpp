#include "common.hpp"

namespace usc::bindings {

void bind_centers(py::module_) {}

}  // namespace usc::bindings
