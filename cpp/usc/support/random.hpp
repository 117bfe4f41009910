#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace usc {

/// A SplitMix64 stream. The standard library's distributions differ between vendors; these do not.
class Random {
  public:
    /// Streams of one seed are independent: give each task its own.
    explicit Random(std::uint64_t seed, std::uint64_t stream = 0)
        : state_(mix(mix(seed + increment) ^ (stream * 0xd1342543de82ef95))) {}

    std::uint64_t bits() { return mix(state_ += increment); }

    /// Uniform on [0, 1).
    double uniform() {
        return static_cast<double>(static_cast<std::int64_t>(bits() >> 11)) * 0x1p-53;
    }

    /// Uniform on 0 to `bound` - 1.
    std::size_t below(std::size_t bound) {
        return static_cast<std::size_t>((static_cast<__uint128_t>(bits()) * bound) >> 64);
    }

    /// Fills `out` with standard normal values.
    void normals(double* out, std::size_t count);

    /// `count` different numbers below `bound` (all of them if there are fewer), in rising order.
    std::vector<std::size_t> subset(std::size_t bound, std::size_t count);

    template <class T>
    void shuffle(std::vector<T>& items) {
        for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[below(i)]);
    }

  private:
    static constexpr std::uint64_t increment = 0x9e3779b97f4a7c15;

    static std::uint64_t mix(std::uint64_t z) {
        z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
        z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
        return z ^ (z >> 31);
    }

    std::uint64_t state_;
};

}  // namespace usc
