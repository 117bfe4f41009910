#include "usc/subspace/hypercube/samples.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>

#include "usc/data/circles.hpp"
#include "usc/data/sampling.hpp"
#include "usc/simd/hypercube.hpp"
#include "usc/support/parallel.hpp"

namespace usc::hypercube {
namespace {

// Samples this close, in widths, differ only by rounding, as after a change of units.
constexpr double rounding = 1e-9;
constexpr double max_gigabytes = 32;
// Keeps the sum of all degrees, in ticks, within 63 bits.
constexpr size_t max_objects = 100'000'000;

void check_size(size_t objects, size_t columns, size_t depth) {
    if (objects > max_objects) throw std::invalid_argument("data has more than 100 million rows");
    const auto samples = static_cast<double>(depth);
    const double bytes_per_cell = std::max(8 * samples, samples * samples / 8);
    const double gigabytes = 1e-9 * bytes_per_cell * static_cast<double>(objects * columns);
    if (depth <= max_samples && gigabytes <= max_gigabytes) return;
    throw std::invalid_argument(
        std::to_string(objects) + " rows by " + std::to_string(columns) + " columns with " +
        std::to_string(depth) + " samples each could take " +
        std::to_string(std::llround(gigabytes)) + " GB, and the limit is " +
        std::to_string(std::llround(max_gigabytes)) +
        " GB; lower n_samples, or cluster a part of the rows and predict the rest");
}

bool all_equal(const double* values, size_t count) {
    return std::all_of(values, values + count, [&](double value) { return value == *values; });
}

bool shares_one(double weight, size_t count) { return weight == 1.0 / static_cast<double>(count); }

}  // namespace

Samples::Samples(const Objects& objects, size_t begin, size_t end, const Model& model, Run& run)
    : dimensions_(objects.dimensions()), offsets_(end - begin + 1, 0) {
    const bool means = model.support == Support::expectation;
    for (size_t i = 0; i < size(); ++i) {
        const size_t own = means ? 1 : sample_count(objects, begin + i, model.sample_limit);
        offsets_[i + 1] = offsets_[i] + own;
        depth_ = std::max(depth_, own);
    }
    check_size(size(), dimensions_, depth_);
    // An odd number of cache lines keeps the columns from competing for the same cache sets.
    stride_ = round_up(total() + depth_, 16) + 8;
    values_ = Buffer<double>(stride_ * dimensions_);
    for (size_t j = 0; j < dimensions_; ++j)
        std::fill_n(&values_[j * stride_ + total()], depth_, 0.0);
    if (!means && (objects.presence || objects.atoms.weights)) weights_.resize(total());
    fill(objects, begin, model, run);
    weighting_ = find_weighting();
}

void Samples::fill(const Objects& objects, size_t first, const Model& model, Run& run) {
    const size_t d = dimensions_;
    // Enough objects at a time to write several whole cache lines of each column.
    const size_t tile = divide_up(64, depth_);
    const size_t block = round_up(block_size(2 * depth_ * d), tile);
    parallel_blocks(run, size(), block, [&](size_t from, size_t to, size_t) {
        const Buffer<double> drawn(tile * depth_ * d);
        for (size_t start = from; start < to; start += tile) {
            const size_t stop = std::min(to, start + tile), count = begin(stop) - begin(start);
            const double* rows = drawn.data();
            if (model.support == Support::expectation) {
                rows = objects.mean.row(first + start);
            } else if (weights_.empty() && objects.discrete() &&
                       objects.atoms.begin(first + stop) - objects.atoms.begin(first + start) ==
                           count) {
                rows = objects.atoms.values.row(objects.atoms.begin(first + start));
            } else {
                for (size_t i = start; i < stop; ++i) {
                    // Seeded by what the object is, so that its row has no bearing on its label.
                    const Random random(run.seed(),
                                        fingerprint(objects, first + i, model.widths.data()));
                    represent(objects, first + i, model.sample_limit, random,
                              &drawn[(begin(i) - begin(start)) * d],
                              weights_.empty() ? nullptr : &weights_[begin(i)]);
                }
            }
            for (size_t j = 0; j < d; ++j) {
                double* out = &values_[j * stride_ + begin(start)];
                for (size_t s = 0; s < count; ++s) out[s] = rows[s * d + j];
                if (const double period = model.period(j)) {
                    for (size_t s = 0; s < count; ++s) out[s] = shorter_way(out[s], period);
                }
            }
        }
    });
}

Weighting Samples::find_weighting() const {
    bool equal = total() == size() * depth_;
    for (size_t i = 0; i < size() && !weights_.empty(); ++i) {
        if (!all_equal(&weights_[begin(i)], count(i))) return Weighting::per_sample;
        equal = equal && shares_one(weight(i, 0), depth_);
    }
    return equal ? Weighting::equal : Weighting::per_object;
}

Weighting Samples::weighting_with(const Medoid& medoid) const {
    const auto& weights = medoid.weights;
    if (!all_equal(weights.data(), weights.size())) return Weighting::per_sample;
    const bool alike = weights.size() == depth_ && shares_one(weights[0], depth_);
    return alike ? weighting_ : std::max(weighting_, Weighting::per_object);
}

Medoid Samples::medoid(size_t object) const {
    Medoid medoid{object, Matrix(dimensions_, count(object)), std::vector<double>(count(object))};
    for (size_t j = 0; j < dimensions_; ++j)
        std::copy_n(column(j) + begin(object), count(object), medoid.values.row(j));
    for (size_t s = 0; s < count(object); ++s) medoid.weights[s] = weight(object, s);
    return medoid;
}

bool Samples::is_copy(size_t object, const Medoid& medoid, const Model& model) const {
    if (count(object) != medoid.weights.size()) return false;
    for (size_t j = 0; j < dimensions_; ++j) {
        for (size_t s = 0; s < count(object); ++s) {
            const double a = column(j)[begin(object) + s], b = medoid.values(j, s);
            const bool both_missing = std::isnan(a) && std::isnan(b);
            if (!(std::abs(shorter_way(a - b, model.period(j))) <= rounding * model.widths[j] ||
                  both_missing))
                return false;
        }
    }
    for (size_t s = 0; s < count(object); ++s) {
        if (weight(object, s) != medoid.weights[s]) return false;
    }
    return true;
}

std::vector<size_t> Samples::copies_of(const Medoid& medoid, const Model& model) const {
    std::vector<size_t> copies;
    if (depth_ == 1 && weighting_with(medoid) == Weighting::equal) return copies;
    for (size_t object = 0; object < size(); ++object) {
        if (is_copy(object, medoid, model)) copies.push_back(object);
    }
    return copies;
}

size_t chunk_size(size_t samples) {
    const size_t objects = samples == 1 ? 8192 : 102400 / (samples * samples);
    return round_up(std::clamp<size_t>(objects, 1, 8192), simd::profile_block);
}

}  // namespace usc::hypercube
