#include "usc/subspace/hypercube/pair_masks.hpp"

#include "usc/simd/dispatch.hpp"
#include "usc/support/aligned.hpp"

namespace usc::hypercube {
namespace {

using simd::mask_group;

/// Where the first sample of the i-th object goes in [group][sample][object].
size_t slot_of(size_t i, size_t samples) { return (i - i % mask_group) * samples + i % mask_group; }

}  // namespace

PairMasks::PairMasks(const Samples& samples, const Model& model, const Medoid& medoid,
                     Weighting weighting, std::vector<std::uint32_t> objects,
                     const Columns& columns, Run& run)
    : kernels_(&simd::kernels<simd::HypercubeKernels>()),
      objects_(std::move(objects)),
      one_(ticks_in_one(weighting, samples.depth())),
      packed_(one_ == 1) {
    size_t depth = samples.depth();
    if (weighting != Weighting::equal) {
        depth = 1;
        for (const auto object : objects_) depth = std::max(depth, samples.count(object));
    }
    const size_t count = medoid.weights.size();
    shape_ = {divide_up(objects_.size(), mask_group * (packed_ ? 64 : 1)),
              divide_up(depth * count, 64), depth, count};
    words_ = shape_.groups * shape_.planes * mask_group;
    weights_.threshold = ticks_to_reach(model.threshold, one_);
    weights_.fixed = model.binary() && !packed_ ? one_ : 0;
    set_weights(samples, medoid, weighting);
    masks_ = Buffer<std::uint64_t>(columns.size() * words_);
    if (packed_) {
        for (size_t i = 0; i < columns.size(); ++i) {
            mark_packed(samples.column(columns[i]), medoid.values(columns[i], 0),
                        model.widths[columns[i]], mask(i));
        }
    } else {
        mark(samples, model, medoid, columns, run);
    }
}

void PairMasks::set_weights(const Samples& samples, const Medoid& medoid, Weighting weighting) {
    if (weighting == Weighting::equal) return;
    medoid_weights_ = medoid.weights;
    for (double& weight : medoid_weights_) weight *= static_cast<double>(one_);
    if (weighting == Weighting::per_object) {
        object_weights_.resize(shape_.groups * mask_group);
        for (size_t i = 0; i < objects_.size(); ++i)
            object_weights_[i] = samples.weight(objects_[i], 0) * medoid_weights_[0];
        weights_.scales = object_weights_.data();
        return;
    }
    object_weights_.resize(shape_.groups * mask_group * shape_.samples);
    for (size_t i = 0; i < objects_.size(); ++i) {
        for (size_t s = 0; s < samples.count(objects_[i]); ++s)
            object_weights_[slot_of(i, shape_.samples) + s * mask_group] =
                samples.weight(objects_[i], s);
    }
    weights_.sample_weights = object_weights_.data();
    weights_.medoid_weights = medoid_weights_.data();
}

void PairMasks::mark(const Samples& samples, const Model& model, const Medoid& medoid,
                     const Columns& columns, Run& run) {
    const size_t lanes = shape_.groups * mask_group;
    std::vector<std::uint64_t> ranges(2 * lanes, 0);
    for (size_t i = 0; i < objects_.size(); ++i) {
        ranges[i] = samples.begin(objects_[i]);
        ranges[lanes + i] = samples.count(objects_[i]);
    }
    for (size_t i = 0; i < columns.size(); ++i) {
        if (words_ > 4096 || i % 256 == 255) run.checkpoint();
        kernels_->mark_near(shape_, {ranges.data(), ranges.data() + lanes},
                            samples.column(columns[i]), medoid.values.row(columns[i]),
                            model.widths[columns[i]], mask(i));
    }
}

void PairMasks::mark_packed(const double* values, double medoid, double width,
                            std::uint64_t* out) const {
    std::fill_n(out, words_, 0);
    for (size_t first = 0; first < objects_.size(); first += 64) {
        std::uint64_t word = 0;
        for (size_t i = std::min(objects_.size(), first + 64); i-- > first;)
            word = 2 * word + (std::abs(values[objects_[i]] - medoid) <= width);
        out[first / 64] = word;
    }
}

void PairMasks::follow(const Columns& path, size_t unchanged) {
    const auto prefix = [&](size_t last) {
        return last == 0 ? mask(path[0]) : prefixes_[last - 1].data();
    };
    while (prefixes_.size() + 1 < path.size()) prefixes_.emplace_back(words_);
    for (size_t i = std::max<size_t>(unchanged, 1); i < path.size(); ++i)
        kernels_->intersect(prefix(i - 1), mask(path[i]), words_, prefix(i));
    current_ = path.empty() ? nullptr : prefix(path.size() - 1);
}

Members PairMasks::members() const {
    const Buffer<Ticks> ticks(round_up(objects_.size(), mask_group));
    if (packed_) {
        for (size_t i = 0; i < objects_.size(); ++i) ticks[i] = current_[i / 64] >> (i % 64) & 1;
    } else {
        kernels_->support(shape_, weights_, current_, current_, ticks.data());
    }
    Members members{std::vector<std::int64_t>(objects_.size()),
                    std::vector<double>(objects_.size())};
    size_t count = 0;
    for (size_t i = 0; i < objects_.size(); ++i) {
        members.objects[count] = objects_[i];
        members.degrees[count] =
            std::min(1.0, static_cast<double>(ticks[i]) / static_cast<double>(one_));
        count += ticks[i] > 0;
    }
    members.objects.resize(count);
    members.degrees.resize(count);
    return members;
}

}  // namespace usc::hypercube
