#pragma once

#include <string>
#include <vector>

// A family of kernels is a struct of function pointers, declared in simd/<family>.hpp and filled in
// by simd/kernels/<family>.cpp, which is compiled once for each back end.

namespace usc::simd {

enum class Backend { portable, neon, avx2, avx512 };

const char* name_of(Backend backend);

/// The back ends that this processor runs, slowest first.
std::vector<Backend> available_backends();

/// The fastest available back end, unless another has been chosen.
Backend active_backend();

/// Throws std::invalid_argument if this processor does not run the named back end.
void use_backend(const std::string& name);

/// Specialised by each compilation of a family's source.
template <class Family, Backend backend>
const Family& compiled_kernels();

template <class Family>
const Family& kernels(Backend backend = active_backend()) {
#if defined(__x86_64__)
    if (backend == Backend::avx512) return compiled_kernels<Family, Backend::avx512>();
    if (backend == Backend::avx2) return compiled_kernels<Family, Backend::avx2>();
#elif defined(__aarch64__)
    if (backend == Backend::neon) return compiled_kernels<Family, Backend::neon>();
#endif
    static_cast<void>(backend);
    return compiled_kernels<Family, Backend::portable>();
}

}  // namespace usc::simd
