#include "usc/support/parallel.hpp"

#include <atomic>
#include <chrono>
#include <exception>
#include <thread>

#ifdef _OPENMP
#include <omp.h>
#endif
#ifndef _WIN32
#include <pthread.h>
#endif

namespace usc {
namespace {

using Body = std::function<void(std::size_t, std::size_t)>;

void run_serially(Run& run, std::size_t tasks, const Body& body) {
    for (std::size_t task = 0; task < tasks; ++task) {
        run.checkpoint();
        body(task, 0);
    }
}

}  // namespace

#ifndef _OPENMP

bool built_with_openmp() { return false; }
std::size_t usable_threads(std::size_t) { return 1; }
void parallel_for(Run& run, std::size_t tasks, const Body& body) { run_serially(run, tasks, body); }

#else

namespace {

// libgomp's thread pool does not survive a fork: the child would wait for it for ever.
std::atomic<bool> in_forked_child{false};
#ifndef _WIN32
[[maybe_unused]] const int fork_handler =
    pthread_atfork(nullptr, nullptr, [] { in_forked_child = true; });
#endif

// Only the calling thread can notice Ctrl-C, so it must not sleep in OpenMP's barrier while
// another thread is deep in a long task.
void watch_until_idle(Run& run, const std::atomic<std::size_t>& busy) {
    const auto spin_until = std::chrono::steady_clock::now() + std::chrono::milliseconds(2);
    while (busy > 0) {
        run.checkpoint();
        if (std::chrono::steady_clock::now() < spin_until) {
            std::this_thread::yield();
        } else {
            std::this_thread::sleep_for(std::chrono::microseconds(100));
        }
    }
}

}  // namespace

bool built_with_openmp() { return true; }

std::size_t usable_threads(std::size_t requested) {
    if (in_forked_child) return 1;
    if (requested == 0) return static_cast<std::size_t>(omp_get_max_threads());
    // OpenMP aborts the process when it cannot start a thread.
    return std::min(requested, static_cast<std::size_t>(std::max(omp_get_num_procs(), 16)));
}

void parallel_for(Run& run, std::size_t tasks, const Body& body) {
    const int threads = static_cast<int>(std::min(run.threads(), tasks));
    if (threads <= 1 || omp_in_parallel()) return run_serially(run, tasks, body);

    std::atomic<std::size_t> next_task{0};
    std::atomic<std::size_t> busy{0};
    std::atomic<bool> failed{false};
    std::exception_ptr first_error;
    const auto guarded = [&](auto&& work) {
        try {
            work();
        } catch (...) {
            if (!failed.exchange(true)) first_error = std::current_exception();
            run.stop();
        }
    };
#pragma omp parallel num_threads(threads)
    {
        const auto worker = static_cast<std::size_t>(omp_get_thread_num());
        ++busy;
        guarded([&] {
            for (std::size_t task = next_task++; task < tasks; task = next_task++) {
                run.checkpoint();
                body(task, worker);
            }
        });
        --busy;
        if (worker == 0) guarded([&] { watch_until_idle(run, busy); });
    }
    if (first_error) std::rethrow_exception(first_error);
}

#endif

}  // namespace usc
