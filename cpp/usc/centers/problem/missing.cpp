#include "usc/centers/problem/missing.hpp"

#include <algorithm>
#include <atomic>
#include <stdexcept>
#include <string>

#include "usc/support/parallel.hpp"

namespace usc::centers {
namespace {

void require_every_column(MatrixView means) {
    for (size_t j = 0; j < means.columns; ++j) {
        size_t i = 0;
        while (i < means.rows && std::isnan(means(i, j))) ++i;
        if (i < means.rows) continue;
        throw std::invalid_argument("data has no value in column " + std::to_string(j) +
                                    ", so a center has none either; drop that column");
    }
}

// Whether `test(i)` holds for some i below `count`.
template <class Test>
bool any_row(size_t count, size_t work, Run& run, Test test) {
    std::atomic<bool> found{false};
    parallel_blocks(run, count, block_size(work), [&](size_t begin, size_t end, size_t) {
        if (found) return;
        bool here = false;
        for (size_t i = begin; i < end; ++i) here |= test(i);
        if (here) found = true;
    });
    return found;
}

}  // namespace

bool has_uneven_holes(const Objects& objects, Run& run) {
    if (!objects.discrete() || objects.precise() || objects.atoms.complete) return false;
    const Atoms& atoms = objects.atoms;
    const size_t d = objects.dimensions();
    return any_row(objects.size(), d * atoms.values.rows / objects.size(), run, [&](size_t i) {
        // Written so that the compiler vectorises the usual case, where nothing is missing.
        double found = 0;
        for (const double* x = atoms.values.row(atoms.begin(i)); x < atoms.values.row(atoms.end(i));
             ++x)
            found = *x != *x ? 1.0 : found;
        for (size_t atom = atoms.begin(i); found != 0 && atom < atoms.end(i); ++atom) {
            for (size_t j = 0; j < d; ++j) {
                if (std::isnan(atoms.values(atom, j)) && !std::isnan(objects.mean(i, j)))
                    return true;
            }
        }
        return false;
    });
}

MeasuredObjects::MeasuredObjects(const Objects& all, Run& run) : all_(all), objects_(all) {
    require_every_column(all.mean);
    const size_t d = all.dimensions();
    const auto empty = [&](size_t i) { return nothing_measured(all.mean.row(i), d); };
    // Complete data needs only a look at one column.
    const auto lacks_first = [&](size_t i) { return std::isnan(all.mean(i, 0)); };
    if (!any_row(all.size(), 4, run, lacks_first) || !any_row(all.size(), 4, run, empty)) return;
    kept_ = large_vector<std::vector<size_t>>(all.size());
    size_t n = 0;
    for (size_t i = 0; i < all.size(); ++i) kept_[n] = i, n += !empty(i);
    kept_.resize(n);

    // Arrays often share their memory, and their copies then do too.
    const auto rows = [&](MatrixView view) {
        return view.values == all.mean.values
                   ? objects_.mean
                   : MatrixView{keep(view.values, d, nullptr, run), n, d};
    };
    objects_.mean = {keep(all.mean.values, d, nullptr, run), n, d};
    objects_.presence = keep(all.presence, 1, nullptr, run);
    // Nothing here reads the deviations of precise points.
    objects_.std = all.precise() ? MatrixView{} : rows(all.std);
    if (!all.discrete()) {
        Densities& pdfs = objects_.densities;
        pdfs.location = rows(pdfs.location);
        pdfs.below = pdfs.below.values == all.std.values ? objects_.std : rows(pdfs.below);
        pdfs.above = all.densities.symmetric() ? pdfs.below : rows(pdfs.above);
        if (pdfs.factor_stride) pdfs.factors = keep(pdfs.factors, pdfs.factor_stride, nullptr, run);
        if (pdfs.limits) {
            for (const size_t i : kept_)
                limits_.insert(limits_.end(), pdfs.limits + i * d, pdfs.limits + (i + 1) * d);
            pdfs.limits = limits_.data();
        }
        if (all.counted()) {
            pdfs.counted.counts = rows(pdfs.counted.counts);
            pdfs.counted.exposure = rows(pdfs.counted.exposure);
        }
        return;
    }
    Atoms& atoms = objects_.atoms;
    if (all.precise()) {
        // The offsets count from 0 up, whichever objects are kept.
        atoms.values = objects_.mean;
        atoms.weights = atoms.weights == all.presence ? objects_.presence
                                                      : keep(atoms.weights, 1, nullptr, run);
        return;
    }
    offsets_.resize(n + 1);
    for (size_t s = 0; s < n; ++s)
        offsets_[s + 1] = offsets_[s] + static_cast<std::int64_t>(all.atoms.count(kept_[s]));
    atoms.values = {keep(atoms.values.values, d, atoms.offsets, run),
                    static_cast<size_t>(offsets_[n]), d};
    atoms.weights = keep(atoms.weights, 1, atoms.offsets, run);
    atoms.offsets = offsets_.data();
}

const double* MeasuredObjects::keep(const double* values, size_t width, const std::int64_t* offsets,
                                    Run& run) {
    if (!values) return nullptr;
    const auto from = [&](size_t i) {
        return width * (offsets ? static_cast<size_t>(offsets[i]) : i);
    };
    const auto to = [&](size_t s) {
        return width * (offsets ? static_cast<size_t>(offsets_[s]) : s);
    };
    double* copy = copies_.emplace_back(to(kept_.size())).data();
    parallel_blocks(run, kept_.size(), block_size(width), [&](size_t begin, size_t end, size_t) {
        double* out = copy + to(begin);
        for (size_t s = begin; s < end; ++s) {
            for (size_t at = from(kept_[s]), stop = from(kept_[s] + 1); at < stop; ++at)
                *out++ = values[at];
        }
    });
    return copy;
}

std::vector<std::int64_t> MeasuredObjects::restore_labels(std::vector<std::int64_t> labels) const {
    if (kept_.empty()) return labels;
    auto all = large_vector<std::vector<std::int64_t>>(all_.size(), -1);
    for (size_t s = 0; s < kept_.size(); ++s) all[kept_[s]] = labels[s];
    return all;
}

std::int64_t MeasuredObjects::restore_location(std::int64_t location) const {
    if (kept_.empty()) return location;
    if (offsets_.empty()) return static_cast<std::int64_t>(kept_[static_cast<size_t>(location)]);
    const auto s = static_cast<size_t>(
        std::upper_bound(offsets_.begin(), offsets_.end(), location) - offsets_.begin() - 1);
    return all_.atoms.offsets[kept_[s]] + location - offsets_[s];
}

}  // namespace usc::centers
