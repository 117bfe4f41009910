#include "usc/subspace/mixture/repeats.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <unordered_map>

namespace usc::subspace {
namespace {

// Whether two of these rows would hardly ever agree in all columns, were the columns independent.
bool too_fine_to_agree(const Objects& objects, const std::vector<size_t>& distinct) {
    const auto count = static_cast<double>(distinct.size());
    double agreeing_pairs = count * count / 2;
    for (size_t j = 0; j < objects.dimensions() && agreeing_pairs >= 1; ++j) {
        std::unordered_map<double, double> seen;
        double missing = 0, pairs = 0;
        for (const size_t row : distinct)
            pairs += std::isnan(objects.mean(row, j)) ? missing++ : seen[objects.mean(row, j)]++;
        agreeing_pairs *= pairs / (count * (count - 1) / 2);
    }
    return agreeing_pairs < 1;
}

}  // namespace

std::vector<size_t> without_repeats(const Objects& objects, std::vector<size_t> rows) {
    const auto bytes_of = [&](size_t row) {
        return std::string_view(reinterpret_cast<const char*>(objects.mean.row(row)),
                                objects.dimensions() * sizeof(double));
    };
    std::unordered_map<std::string_view, size_t> copies(rows.size());
    std::vector<size_t> distinct;
    for (const size_t row : rows) {
        if (copies[bytes_of(row)]++ == 0) distinct.push_back(row);
    }
    constexpr size_t fewest_to_tell = 20;
    // The smallest cluster has five members, which two copies cannot make.
    if (rows.size() - distinct.size() <= 2) return rows;
    if (distinct.size() < fewest_to_tell || !too_fine_to_agree(objects, distinct)) return rows;

    const size_t usual_most = std::max<size_t>(12, 6 * rows.size() / distinct.size());
    const auto is_copy = [&](size_t row) {
        return copies[bytes_of(row)] <= usual_most &&
               !std::binary_search(distinct.begin(), distinct.end(), row);
    };
    rows.erase(std::remove_if(rows.begin(), rows.end(), is_copy), rows.end());
    return rows;
}

}  // namespace usc::subspace
