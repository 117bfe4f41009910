#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <thread>

namespace usc {

/// What one call of an algorithm runs with: its seed, its threads and its line to the caller.
class Run {
  public:
    /// Gets the progress so far, on the calling thread only. It stops the run by throwing.
    using Observer = std::function<void(std::size_t done, std::size_t total)>;

    /// `threads == 0` takes OpenMP's default. Create a run on the thread that calls the algorithm.
    explicit Run(std::uint64_t seed = 0, std::size_t threads = 0, Observer observer = {});

    std::uint64_t seed() const { return seed_; }
    std::size_t threads() const { return threads_; }

    /// Throws if the run has been stopped. Any thread may call it, and every long loop must, about
    /// every 10 ms or more often. It costs a clock reading.
    void checkpoint();

    /// Announces `steps` more units of work.
    void plan(std::size_t steps) { total_ += steps; }
    /// Marks `steps` planned units as done, and is a checkpoint.
    void advance(std::size_t steps = 1);
    /// Tells the observer that all is done, whatever was planned.
    void finish();

    /// Makes every later checkpoint throw.
    void stop() { stopped_ = true; }

  private:
    using Clock = std::chrono::steady_clock;

    std::uint64_t seed_;
    std::size_t threads_;
    Observer observer_;
    std::thread::id caller_ = std::this_thread::get_id();
    Clock::time_point next_report_;
    std::atomic<std::size_t> done_{0};
    std::atomic<std::size_t> total_{0};
    std::atomic<bool> stopped_{false};
};

/// Unwinds the other threads of a run after one has failed. It never leaves `parallel_for`.
struct Stopped {};

}  // namespace usc
