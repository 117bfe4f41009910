# Compiles the kernels once for each instruction set of the target. A universal build for macOS has
# two targets, and compiles each file for both in one command.

file(GLOB kernels CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/kernels kernels/*.cpp)

# `condition` is for the preprocessor: where it fails, the back end's objects are empty. Further
# arguments are compiler flags.
function(add_backend name condition)
  add_library(usc_${name} OBJECT)
  foreach(kernel IN LISTS kernels)
    file(CONFIGURE OUTPUT ${name}/${kernel}
      CONTENT "#if ${condition}\n#include \"usc/simd/kernels/${kernel}\"\n#endif\n")
    target_sources(usc_${name} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}/${kernel})
  endforeach()
  target_include_directories(usc_${name} PRIVATE ../..)
  target_compile_options(usc_${name} PRIVATE ${ARGN})
  if(USC_SANITIZE)
    # On flattened kernels, these checks take longer to compile than the whole core. Every load and
    # store is still checked against its allocation.
    target_compile_options(usc_${name} PRIVATE -fno-sanitize-address-use-after-scope
      -fno-sanitize=null,alignment,object-size,vptr,pointer-overflow)
  endif()
  target_compile_definitions(usc_${name} PRIVATE
    USC_BACKEND=${name} USC_PRIMITIVES="usc/simd/primitives/${name}.hpp")
  target_sources(usc PRIVATE $<TARGET_OBJECTS:usc_${name}>)
endfunction()

# CMAKE_SYSTEM_PROCESSOR will not do: unless a toolchain file sets it, it describes the host.
if(APPLE AND CMAKE_OSX_ARCHITECTURES)
  string(REGEX MATCH x86_64 USC_FOR_X86_64 "${CMAKE_OSX_ARCHITECTURES}")
  string(REGEX MATCH arm64 USC_FOR_ARM64 "${CMAKE_OSX_ARCHITECTURES}")
else()
  include(CheckCXXSymbolExists)
  check_cxx_symbol_exists(__x86_64__ "" USC_FOR_X86_64)
  check_cxx_symbol_exists(__aarch64__ "" USC_FOR_ARM64)
endif()

add_backend(portable 1)
if(USC_FOR_ARM64)
  add_backend(neon "defined(__aarch64__)")
endif()
if(USC_FOR_X86_64)
  set(avx2 -mavx2 -mfma -mbmi -mbmi2 -mpopcnt)
  if(WIN32 AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # On Windows, GCC spills wide vectors with aligned moves to a stack that it has not aligned (its
    # bug 54412). This needs binutils 2.38.
    list(APPEND avx2 -Wa,-muse-unaligned-vector-move)
  endif()
  set(avx512 ${avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vpopcntdq)
  foreach(name avx2 avx512)
    if(USC_FOR_ARM64)
      list(TRANSFORM ${name} PREPEND "SHELL:-Xarch_x86_64 ")
    endif()
    add_backend(${name} "defined(__x86_64__)" ${${name}})
  endforeach()
endif()
