#include "usc/subspace/hypercube/mask_path.hpp"

#include "usc/simd/dispatch.hpp"

namespace usc::hypercube {

MaskPath::MaskPath(std::shared_ptr<const PairMasks> masks)
    : kernels_(&simd::kernels<simd::HypercubeKernels>()) {
    const size_t words = masks->words();
    steps_.push_back({std::move(masks), Buffer<std::uint64_t>(words)});
    std::fill_n(steps_[0].row.data(), words, ~std::uint64_t{0});
}

void MaskPath::follow(const Columns& path, size_t unchanged) {
    while (steps_.size() <= path.size())
        steps_.push_back({nullptr, Buffer<std::uint64_t>(all().words())});
    for (depth_ = unchanged; depth_ < path.size(); ++depth_) {
        const Step& step = steps_[depth_];
        Step& next = steps_[depth_ + 1];
        next.masks = step.masks;
        kernels_->intersect(step.row.data(), step.masks->mask(path[depth_]), words(),
                            next.row.data());
    }
}

void MaskPath::measure(const Extensions& extensions, Ticks* supports, Run& run) const {
    const Step& step = steps_[depth_];
    for (const Extension& extension : extensions) {
        if (words() > 16384) run.checkpoint();
        *supports++ = step.masks->support(step.row.data(), extension.column);
    }
}

void MaskPath::drop_rare(const Extensions& extensions, size_t needed) {
    const size_t misses = extensions.size() - needed;
    if (misses > simd::max_misses) return;
    const Step& step = steps_[depth_];
    listed_.clear();
    for (const Extension& extension : extensions)
        listed_.push_back(step.masks->mask(extension.column));
    kernels_->drop_rare(listed_.data(), listed_.size(), misses, words(), step.row.data());
}

void MaskPath::shrink(const Extensions& extensions) {
    Step& step = steps_[depth_];
    // The first step keeps all columns, for `all()`.
    if (depth_ == 0 || step.masks->packed() || words() <= 128) return;
    const std::vector<std::uint32_t> kept = step.masks->places_in(step.row.data());
    if (2 * kept.size() > step.masks->size()) return;
    step.masks->select(step.row.data(), kept, step.row.data());
    step.masks = std::make_shared<const PairMasks>(*step.masks, kept, extensions);
}

}  // namespace usc::hypercube
