#include "usc/simd/dispatch.hpp"

#include <atomic>
#include <stdexcept>

namespace usc::simd {
namespace {

std::atomic<Backend>& chosen_backend() {
    static std::atomic<Backend> backend{available_backends().back()};
    return backend;
}

}  // namespace

const char* name_of(Backend backend) {
    constexpr const char* names[] = {"portable", "neon", "avx2", "avx512"};
    return names[static_cast<int>(backend)];
}

std::vector<Backend> available_backends() {
    std::vector<Backend> backends{Backend::portable};
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2")) {
        backends.push_back(Backend::avx2);
        if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
            __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vpopcntdq")) {
            backends.push_back(Backend::avx512);
        }
    }
#elif defined(__aarch64__)
    backends.push_back(Backend::neon);
#endif
    return backends;
}

Backend active_backend() { return chosen_backend().load(std::memory_order_relaxed); }

void use_backend(const std::string& name) {
    std::string choices;
    for (const Backend backend : available_backends()) {
        if (name == name_of(backend)) return chosen_backend().store(backend);
        choices += std::string(choices.empty() ? "" : ", ") + name_of(backend);
    }
    throw std::invalid_argument("USC_NATIVE_SIMD is '" + name +
                                "', but this machine runs: " + choices);
}

}  // namespace usc::simd
