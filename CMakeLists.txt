cmake_minimum_required(VERSION 3.18...4.0)
project(usc_native LANGUAGES CXX)

option(USC_PYTHON "Build the Python extension" ON)
option(USC_BENCHMARKS "Build bench/, which needs Google Benchmark" OFF)
option(USC_WERROR "Treat compiler warnings as errors" OFF)
option(USC_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(MSVC OR NOT CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang|IntelLLVM")
  message(FATAL_ERROR "usc_native needs GCC or Clang, for their vector extensions. On Windows, put "
    "MinGW-w64's g++ on the PATH, and set CXX=g++ and CMAKE_GENERATOR=Ninja.")
endif()

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# Fusing multiplies with adds only where the processor can would make results differ between machines.
add_compile_options(-Wall -Wextra -Wshadow -ffp-contract=off -fno-math-errno)
if(USC_WERROR)
  add_compile_options(-Werror)
endif()
if(USC_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_compile_options(${sanitizers} -Og -g1 -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(${sanitizers})
endif()

add_subdirectory(cpp/usc)

if(USC_PYTHON)
  set(PYBIND11_FINDPYTHON ON)
  find_package(pybind11 CONFIG REQUIRED)
  file(GLOB binding_sources CONFIGURE_DEPENDS cpp/bindings/*.cpp)
  # The bindings hold no loops, so link-time optimisation would only slow the build.
  pybind11_add_module(_core NO_EXTRAS ${binding_sources})
  if(USC_SANITIZE)
    # Instrumenting pybind11's templates for undefined behaviour takes as long as the whole core.
    target_compile_options(_core PRIVATE -O0 -g0 -fno-sanitize=undefined,float-cast-overflow)
  else()
    target_compile_options(_core PRIVATE -O1)
  endif()
  if(SKBUILD_STATE STREQUAL wheel)
    # Most of each file's time goes on pybind11's own code, which one unit compiles only once.
    set_target_properties(_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  else()
    target_precompile_headers(_core PRIVATE <pybind11/pybind11.h> <pybind11/numpy.h> <pybind11/stl.h>)
  endif()
  target_link_libraries(_core PRIVATE usc)
  if(MINGW)
    # Python does not look along the PATH for the compiler's own libraries.
    target_link_options(_core PRIVATE -static)
  endif()
  install(TARGETS _core DESTINATION usc_native)
endif()

if(USC_BENCHMARKS)
  add_subdirectory(bench)
endif()
