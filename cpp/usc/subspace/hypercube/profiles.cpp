#include "usc/subspace/hypercube/profiles.hpp"

#include "usc/simd/dispatch.hpp"
#include "usc/support/parallel.hpp"

namespace usc::hypercube {

Profiles::Profiles(const Problem& problem, size_t medoid, const Columns& columns)
    : kernels_(simd::kernels<simd::HypercubeKernels>()),
      run_(problem.run),
      scoring_(problem.scoring),
      // The excess covers degrees that were rounded up to whole ticks.
      ticks_per_unit_(static_cast<double>(scoring_.one()) / simd::profile_one * (1 + 1e-6)),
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

template <class ColumnOf, class Use>
void Profiles::bound_each(const std::uint8_t* row, size_t count, ColumnOf column_of,
                          Use use) const {
    constexpr size_t batch = 32;
    const std::uint8_t* others[batch];
    std::uint64_t sums[batch];
    for (size_t first = 0; first < count; first += batch) {
        const size_t taken = std::min(batch, count - first);
        for (size_t i = 0; i < taken; ++i) others[i] = profile(column_of(first + i));
        kernels_.overlaps(row, others, taken, size_, sums);
        for (size_t i = 0; i < taken; ++i) {
            // Signed conversions take one instruction each.
            const double ticks =
                static_cast<double>(static_cast<std::int64_t>(sums[i])) * ticks_per_unit_;
            use(first + i, scoring_.one() + static_cast<Ticks>(static_cast<std::int64_t>(ticks)));
        }
    }
}

Ticks Profiles::bound(size_t column) const {
    Ticks result = 0;
    bound_each(
        profile(column), 1, [&](size_t) { return column; },
        [&](size_t, Ticks own) { result = own; });
    return result;
}

Extensions Profiles::partners(size_t column, const std::uint32_t* others, size_t count) const {
    Extensions found;
    bound_each(
        profile(column), count, [&](size_t i) { return others[i]; },
        [&](size_t i, Ticks both) {
            if (scoring_.frequent(both)) found.push_back({others[i], both});
        });
    return found;
}

void Profiles::measure(const Columns& path, Extensions& extensions) {
    if (path.empty()) {
        for (Extension& extension : extensions) extension.support = bound(extension.column);
        return;
    }
    run_.checkpoint();
    const auto prefix = [&](size_t last) {
        return last == 0 ? profile(path[0]) : prefixes_[last - 1].data();
    };
    while (prefixes_.size() + 1 < path.size()) prefixes_.emplace_back(size_);
    for (size_t i = std::max<size_t>(shared_prefix(path, path_), 1); i < path.size(); ++i) {
        kernels_.minimum(prefix(i - 1), profile(path[i]), size_, prefix(i));
    }
    path_ = path;
    bound_each(
        prefix(path.size() - 1), extensions.size(), [&](size_t i) { return extensions[i].column; },
        [&](size_t i, Ticks support) { extensions[i].support = support; });
}

}  // namespace usc::hypercube
