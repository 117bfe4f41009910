#include "usc/subspace/mixture/clustering.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "usc/subspace/mixture/calibration.hpp"
#include "usc/subspace/mixture/search.hpp"
#include "usc/support/parallel_items.hpp"
#include "usc/support/random.hpp"

namespace usc::subspace {
namespace {

// `min_size` in rows of the average weight.
std::optional<size_t> fewest_rows(const Objects& objects, const Options& options) {
    if (!options.min_size || !objects.copies) return options.min_size;
    const auto n = static_cast<double>(objects.size());
    const double total = std::accumulate(objects.copies, objects.copies + objects.size(), 1e-300);
    return static_cast<size_t>(
        std::clamp(static_cast<double>(*options.min_size) / total * n, 1.0, n));
}

size_t sample_size(const Objects& objects, const Options& options) {
    return search_size(objects.size(), objects.dimensions(), fewest_rows(objects, options));
}

WeightedRows search_sample(const Objects& objects, const Options& options, Run& run) {
    Rows usable;
    for (size_t i = 0; i < objects.size(); ++i) {
        if (objects.mass(i) * objects.copies_of(i) > 0 &&
            !std::all_of(objects.mean.row(i), objects.mean.row(i + 1),
                         [](double x) { return std::isnan(x); }))
            usable.push_back(i);
    }
    Rows rows = Random(run.seed()).subset(usable.size(), sample_size(objects, options));
    for (size_t& row : rows) row = usable[row];
    return weigh(objects, std::move(rows), sample_size(objects, options));
}

Space space_for(const Objects& objects, const Rows& rows, double error_factor, Run& run) {
    const size_t d = objects.dimensions();
    Space space{measure_columns(objects, rows, run),
                {},
                d <= most_correlated_columns && (objects.densities.factors || objects.discrete())};
    if (objects.discrete())
        space.correlated &= objects.atoms.values.rows >= draws_per_column * d * objects.size();
    for (Column& column : space.columns) {
        column.error_factor = error_factor;
        // Correlated errors may be far smaller in some direction than in any column.
        if (space.correlated) column.absorbed = 0;
    }
    if (d <= most_noisy_columns) return space;
    const Sample plain(objects, space, rows, Vector(rows.size(), 1.0), run);
    if (d <= (plain.noisy_share() > 0.5 ? most_noisy_columns : most_exact_columns) &&
        2 * d < rows.size())
        return space;

    Matrix values = plain.points;
    const std::vector<std::int64_t> one_group(rows.size());
    Rows vague_counts(d);
    parallel_blocks(run, d, 8, [&](size_t first, size_t last, size_t) {
        Vector column(rows.size());
        for (size_t j = first; j < last; ++j) {
            const double vague = std::max(0.1, 9 * space.columns[j].scale.common_variance);
            for (size_t i = 0; i < rows.size(); ++i) {
                const double variance = plain.variances(i, j);
                column[i] = variance > vague ? NAN : values(i, j);
                vague_counts[j] += variance > vague && variance < simd::absent_variance;
            }
            Warp warp;
            if (!space.columns[j].keeps_warp()) {
                Vector seen = column;
                const std::vector<int> sides = put_limits(objects, rows, j, space.columns[j], seen);
                warp = space.columns[j].warp =
                    best_warp(space.columns[j], seen, sides, one_group, 1);
            }
            for (size_t i = 0; i < rows.size(); ++i) values(i, j) = warp(column[i]);
        }
    });
    space.factors = find_factors(values, most_kept_columns, run);
    // A kept column has a peak, so its warp for one population bends most at a cluster. Errors are
    // carried through a warp by its slope, which fails there for wide ones.
    for (const size_t j : space.factors.kept) {
        if (vague_counts[j] >= fewest_members && !space.columns[j].keeps_warp())
            space.columns[j].warp = {};
    }
    return space;
}

std::vector<Profile> profiles_of(const std::vector<Rows>& groups, const Objects& objects,
                                 const Search& search, const Shares& shares, Run& run) {
    std::vector<Profile> profiles;
    for (const Rows& group : groups)
        profiles.emplace_back(objects, search.space(), search.sample(), shares, group, run);
    return profiles;
}

Model model_of(const Objects& objects, const Search& search, const Groups& groups,
               double vague_odds, bool overlapping, Run& run) {
    Model model{search.space(), search.best().mixture, {}, {}, vague_odds, search.weighting().unit};
    if (groups.clusters.empty()) return model;
    const Shares shares = search.shares();
    std::vector<Profile> profiles = profiles_of(groups.clusters, objects, search, shares, run);
    double background = 0;
    for (const size_t c : groups.background) background += shares.members[c].count;
    const Rows against = groups.field && background >= 6 * fewest_members
                             ? groups.background
                             : all_rows(model.mixture.size());
    const Profile reference(objects, model.space, search.sample(), shares, against, run);
    for (Profile& profile : profiles) profile.compare_with(reference);

    Overlaps overlaps = overlapping
                            ? link_groups(groups.clusters, profiles, objects, model.space, run)
                            : Overlaps{all_rows(profiles.size()), {}};
    model.links = std::move(overlaps.links);
    const double scale = static_cast<double>(objects.size()) /
                         std::max(std::accumulate(search.sample().weights.begin(),
                                                  search.sample().weights.end(), 0.0),
                                  1e-300);
    for (const size_t g : overlaps.groups)
        model.clusters.push_back({groups.clusters[g], profiles[g].columns,
                                  (objects.presence ? 1 : scale) * profiles[g].count *
                                      profiles[g].gain_in(profiles[g].columns)});
    Rows order = all_rows(model.clusters.size());
    std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) {
        return model.clusters[a].evidence > model.clusters[b].evidence;
    });
    model.keep_clusters(order);
    return model;
}

}  // namespace

size_t search_size(size_t objects, size_t columns, std::optional<size_t> min_size) {
    const size_t usual = std::clamp<size_t>(512 * search_rows / columns, 1024, search_rows);
    return std::clamp(min_size ? 12 * objects / *min_size : 0, usual, 8 * usual);
}

Model discover(const Objects& objects, const Options& options, Run& run) {
    run.plan(3);
    const WeightedRows weighted = search_sample(objects, options, run);
    const Rows& rows = weighted.rows;
    if (rows.empty()) {
        const size_t d = objects.dimensions();
        return {{Columns(d), {}}, {{1, Vector(d), Matrix(1, d, 1.0), tail_freedom}}, {}, {}};
    }
    const std::optional<size_t> fewest = fewest_rows(objects, options);
    const size_t smallest =
        std::max<size_t>(12, fewest ? *fewest * rows.size() / objects.size() : rows.size() / 200);
    std::optional<Search> search;
    search.emplace(objects, weighted, space_for(objects, rows, 1, run), smallest, run);
    search->find();
    double vague_odds = 1;
    if (!objects.precise() && !objects.counted()) {
        const Shares shares = search->shares();
        const Rows all = all_rows(search->best().size());
        std::vector<Rows> each;
        for (const size_t c : all) each.push_back({c});
        std::vector<Profile> profiles = profiles_of(each, objects, *search, shares, run);
        const Profile whole(objects, search->space(), search->sample(), shares, all, run);
        for (Profile& profile : profiles) profile.compare_with(whole);
        if (objects.discrete() && all.size() > 1 &&
            sharp_only_where_relevant(objects, search->space(), profiles))
            vague_odds = 0.02;
        if (vague_odds < 1 || errors_exceed_scatter(objects, search->space(), profiles)) {
            search.emplace(objects, weighted,
                           space_for(objects, rows, vague_odds < 1 ? 0.01 : 0.1, run), smallest,
                           run);
            search->find();
        }
    }
    run.advance();

    Groups groups = search->groups();
    const bool sampled = objects.size() > sample_size(objects, options);
    double background = 0;
    for (const size_t c : groups.background) background += search->best().mixture[c].weight;
    // A field that holds most objects needs its own components, so there the weakest clusters are
    // left out.
    const size_t found = groups.clusters.size();
    if (options.clusters && found != *options.clusters &&
        !(found > *options.clusters && groups.field && background > 0.5)) {
        const bool field =
            groups.field && background > light_share / 2 && found + 1 != *options.clusters;
        search->find(*options.clusters + field);
        search->fit_tails();
        return model_of(objects, *search, separate_components(search->best(), field), vague_odds,
                        false, run);
    }
    if (sampled && !options.clusters) {
        search->widen();
        groups = search->groups();
    }
    run.advance();
    search->fit_tails();
    Model model = model_of(objects, *search, groups, vague_odds, true, run);
    if (options.clusters && model.clusters.size() < *options.clusters)
        model = model_of(objects, *search, groups, vague_odds, false, run);
    if (options.clusters) model.keep_clusters(all_rows(*options.clusters));
    return model;
}

Sums expectation(const Model& model, const Objects& objects, Run& run) {
    // A stretch at a time, so that no copy of all objects is made.
    constexpr size_t stretch = 16 * objects_per_reading;
    const Reader reader(objects, model.space, true);
    std::vector<Sums> parts(divide_up(objects.size(), stretch));
    parallel_blocks(run, objects.size(), stretch, [&](size_t begin, size_t end, size_t) {
        Rows rows(end - begin);
        std::iota(rows.begin(), rows.end(), begin);
        Vector weights;
        for (size_t row = begin; (objects.presence || objects.copies) && row < end; ++row)
            weights.push_back(Weighting{model.weight_unit}.of(objects, row));
        parts[begin / stretch] =
            expectation(Table(reader, rows, weights, run), model.mixture, run, 1e-4);
    });
    Sums sums;
    for (const Sums& part : parts) sums += part;
    return sums;
}

void refine(Model& model, const Sums& sums) {
    Mixture moments = moments_of(model.mixture, sums, model.space);
    double total = 0;
    for (Component& component : moments) total += component.weight += 1e-9;
    const Pool pool(moments);
    model.mixture = shrink(std::move(moments), pool, model.space, total).mixture;
}

bool drop_small_clusters(Model& model, const Vector& sizes, double min_size) {
    Rows kept;
    for (size_t g = 0; g < sizes.size(); ++g) {
        if (sizes[g] > 0 && sizes[g] >= min_size) kept.push_back(g);
    }
    model.keep_clusters(kept);
    return kept.size() < sizes.size();
}

Clustering cluster(const Objects& objects, const Options& options, Run& run) {
    Model model = discover(objects, options, run);
    for (size_t pass = 0;
         objects.size() > sample_size(objects, options) && pass < refinement_passes; ++pass)
        refine(model, expectation(model, objects, run));
    Assignment assignment = assign(model, objects, run);
    Vector sizes;
    for (const Assignment::Members& members : assignment.clusters) {
        double& size = sizes.emplace_back();
        for (size_t i = 0; i < members.objects.size(); ++i)
            size += members.degrees[i] >= member_degree ? objects.copies_of(members.objects[i]) : 0;
    }
    if (drop_small_clusters(model, sizes, static_cast<double>(options.min_size.value_or(0))))
        assignment = assign(model, objects, run);
    std::vector<Description> descriptions = describe(model, objects, assignment, run);
    run.advance();
    return {std::move(model), std::move(assignment), std::move(descriptions)};
}

}  // namespace usc::subspace
