#include "usc/mixture/weighting.hpp"

#include <numeric>
#include <string_view>
#include <unordered_map>

#include "usc/mixture/copies.hpp"
#include "usc/support/sort.hpp"

namespace usc::mixture {
namespace {

// No row counts for more than so many average ones, which leaves it short of a cluster's members.
constexpr double heaviest_row = 6;

// The chance that two of these values are equal. On a full lattice it is that of even shares, since
// a histogram lists each value once.
double chance_of_agreeing(Vector values, double missing, double count) {
    sort_numbers(values);
    double pairs = missing * (missing - 1) / 2, tied = 0, step = HUGE_VAL, levels = 1;
    for (size_t i = 1; i < values.size(); ++i) {
        const double gap = values[i] - values[i - 1];
        pairs += tied = gap == 0 ? tied + 1 : 0;
        if (gap > 0) step = std::min(step, gap), levels += 1;
    }
    double neighbours = 0;
    for (size_t i = 1; i < values.size(); ++i)
        neighbours += std::abs(values[i] - values[i - 1] - step) < 1e-6 * step;
    return std::max(pairs / (count * (count - 1) / 2), 2 * neighbours > levels ? 1 / levels : 0);
}

// How many pairs of these rows would agree in all columns, were the columns independent; or less,
// if that is below 1.
double pairs_by_chance(const Objects& objects, const Rows& distinct) {
    const auto count = static_cast<double>(distinct.size());
    double pairs = count * count / 2;
    for (size_t j = 0; j < objects.dimensions() && pairs >= 1 && count > 1; ++j) {
        Vector values;
        double missing = 0;
        for (const size_t row : distinct) {
            if (std::isnan(objects.mean(row, j)))
                missing += 1;
            else if (!objects.limit(row, j))
                values.push_back(objects.mean(row, j));
        }
        pairs *= chance_of_agreeing(std::move(values), missing, count);
    }
    return pairs;
}

// Equal rows as the first of them, with all their copies. Rows of limits agree by their nature.
WeightedRows merged_copies(const Objects& objects, const Rows& rows) {
    const size_t d = objects.dimensions();
    std::unordered_map<std::string_view, size_t> places(rows.size());
    WeightedRows distinct;
    for (const size_t row : rows) {
        bool detected = !objects.densities.limits;
        for (size_t j = 0; !detected && j < d; ++j)
            detected = !objects.limit(row, j) && !std::isnan(objects.mean(row, j));
        const std::string_view bytes(reinterpret_cast<const char*>(objects.mean.row(row)),
                                     d * sizeof(double));
        const size_t next = distinct.rows.size(),
                     place = detected ? places.try_emplace(bytes, next).first->second : next;
        if (place == next) distinct.rows.push_back(row), distinct.weights.push_back(0);
        distinct.weights[place] += objects.copies_of(row);
    }
    return distinct;
}

double sum_of(const Vector& values) { return std::accumulate(values.begin(), values.end(), 0.0); }

// By systematic sampling, which gives whole numbers of copies exactly.
WeightedRows written_out(const WeightedRows& distinct, size_t most_rows) {
    const double lightest = *std::min_element(distinct.weights.begin(), distinct.weights.end());
    WeightedRows all;
    all.weighting.unit = std::max(std::min(lightest, 1.0),
                                  sum_of(distinct.weights) / static_cast<double>(most_rows));
    double owed = 0.5;
    for (size_t i = 0; i < distinct.rows.size(); ++i) {
        for (owed += distinct.weights[i] / all.weighting.unit; owed >= 1; owed -= 1)
            all.rows.push_back(distinct.rows[i]);
    }
    all.weights.assign(all.rows.size(), 1.0);
    return all;
}

WeightedRows at_effective_size(const WeightedRows& distinct, size_t most_rows) {
    const Vector& weights = distinct.weights;
    const auto count = static_cast<double>(weights.size());
    const double lightest = *std::min_element(weights.begin(), weights.end()),
                 total = sum_of(weights), most = heaviest_row * total / count;
    const bool mostly_single =
        2 * static_cast<double>(std::count(weights.begin(), weights.end(), lightest)) > count;
    const double unit = std::max(lightest, total / static_cast<double>(most_rows));
    WeightedRows all;
    for (size_t i = 0; i < weights.size(); ++i) {
        const bool point_mass =
            mostly_single && weights[i] > std::max(most, 2 * heaviest_row * unit);
        const auto times = static_cast<size_t>(point_mass ? std::round(weights[i] / unit) : 1);
        all.rows.insert(all.rows.end(), times, distinct.rows[i]);
        all.weights.insert(all.weights.end(), times,
                           point_mass ? unit : std::min(weights[i], most));
    }
    double squares = 0;
    for (const double weight : all.weights) squares += (weight / most) * (weight / most);
    all.weighting = {squares * most / (sum_of(all.weights) / most), most};
    for (double& weight : all.weights) weight /= all.weighting.unit;
    return all;
}

WeightedRows without_presence(const Objects& objects, const Rows& rows, size_t most_rows) {
    constexpr size_t fewest_to_tell = 20;
    WeightedRows given{rows, {}, {}};
    for (const size_t row : rows) given.weights.push_back(objects.copies_of(row));
    const WeightedRows distinct = merged_copies(objects, rows);
    const size_t count = distinct.rows.size(), repeats = rows.size() - count;
    // The smallest cluster has five members, which two copies cannot make.
    if (!objects.copies && repeats <= 2) return given;
    const double by_chance = objects.counted() ? 1 : pairs_by_chance(objects, distinct.rows);
    const bool coarse = by_chance >= 1 || count < fewest_to_tell;
    if (!objects.copies && coarse) return given;
    if (count < fewest_to_tell &&
        sum_of(distinct.weights) <= heaviest_row * static_cast<double>(count))
        return written_out(distinct, most_rows);
    // Rows that should often agree, and never do, are the cells of a table of counts.
    if (objects.copies && repeats == 0 && !objects.counted() &&
        by_chance >= std::clamp(static_cast<double>(count) / 8, 1.0, 5.0))
        return written_out(distinct, most_rows);
    return at_effective_size(coarse ? given : distinct, most_rows);
}

}  // namespace

WeightedRows weigh(const Objects& objects, Rows rows, size_t most_rows) {
    if (rows.empty()) return {};
    WeightedRows all =
        without_presence(objects, in_order_of_values(objects, std::move(rows)), most_rows);
    for (size_t i = 0; i < all.rows.size(); ++i) all.weights[i] *= objects.mass(all.rows[i]);
    if (!objects.copies) all.weighting = {};
    return all;
}

}  // namespace usc::mixture
