#include "usc/subspace/hypercube/lattice.hpp"

#include <algorithm>

namespace usc::hypercube {
namespace {

/// The fewest of the sorted extensions with which `path` may reach the floor, or 0 if it cannot.
/// Taking j of them leaves at most the j-th largest support.
size_t fewest_needed(const Explorer& explorer, const Columns& path, const Extensions& extensions) {
    for (size_t count = 1; count <= extensions.size(); ++count) {
        if (explorer.promising(extensions[count - 1].support, path.size() + count)) return count;
    }
    return 0;
}

void sort_by_support(Extensions& extensions) {
    std::sort(extensions.begin(), extensions.end(), [](auto a, auto b) { return stronger(a, b); });
}

/// `extensions` are sorted by upper bounds on their supports. It may leave `path` longer.
void branch(Explorer& explorer, Columns& path, Extensions& extensions) {
    // With fewer extensions left, fewer pairs are near in enough of them, and supports fall again.
    for (size_t before = 0, dropped = 0;;) {
        const size_t needed = fewest_needed(explorer, path, extensions);
        if (needed == 0) return;
        if (before > 0 && (needed == 1 || dropped == 0)) break;
        before = extensions.size();
        if (!explorer.afford(before)) return;
        explorer.extend(path, extensions, path.size() + before, needed);
        sort_by_support(extensions);
        dropped = before - extensions.size();
        explorer.close(path, extensions);
    }
    const size_t depth = path.size();
    if (extensions.size() > 4) explorer.focus(path, extensions);
    // An extension's branch may add only stronger ones, so the weakest has the most to choose from.
    for (Extensions next; extensions.size() > 1; extensions.pop_back()) {
        const Extension last = extensions.back();
        if (!explorer.promising(last.support, path.size() + extensions.size())) continue;
        next.assign(extensions.begin(), extensions.end() - 1);
        for (Extension& extension : next) extension.support = last.support;
        path.push_back(last.column);
        branch(explorer, path, next);
        path.resize(depth);
    }
}

/// The retained subspaces of one size that differ only in their last column.
struct Family {
    Columns prefix;
    Extensions extensions;  ///< In rising order of column.
};
using Level = std::vector<Family>;  ///< In rising order of prefix.

/// Keeps the extensions of `path` whose other subsets were all retained.
void require_subsets(const Level& level, const Columns& path, Extensions& extensions) {
    Columns prefix;
    for (size_t omitted = 0; omitted + 1 < path.size() && !extensions.empty(); ++omitted) {
        prefix = path;
        prefix.erase(prefix.begin() + static_cast<std::ptrdiff_t>(omitted));
        const auto family = std::partition_point(
            level.begin(), level.end(), [&](const Family& f) { return f.prefix < prefix; });
        if (family == level.end() || family->prefix != prefix) return extensions.clear();
        const auto absent = [&](const Extension& extension) {
            return !std::binary_search(
                family->extensions.begin(), family->extensions.end(), extension,
                [](const auto& a, const auto& b) { return a.column < b.column; });
        };
        extensions.erase(std::remove_if(extensions.begin(), extensions.end(), absent),
                         extensions.end());
    }
}

size_t columns_in(const Level& level, size_t column_count) {
    std::vector<bool> used(column_count, false);
    for (const Family& family : level) {
        for (const auto column : family.prefix) used[column] = true;
        for (const Extension& extension : family.extensions) used[extension.column] = true;
    }
    return static_cast<size_t>(std::count(used.begin(), used.end(), true));
}

}  // namespace

void Explorer::extend(const Columns& path, Extensions& extensions, size_t largest, size_t needed) {
    if (extensions.empty()) return;
    measure(path, extensions, needed);
    size_t kept = 0;
    for (const Extension extension : extensions) {
        if (!promising(extension.support, largest)) continue;
        if (promising(extension.support, path.size() + 1)) record(path, extension);
        extensions[kept++] = extension;
    }
    extensions.resize(kept);
}

void Explorer::close(Columns& path, Extensions& extensions) {
    // Asking costs a measurement, which only a tie makes likely to pay.
    if (extensions.size() < 3 || extensions[0].support != extensions[1].support) return;
    const Ticks support = extensions[0].support;
    if (!lossless(path, support)) return;
    auto rest = extensions.begin();
    for (; rest != extensions.end() && rest->support == support; ++rest) {
        if (promising(support, path.size() + 1)) record(path, *rest);
        path.push_back(rest->column);
    }
    extensions.erase(extensions.begin(), rest);
    for (const Extension extension : extensions) {
        if (promising(extension.support, path.size() + 1)) record(path, extension);
    }
}

Extensions Explorer::singles(size_t count) {
    Extensions extensions;
    for (std::uint32_t i = 0; i < count; ++i) extensions.push_back({i, 0});
    extend({}, extensions, count);
    return extensions;
}

bool Explorer::afford(size_t subspaces) {
    exhaustive_ = exhaustive_ && subspaces <= budget_ - spent_;
    if (exhaustive_) spent_ += subspaces;
    return exhaustive_;
}

void dive(Explorer& explorer, Extensions singles) {
    for (Columns path; singles.size() > 1;) {
        const auto best = std::min_element(singles.begin(), singles.end(), stronger);
        path.push_back(best->column);
        singles.erase(best);
        explorer.extend(path, singles, path.size() + singles.size());
    }
}

void depth_first(Explorer& explorer, Extensions singles) {
    Columns path;
    sort_by_support(singles);
    if (singles.size() > 1) branch(explorer, path, singles);
}

void apriori(Explorer& explorer, Extensions singles, Run& run) {
    const size_t column_count = singles.empty() ? 0 : singles.back().column + 1;
    for (Level level{{{}, std::move(singles)}}; !level.empty();) {
        const size_t largest = columns_in(level, column_count);
        Level next;
        for (const Family& family : level) {
            run.checkpoint();
            for (auto last = family.extensions.begin(); last != family.extensions.end(); ++last) {
                if (!explorer.promising(last->support, largest)) continue;
                Family child{family.prefix, {last + 1, family.extensions.end()}};
                child.prefix.push_back(last->column);
                require_subsets(level, child.prefix, child.extensions);
                if (child.extensions.empty()) continue;
                if (!explorer.afford(child.extensions.size())) return;
                explorer.extend(child.prefix, child.extensions, largest);
                if (!child.extensions.empty()) next.push_back(std::move(child));
            }
        }
        level = std::move(next);
    }
}

}  // namespace usc::hypercube
