#include "usc/subspace/hypercube/neighbourhood.hpp"

#include <numeric>

#include "usc/support/parallel.hpp"

namespace usc::hypercube {
namespace {

// Reading this many words takes a few microseconds, which is worth waking another thread for.
constexpr size_t words_per_task = 1 << 15;

std::vector<std::uint32_t> near_objects(const BinIndex& index, size_t medoid,
                                        const Columns& columns,
                                        const std::vector<NearTable>& tables, size_t least_size,
                                        size_t begin, size_t end) {
    const size_t size = end - begin;
    const Buffer<std::uint8_t> buffer(size);
    std::uint8_t* profile = buffer.data();
    std::vector<std::uint32_t> objects(size, 0);
    std::uint32_t* counts = objects.data();
    for (size_t c = 0; c < columns.size(); ++c) {
        index.profile(tables[c], medoid, columns[c], begin, end, profile);
        for (size_t i = 0; i < size; ++i) counts[i] += profile[i] > 0;
    }
    // The list overwrites counts that have been read.
    size_t kept = 0;
    for (size_t i = 0; i < size; ++i) {
        const bool near = counts[i] >= least_size;
        objects[kept] = static_cast<std::uint32_t>(begin + i);
        kept += near;
    }
    objects.resize(kept);
    return objects;
}

}  // namespace

Neighbourhood::Neighbourhood(const Problem& problem, size_t medoid, const Columns& columns,
                             size_t least_size)
    : problem_(problem), medoid_(medoid) {
    const Medoid center = problem.samples.medoid(medoid);
    std::vector<NearTable> tables;
    for (const auto column : columns) tables.push_back(problem.index.table(center, column));
    const size_t size = problem.index.padded_size(), chunk = chunk_size(problem.samples.depth());
    chunks_.resize(divide_up(size, chunk));
    for (std::uint32_t i = 0; i < columns.size(); ++i) singles_.push_back({i, 0});
    partial_supports_.resize(chunks_.size() * columns.size());
    parallel_blocks(problem.run, size, chunk, [&](size_t begin, size_t end, size_t) {
        chunks_[begin / chunk] = MaskPath(std::make_shared<const PairMasks>(
            problem.samples, problem.model, center, problem.samples.weighting(),
            near_objects(problem.index, medoid, columns, tables, least_size, begin, end), columns,
            problem.run));
        // Many searches need no more than this, and the masks are still in this thread's cache.
        chunks_[begin / chunk].measure(singles_, &partial_supports_[begin / chunk * columns.size()],
                                       problem.run);
    });
    add_up(singles_);
}

template <class Body>
void Neighbourhood::visit_chunks(const Columns& path, size_t passes, Body body) {
    const size_t unchanged = shared_prefix(path, path_);
    path_ = path;
    const auto visit = [&](size_t begin, size_t end, size_t) {
        for (size_t i = begin; i < end; ++i) {
            chunks_[i].follow(path, unchanged);
            body(i);
        }
    };
    size_t words = 64;
    for (const MaskPath& chunk : chunks_) words += chunk.words();
    const size_t work = words * (passes + path.size() - unchanged);
    if (work >= 2 * words_per_task) {
        return parallel_blocks(problem_.run, chunks_.size(),
                               divide_up(chunks_.size(), work / words_per_task), visit);
    }
    visit(0, chunks_.size(), 0);
    work_since_checkpoint_ += work;
    if (work_since_checkpoint_ < 8 * words_per_task) return;
    work_since_checkpoint_ = 0;
    problem_.run.checkpoint();
}

void Neighbourhood::measure(const Columns& path, Extensions& extensions, size_t needed) {
    if (path.empty() && needed == 1) {
        for (Extension& extension : extensions) extension = singles_[extension.column];
        return;
    }
    const size_t count = extensions.size();
    partial_supports_.resize(chunks_.size() * count);
    visit_chunks(path, count, [&](size_t chunk) {
        if (needed > 1) chunks_[chunk].drop_rare(extensions, needed);
        chunks_[chunk].measure(extensions, &partial_supports_[chunk * count], problem_.run);
    });
    add_up(extensions);
}

Ticks Neighbourhood::support(const Columns& path) {
    partial_supports_.resize(chunks_.size());
    visit_chunks(path, 1, [&](size_t i) { partial_supports_[i] = chunks_[i].support(); });
    return std::accumulate(partial_supports_.begin(), partial_supports_.end(),
                           problem_.scoring.one());
}

void Neighbourhood::add_up(Extensions& extensions) const {
    const size_t count = extensions.size();
    for (size_t e = 0; e < count; ++e) {
        // The masks leave the medoid out: it counts as 1, though its own samples may be far apart.
        Ticks support = problem_.scoring.one();
        for (size_t chunk = 0; chunk < chunks_.size(); ++chunk)
            support += partial_supports_[chunk * count + e];
        extensions[e].support = support;
    }
}

void Neighbourhood::focus(const Columns& path, const Extensions& extensions) {
    visit_chunks(path, extensions.size(), [&](size_t chunk) { chunks_[chunk].shrink(extensions); });
}

Members Neighbourhood::members(const Columns& subspace) {
    std::vector<Members> parts(chunks_.size());
    visit_chunks({}, 4,
                 [&](size_t chunk) { parts[chunk] = chunks_[chunk].all().members(subspace); });
    parts[medoid_ / chunk_size(problem_.samples.depth())].insert(medoid_, 1.0);
    size_t count = 0;
    for (const Members& part : parts) count += part.objects.size();
    Members all;
    all.objects.reserve(count);
    all.degrees.reserve(count);
    for (const Members& part : parts) {
        all.objects.insert(all.objects.end(), part.objects.begin(), part.objects.end());
        all.degrees.insert(all.degrees.end(), part.degrees.begin(), part.degrees.end());
    }

    return all;
}

}  // namespace usc::hypercube
