#include "usc/subspace/hypercube/profiles.hpp"

#include "usc/simd/dispatch.hpp"
#include "usc/support/parallel.hpp"

namespace usc::hypercube {

Profiles::Profiles(const Problem& problem, size_t medoid, const Columns& columns)
    : kernels_(simd::kernels<simd::HypercubeKernels>()),
      run_(problem.run),
      one_(problem.scoring.one()),
      // The excess covers degrees that were rounded up to whole ticks.
      ticks_per_unit_(static_cast<double>(one_) / simd::profile_one * (1 + 1e-6)),
      size_(problem.index.padded_size()),
      profiles_(size_ * columns.size()) {
    const Medoid center = problem.samples.medoid(medoid);
    const size_t block = block_size(size_ * problem.samples.depth() / 2);
    parallel_blocks(run_, columns.size(), block, [&](size_t begin, size_t end, size_t) {
        for (size_t i = begin; i < end; ++i) {
            problem.index.profile(problem.index.table(center, columns[i]), medoid, columns[i], 0,
                                  size_, profile(i));
        }
    });
}

void Profiles::measure(const Columns& path, Extensions& extensions) {
    run_.checkpoint();
    const auto prefix = [&](size_t last) {
        return last == 0 ? profile(path[0]) : prefixes_[last - 1].data();
    };
    while (prefixes_.size() + 1 < path.size()) prefixes_.emplace_back(size_);
    for (size_t i = std::max<size_t>(shared_prefix(path, path_), 1); i < path.size(); ++i) {
        kernels_.minimum(prefix(i - 1), profile(path[i]), size_, prefix(i));
    }
    path_ = path;
    for (Extension& extension : extensions) {
        const std::uint8_t* added = profile(extension.column);
        extension.support = bound(path.empty() ? added : prefix(path.size() - 1), added);
    }
}

}  // namespace usc::hypercube
