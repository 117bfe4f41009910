file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER core_sources EXCLUDE REGEX "/simd/kernels/")

add_library(usc STATIC ${core_sources})
target_include_directories(usc PUBLIC ..)
# This saves a fifth of a first build, but would keep a compiler cache from sharing its objects.
if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
  target_precompile_headers(usc PRIVATE
    <algorithm> <atomic> <chrono> <cmath> <functional> <numeric> <optional> <string> <thread> <vector>)
endif()

find_package(Threads REQUIRED)
target_link_libraries(usc PUBLIC Threads::Threads)
find_package(OpenMP COMPONENTS CXX)
if(OpenMP_CXX_FOUND AND MINGW)
  # The imported target names the DLL, which a static link must not need.
  target_compile_options(usc PRIVATE ${OpenMP_CXX_FLAGS})
  target_link_options(usc INTERFACE ${OpenMP_CXX_FLAGS})
elseif(OpenMP_CXX_FOUND)
  target_link_libraries(usc PRIVATE OpenMP::OpenMP_CXX)
else()
  message(WARNING "OpenMP was not found, so usc_native will run on one thread")
endif()

add_subdirectory(simd)
