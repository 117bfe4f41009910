#include "usc/subspace/hypercube/pair_masks.hpp"

#include "usc/simd/dispatch.hpp"
#include "usc/support/aligned.hpp"

namespace usc::hypercube {
namespace {

using simd::mask_group;

/// Where the first of the i-th object's `depth` items is, in [group][item][object].
size_t slot_of(size_t i, size_t depth) { return (i - i % mask_group) * depth + i % mask_group; }

/// Copies the items of the objects at the places `kept`, and pads the last group with zeros.
template <class T>
void select_items(const T* items, size_t depth, const std::vector<std::uint32_t>& kept, T* out) {
    const auto copy = [&](auto count) {
        for (size_t i = 0; i < kept.size(); ++i) {
            const size_t from = slot_of(kept[i], count), to = slot_of(i, count);
            for (size_t k = 0; k < count; ++k)
                out[to + k * mask_group] = items[from + k * mask_group];
        }
    };
    // The default of ten samples takes two words, and a loop of known length is far faster.
    depth == 2 ? copy(std::integral_constant<size_t, 2>{}) : copy(depth);
    for (size_t i = kept.size(); i % mask_group != 0; ++i) {
        for (size_t k = 0; k < depth; ++k) out[slot_of(i, depth) + k * mask_group] = 0;
    }
}

void unite(const std::uint64_t* more, size_t words, std::uint64_t* mask) {
    for (size_t w = 0; w < words; ++w) mask[w] |= more[w];
}

}  // namespace

PairMasks::PairMasks(const Samples& samples, const Model& model, const Medoid& medoid,
                     Weighting weighting, std::vector<std::uint32_t> objects,
                     const Columns& columns, Run& run)
    : kernels_(simd::kernels<simd::HypercubeKernels>()),
      objects_(std::move(objects)),
      one_(ticks_in_one(weighting, samples.depth())) {
    size_t depth = samples.depth();
    if (weighting != Weighting::equal) {
        depth = 1;
        for (const auto object : objects_) depth = std::max(depth, samples.count(object));
    }
    shape_ = {0, divide_up(depth * medoid.weights.size(), 64), depth, medoid.weights.size()};
    allocate(columns.size());
    weights_.threshold = ticks_to_reach(model.threshold, one_);
    weights_.fixed = model.binary() && !packed() ? one_ : 0;
    set_weights(samples, medoid, weighting);
    for (size_t i = 0; i < columns.size(); ++i) masks_.push_back(storage(i));
    if (!packed()) {
        mark(samples, model, medoid, columns, run);
        return;
    }
    for (size_t i = 0; i < columns.size(); ++i) {
        mark_packed(samples.column(columns[i]), medoid.values(columns[i], 0),
                    model.widths[columns[i]], masks_[i]);
        if (const double period = model.period(columns[i])) {
            const Buffer<std::uint64_t> more(words_);
            mark_packed(samples.column(columns[i]), image_of(medoid.values(columns[i], 0), period),
                        model.widths[columns[i]], more.data());
            unite(more.data(), words_, masks_[i]);
        }
    }
}

PairMasks::PairMasks(const PairMasks& all, const std::vector<std::uint32_t>& kept,
                     const Extensions& extensions)
    : kernels_(all.kernels_),
      objects_(kept),
      one_(all.one_),
      shape_(all.shape_),
      masks_(all.masks_.size(), nullptr),
      weights_(all.weights_),
      medoid_weights_(all.medoid_weights_) {
    for (auto& object : objects_) object = all.objects_[object];
    allocate(extensions.size());
    for (size_t i = 0; i < extensions.size(); ++i) {
        const size_t column = extensions[i].column;
        masks_[column] = storage(i);
        all.select(all.mask(column), kept, masks_[column]);
    }
    if (all.object_weights_.empty()) return;
    const size_t depth = weights_.scales ? 1 : shape_.samples;
    object_weights_.resize(shape_.groups * mask_group * depth);
    select_items(all.object_weights_.data(), depth, kept, object_weights_.data());
    (weights_.scales ? weights_.scales : weights_.sample_weights) = object_weights_.data();
    weights_.medoid_weights = medoid_weights_.data();
}

void PairMasks::allocate(size_t columns) {
    shape_.groups = divide_up(size(), mask_group * (packed() ? 64 : 1));
    words_ = shape_.groups * shape_.planes * mask_group;
    memory_ = Buffer<std::uint64_t>(columns * (words_ + mask_group));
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
        kernels_.mark_near(shape_, {ranges.data(), ranges.data() + lanes},
                           samples.column(columns[i]), medoid.values.row(columns[i]),
                           model.widths[columns[i]], masks_[i]);
        if (const double period = model.period(columns[i])) {
            std::vector<double> images(medoid.weights.size());
            for (size_t a = 0; a < images.size(); ++a)
                images[a] = image_of(medoid.values(columns[i], a), period);
            const Buffer<std::uint64_t> more(words_ + mask_group);
            kernels_.mark_near(shape_, {ranges.data(), ranges.data() + lanes},
                               samples.column(columns[i]), images.data(), model.widths[columns[i]],
                               more.data());
            unite(more.data(), words_, masks_[i]);
        }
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

Buffer<Ticks> PairMasks::degrees(const std::uint64_t* row) const {
    Buffer<Ticks> ticks(round_up(size(), mask_group));
    if (packed()) {
        for (size_t i = 0; i < size(); ++i) ticks[i] = row[i / 64] >> (i % 64) & 1;
    } else {
        kernels_.support(shape_, weights_, row, row, ticks.data());
    }
    return ticks;
}

std::vector<std::uint32_t> PairMasks::places_in(const std::uint64_t* row) const {
    const Buffer<Ticks> ticks = degrees(row);
    std::vector<std::uint32_t> places(size());
    size_t count = 0;
    for (std::uint32_t i = 0; i < places.size(); ++i) {
        places[count] = i;
        count += ticks[i] > 0;
    }
    places.resize(count);
    return places;
}

void PairMasks::select(const std::uint64_t* row, const std::vector<std::uint32_t>& kept,
                       std::uint64_t* out) const {
    select_items(row, shape_.planes, kept, out);
}

Members PairMasks::members(const Columns& subspace) const {
    const Buffer<std::uint64_t> row(words_);
    std::copy_n(mask(subspace[0]), words_, row.data());
    for (size_t i = 1; i < subspace.size(); ++i)
        kernels_.intersect(row.data(), mask(subspace[i]), words_, row.data());
    const Buffer<Ticks> ticks = degrees(row.data());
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
