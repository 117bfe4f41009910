#include "usc/subspace/mixture/profile.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "usc/support/parallel_items.hpp"

namespace usc::subspace {
namespace {

// More members would not change which columns matter.
constexpr size_t most_members = 2000;

// Student's t, with errors, by a few steps of scoring from the median.
Profile::Entry fit_column(const std::vector<Cell>& cells, const Vector& weights, double floor) {
    Profile::Entry entry;
    if (cells.empty()) return entry;
    entry.variance = HUGE_VAL;
    for (int step = 0; step < 6; ++step) {
        double precision = 0, pull = 0, squares = 0, information = 0, trusted = 0;
        for (size_t i = 0; i < cells.size(); ++i) {
            const double e = cells[i].value - entry.center,
                         variance = step == 0 ? 1 : entry.variance;
            const double p = 1 / (variance + cells[i].variance), trust = p * variance;
            const double robust = step == 0 ? 1 : (tail_freedom + 1) / (tail_freedom + e * e * p);
            precision += weights[i] * robust * trust, pull += weights[i] * robust * trust * e;
            squares += weights[i] * trust * trust * (robust * e * e - cells[i].variance);
            information += weights[i] * trust * trust,
                trusted += weights[i] / (1 + cells[i].variance);
        }
        const double shift = pull / (precision + 1e-300), before = entry.variance;
        entry.center += shift;
        entry.variance = std::max({squares / (information + 1e-300) - shift * shift, floor,
                                   step == 0 ? 0.0 : before / 30});
        entry.measured = trusted;
        if (std::abs(entry.variance / before - 1) < 0.1) break;
    }
    return entry;
}

}  // namespace

Profile::Profile(const Objects& objects, const Space& space, const Sample& sample,
                 const Shares& shares, const Rows& components, Run& run)
    : entries(space.columns.size()) {
    Vector degrees(sample.size());
    for (const size_t c : components) {
        const Shares::Members& members = shares.members[c];
        for (size_t i = 0; i < members.places.size(); ++i)
            degrees[members.places[i]] += members.degrees[i];
        count += members.count;
    }
    const size_t stride =
        1 + static_cast<size_t>(
                std::count_if(degrees.begin(), degrees.end(), [](double r) { return r > 0.25; })) /
                most_members;
    for (size_t place = 0, seen = 0; place < degrees.size(); ++place) {
        if (degrees[place] > 0.25 && seen++ % stride == 0)
            rows.push_back(sample.rows[place]),
                weights.push_back(degrees[place] * sample.weights[place]);
    }
    parallel_items(run, entries.size(), 32 * rows.size(), [&](size_t j) {
        const Column& column = space.columns[j];
        std::vector<Cell> cells;
        Vector own;
        const double period = column.scale.circle.filled ? column.scale.period() : 0;
        CircularMean middle(period);
        // Limits are at one place, but the values beyond them are not.
        double beyond = 0, total = 1e-300;
        for (size_t i = 0; i < rows.size(); ++i) {
            Cell cell = read_cell(objects, rows[i], j, column);
            if (cell.value != cell.value) continue;
            if (objects.limit(rows[i], j)) beyond += weights[i] * std::exchange(cell.variance, 0);
            cells.push_back(cell), own.push_back(weights[i]), total += weights[i];
            middle.add(cell.value, weights[i]);
        }
        for (size_t i = 0; period > 0 && i < cells.size(); ++i)
            cells[i].value = nearest_image(cells[i].value, middle.value(), period);
        const double width = std::max(column.scale.step, column.masses[0].width / 4);
        const double common = column.counted ? column.scale.common_variance : column.absorbed;
        entries[j] = fit_column(cells, own,
                                std::max(common * column.error_factor + width * width / 12, 1e-12));
        entries[j].variance += beyond / total;
        entries[j].period = period;
    });
}

void Profile::compare_with(const Profile& reference) {
    double highest = 0;
    for (size_t j = 0; j < entries.size(); ++j) {
        Entry& own = entries[j];
        const Entry& other = reference.entries[j];
        const double ratio = std::min(own.variance / other.variance, 1.0),
                     step = other.offset(own.center);
        // The logarithm keeps a far center from outweighing every narrow column.
        own.gain = own.measured < 1
                       ? 0
                       : (ratio - 1 - std::log(ratio) +
                          std::log1p(step * step / std::max(own.variance, other.variance))) /
                             2;
        highest = std::max(highest, own.gain);
    }
    const double significant = 2 + std::log(static_cast<double>(entries.size()));
    for (size_t j = 0; j < entries.size(); ++j) {
        if (entries[j].gain >= relevant_share * highest &&
            entries[j].gain * entries[j].measured > significant)
            columns.push_back(j);
    }
    // Then the members differ only in how their columns go together.
    for (size_t j = 0; columns.empty() && j < entries.size(); ++j) {
        if (entries[j].gain >= relevant_share * highest) columns.push_back(j);
    }
}

double Profile::gain_in(const Rows& some) const {
    double sum = 0;
    for (const size_t j : some) sum += entries[j].gain;
    return sum;
}

}  // namespace usc::subspace
