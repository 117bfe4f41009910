#include "usc/support/sort.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <numeric>

namespace usc {
namespace {

// Doubles sort as these integers do.
std::uint64_t key_of(double value) {
    std::uint64_t bits;
    std::memcpy(&bits, &value, sizeof bits);
    return bits >> 63 ? ~bits : bits | std::uint64_t{1} << 63;
}

}  // namespace

// A radix sort on the leading 32 bits, which leaves only short runs to compare.
void sort_numbers(std::vector<double>& values) {
    if (values.size() < 64) return std::sort(values.begin(), values.end());
    std::vector<double> sorted(values.size());
    for (int shift = 32; shift < 64; shift += 8) {
        std::size_t starts[257] = {};
        for (const double value : values) ++starts[((key_of(value) >> shift) & 255) + 1];
        std::partial_sum(starts, starts + 257, starts);
        for (const double value : values) sorted[starts[(key_of(value) >> shift) & 255]++] = value;
        values.swap(sorted);
    }
    for (auto begin = values.begin(), end = begin; begin != values.end(); begin = end) {
        while (end != values.end() && key_of(*end) >> 32 == key_of(*begin) >> 32) ++end;
        if (!std::is_sorted(begin, end)) std::sort(begin, end);
    }
}

}  // namespace usc
