#include "common.hpp"

namespace usc::bindings {

void bind_proclus(py::module_) {}

}  // namespace usc::bindings
