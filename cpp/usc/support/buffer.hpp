#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace usc {

/// Asks for huge pages if the block is large. Mapping small ones takes longer than filling them.
void prefer_huge_pages(void* block, std::size_t bytes);

/// A vector of `size` copies of `value`, on huge pages if it is large.
template <class Vector>
Vector large_vector(std::size_t size, typename Vector::value_type value = {}) {
    Vector vector;
    vector.reserve(size);
    prefer_huge_pages(vector.data(), size * sizeof value);
    vector.resize(size, value);
    return vector;
}

/// Memory on cache lines that is not cleared, so that the threads that fill it also map its pages.
template <class T>
class Buffer {
  public:
    Buffer() = default;
    // Aligning by hand is several times as fast as glibc's aligned allocation.
    explicit Buffer(std::size_t size) : memory_(new char[size * sizeof(T) + line]) {
        void* start = memory_.get();
        std::size_t space = size * sizeof(T) + line;
        data_ = static_cast<T*>(std::align(line, size * sizeof(T), start, space));
        prefer_huge_pages(data_, size * sizeof(T));
    }

    T* data() const { return data_; }
    T& operator[](std::size_t i) const { return data_[i]; }

  private:
    static constexpr std::size_t line = 64;

    std::unique_ptr<char[]> memory_;
    T* data_ = nullptr;
};

}  // namespace usc
