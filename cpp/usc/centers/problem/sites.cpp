#include "usc/centers/problem/sites.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "usc/support/parallel.hpp"

namespace usc::centers {
namespace {

// A place without holes, from the first atom that has each column.
Matrix some_place(const Cloud& cloud) {
    Matrix place(1, cloud.dimensions());
    if (cloud.metric() != Metric::haversine) {
        for (size_t j = 0; j < place.columns; ++j) {
            size_t atom = 0;
            while (atom + 1 < cloud.atoms() && std::isnan(cloud.at(atom, j))) ++atom;
            place(0, j) = zero_if_nan(cloud.at(atom, j));
        }
    }
    project(cloud.metric(), place.row(0));
    return place;
}

}  // namespace

Sites Sites::anywhere(Matrix places) {
    const size_t count = places.rows;
    return {std::move(places), std::vector<size_t>(count, unlisted)};
}

Sites Sites::listed(Matrix places) {
    const size_t count = places.rows;
    return {std::move(places), numbers_below(count)};
}

Sites Sites::pick(const std::vector<size_t>& rows) const {
    Sites picked = anywhere(Matrix(rows.size(), places.columns));
    for (size_t i = 0; i < rows.size(); ++i) picked.replace(i, *this, rows[i]);
    return picked;
}

Sites Sites::starting_with(const Sites& others) const {
    Sites mixed = *this;
    for (size_t row = 0; row < others.size(); ++row) mixed.replace(row, others, row);
    return mixed;
}

void Sites::append(const Sites& more) {
    places.values.insert(places.values.end(), more.places.values.begin(), more.places.values.end());
    places.rows += more.places.rows;
    places.columns = std::max(places.columns, more.places.columns);
    numbers.insert(numbers.end(), more.numbers.begin(), more.numbers.end());
}

void Sites::replace(size_t row, const Sites& from, size_t from_row) {
    std::copy_n(from.places.row(from_row), places.columns, places.row(row));
    numbers[row] = from.numbers[from_row];
}

bool Choice::improve(Choice other) {
    if (!(other.cost < cost) && centers.size() > 0) return false;
    *this = std::move(other);
    return true;
}

Sites atom_sites(const Cloud& cloud, const std::vector<size_t>& atoms, const Matrix& centers) {
    if (cloud.holes() && centers.rows == 0) return atom_sites(cloud, atoms, some_place(cloud));
    Matrix places(atoms.size(), cloud.dimensions());
    for (size_t i = 0; i < atoms.size(); ++i) {
        cloud.get(atoms[i], places.row(i));
        if (!cloud.holes()) continue;
        size_t nearest = 0;
        double least = HUGE_VAL;
        for (size_t c = 0; c < centers.rows; ++c) {
            const double distance = cloud.distance(atoms[i], centers.row(c));
            if (distance < least) least = distance, nearest = c;
        }
        fill_holes(cloud.metric(), places.columns, centers.row(nearest), places.row(i));
    }
    return Sites::anywhere(std::move(places));
}

Sites without_repeats(const Sites& sites) {
    std::vector<size_t> rows;
    std::set<size_t> seen;
    for (size_t row = 0; row < sites.size(); ++row) {
        if (seen.insert(sites.numbers[row]).second) rows.push_back(row);
    }
    return sites.pick(rows);
}

Sites with_fixed(Geometry geometry, const Sites& centers, const Sites& fixed) {
    if (fixed.size() == 0) return centers;
    const Cloud places(geometry.without_holes(), centers.places.view(), nullptr);
    std::vector<size_t> kept = numbers_below(centers.size());
    for (size_t f = 0; f < fixed.size(); ++f) {
        const auto gap = [&](size_t c) {
            if (geometry.metric == Metric::given)
                return centers.numbers[c] == fixed.numbers[f] ? 0.0 : 1.0;
            return places.distance(c, fixed.places.row(f));
        };
        kept.erase(std::min_element(kept.begin(), kept.end(),
                                    [&](size_t a, size_t b) { return gap(a) < gap(b); }));
    }
    Sites all = fixed;
    all.append(centers.pick(kept));
    return all;
}

Sites spread_seeds(const Cloud& cloud, size_t k, Shape shape, Random& random, Run& run) {
    Sites seeds;
    const Buffer<double> costs(padded(cloud.atoms()));
    seed_by_cost(
        cloud.weights().data(), cloud.atoms(), k, simd::site_tile, cloud.dimensions() + 2, random,
        run,
        [&](size_t c, size_t begin, size_t end) {
            cloud.distances(seeds.places.row(c), begin, end - begin, &costs[begin]);
            for (size_t i = begin; shape.squarings && i < end; ++i) costs[i] *= costs[i];
            return &costs[0];
        },
        [&](size_t, std::optional<size_t> atom) {
            seeds.append(atom ? atom_sites(cloud, {*atom}, seeds.places) : seeds.pick({0}));
        });
    return seeds;
}

Sites farthest_first(const Cloud& cloud, size_t k, Random& random, Run& run) {
    Sites sites = atom_sites(cloud, {draw_index(cloud.weights().data(), cloud.atoms(), random)});
    auto nearest = large_vector<Column>(padded(cloud.atoms()), HUGE_VAL);
    const Buffer<double> distances(nearest.size());
    const size_t block = padded(4 * block_size(cloud.dimensions()));
    while (sites.size() < k) {
        const double* place = sites.places.row(sites.size() - 1);
        parallel_blocks(run, nearest.size(), block, [&](size_t begin, size_t end, size_t) {
            cloud.distances(place, begin, end - begin, &distances[begin]);
            for (size_t i = begin; i < end; ++i)
                nearest[i] = cloud.weights()[i] > 0 ? std::min(nearest[i], distances[i]) : -1.0;
        });
        const auto farthest = std::max_element(nearest.begin(), nearest.end()) - nearest.begin();
        sites.append(atom_sites(cloud, {static_cast<size_t>(farthest)}, sites.places));
    }
    return sites;
}

std::vector<size_t> distinct(std::vector<size_t> numbers) {
    std::sort(numbers.begin(), numbers.end());
    numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
    return numbers;
}

bool next_subset(std::vector<size_t>& chosen, size_t bound) {
    size_t slot = chosen.size();
    while (slot > 0 && chosen[slot - 1] == bound - chosen.size() + slot - 1) --slot;
    if (slot == 0) return false;
    std::iota(&chosen[slot - 1], chosen.data() + chosen.size(), chosen[slot - 1] + 1);
    return true;
}

double count_subsets(size_t bound, size_t size) {
    double count = 1;
    for (size_t c = 0; c < std::min(size, bound - size); ++c)
        count *= static_cast<double>(bound - c) / static_cast<double>(c + 1);
    return count;
}

ClusterWeights cluster_weights(const Cloud& cloud, const Labels& labels, size_t k) {
    std::vector<double> totals(k);
    Matrix by_column(k, cloud.holes() ? cloud.dimensions() : 0);
    for (size_t i = 0; i < cloud.objects(); ++i) {
        const auto c = static_cast<size_t>(labels[i]);
        totals[c] += cloud.mass(i);
        for (size_t atom = cloud.begin(i); cloud.holes() && atom < cloud.end(i); ++atom) {
            for (size_t j = 0; j < by_column.columns; ++j)
                by_column(c, j) += where_measured(cloud.at(atom, j), cloud.weights()[atom]);
        }
    }
    return {std::move(totals), std::move(by_column)};
}

std::vector<std::vector<size_t>> SiteFinder::nearest(const Matrix& targets, size_t count,
                                                     Run& run) const {
    std::vector<std::vector<size_t>> found(targets.rows);
    parallel_blocks(run, targets.rows, block_size(cloud_.site_work() / 16),
                    [&](size_t begin, size_t end, size_t) {
                        constexpr size_t chunk = 512;
                        double distances[chunk];
                        for (size_t t = begin; t < end; ++t) {
                            std::vector<std::pair<double, size_t>> heap(
                                std::min(count, sites_.size()), {HUGE_VAL, 0});
                            for (size_t first = 0; first < sites_.size(); first += chunk) {
                                const size_t size = std::min(chunk, sites_.size() - first);
                                cloud_.distances(targets.row(t), first, padded(size), distances);
                                for (size_t i = 0; i < size; ++i) {
                                    if (!(distances[i] < heap.front().first)) continue;
                                    std::pop_heap(heap.begin(), heap.end());
                                    heap.back() = {distances[i], first + i};
                                    std::push_heap(heap.begin(), heap.end());
                                }
                            }
                            std::sort_heap(heap.begin(), heap.end());
                            for (const auto& entry : heap) found[t].push_back(entry.second);
                        }
                    });
    return found;
}

Sites SiteFinder::snap(const Matrix& targets, Run& run) const {
    std::vector<size_t> rows;
    for (const auto& list : nearest(targets, 1, run)) rows.push_back(list[0]);
    return sites_.pick(rows);
}

Sites SiteFinder::around(const Matrix& targets, size_t count, Run& run) const {
    std::vector<size_t> rows;
    for (const auto& list : nearest(targets, count, run))
        rows.insert(rows.end(), list.begin(), list.end());
    return sites_.pick(distinct(std::move(rows)));
}

Sites SiteFinder::sample(const Matrix& centers, size_t count, Random& random, Run& run) const {
    std::vector<size_t> rows =
        random.subset(sites_.size(), count < sites_.size() ? count / 2 : count);
    if (count < sites_.size()) {
        const Column distances = reach(cloud_, centers, nullptr, run).distances;
        const auto far = draw_weighted(distances.data(), sites_.size(), count / 2, random);
        rows.insert(rows.end(), far.begin(), far.end());
    }
    rows = distinct(std::move(rows));
    random.shuffle(rows);
    return sites_.pick(rows);
}

}  // namespace usc::centers
