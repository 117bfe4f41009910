file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS *.cpp)
file(GLOB kernel_sources CONFIGURE_DEPENDS simd/kernels/*.cpp)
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
if(OpenMP_CXX_FOUND)
  target_link_libraries(usc PRIVATE OpenMP::OpenMP_CXX)
else()
  message(WARNING "OpenMP was not found, so usc_native will run on one thread")
endif()

# Compiles every kernel once more, for one instruction set. Further arguments are its flags.
function(add_backend name)
  add_library(usc_${name} OBJECT ${kernel_sources})
  target_include_directories(usc_${name} PRIVATE ..)
  target_compile_options(usc_${name} PRIVATE ${ARGN})
  target_compile_definitions(usc_${name} PRIVATE
    USC_BACKEND=${name} USC_PRIMITIVES="usc/simd/primitives/${name}.hpp")
  target_sources(usc PRIVATE $<TARGET_OBJECTS:usc_${name}>)
endfunction()

add_backend(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  set(avx2_flags -mavx2 -mfma -mbmi -mbmi2 -mpopcnt)
  add_backend(avx2 ${avx2_flags})
  add_backend(avx512 ${avx2_flags} -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vpopcntdq)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  add_backend(neon)
endif()
