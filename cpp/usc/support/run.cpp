#include "usc/support/run.hpp"

#include <algorithm>
#include <utility>

#include "usc/support/parallel.hpp"

namespace usc {
namespace {
constexpr std::chrono::milliseconds report_interval{50};
}

Run::Run(std::uint64_t seed, std::size_t threads, Observer observer)
    : seed_(seed),
      threads_(usable_threads(threads)),
      observer_(std::move(observer)),
      next_report_(Clock::now() + report_interval) {}

void Run::checkpoint() {
    if (stopped_.load(std::memory_order_relaxed)) throw Stopped{};
    if (!observer_ || std::this_thread::get_id() != caller_ || Clock::now() < next_report_) return;
    const std::size_t done = done_;
    observer_(done, std::max<std::size_t>({done, total_, 1}));
    next_report_ = Clock::now() + report_interval;
}

void Run::advance(std::size_t steps) {
    done_ += steps;
    checkpoint();
}

void Run::finish() {
    const std::size_t total = std::max<std::size_t>({done_, total_, 1});
    if (observer_) observer_(total, total);
}

}  // namespace usc
