// Exact-NP from Günnemann, Kremer and Seidl, "Subspace Clustering for Uncertain Data", as the paper
// describes it: one thread, Apriori, the quality bound, and distances computed for each subspace.
// A subspace tests only the objects that support its parents, and a distance stops at the first
// dimension that is too far. It draws the library's medoids, so both find the same clusters.
//
// Usage: paper OBJECTS SAMPLES COLUMNS WIDTH SEED < doubles
// Prints the seconds taken, then a line for each cluster: medoid, support, dimensions.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <iterator>
#include <map>
#include <numeric>
#include <set>
#include <string>
#include <vector>

#include "usc/support/random.hpp"

namespace {

constexpr double beta = 0.25, alpha = 0.07, eps_prob = 0.1, rounding = 1e-9;

using Subspace = std::vector<size_t>;

struct Database {
    size_t objects, samples, columns;
    double width;
    std::vector<double> values;

    const double* sample(size_t object, size_t i) const {
        return &values[(object * samples + i) * columns];
    }
    double min_support() const { return alpha * static_cast<double>(objects); }
};

struct Cluster {
    size_t medoid = 0;
    Subspace subspace;
    std::vector<size_t> objects;
    std::vector<double> degrees;
    double support = 0;
};

double quality(double support, size_t dimensions) {
    return support * std::pow(1 / beta, dimensions);
}

bool near(const double* x, const double* y, const Subspace& subspace, double width) {
    for (const size_t j : subspace) {
        if (!(std::abs(x[j] - y[j]) <= width)) return false;
    }
    return true;
}

double probability(const Database& db, size_t medoid, size_t object, const Subspace& subspace) {
    size_t pairs = 0;
    for (size_t a = 0; a < db.samples; ++a) {
        for (size_t b = 0; b < db.samples; ++b)
            pairs += near(db.sample(medoid, a), db.sample(object, b), subspace, db.width);
    }
    return static_cast<double>(pairs) / static_cast<double>(db.samples * db.samples);
}

Cluster cluster_around(const Database& db, size_t medoid, const Subspace& subspace,
                       const std::vector<size_t>& candidates) {
    Cluster cluster{medoid, subspace, {}, {}, 0};
    for (const size_t object : candidates) {
        const double degree = object == medoid ? 1 : probability(db, medoid, object, subspace);
        if (degree < eps_prob) continue;
        cluster.objects.push_back(object);
        cluster.degrees.push_back(degree);
        cluster.support += degree;
    }
    return cluster;
}

using Level = std::map<Subspace, Cluster>;

bool subsets_retained(const Level& level, const Subspace& subspace) {
    for (size_t omitted = 0; omitted < subspace.size(); ++omitted) {
        Subspace subset = subspace;
        subset.erase(subset.begin() + static_cast<std::ptrdiff_t>(omitted));
        if (level.count(subset) == 0) return false;
    }
    return true;
}

/// Replaces `best` if the medoid has a better cluster.
void search(const Database& db, size_t medoid, Cluster& best) {
    const auto beats_best = [&](double support, size_t dimensions) {
        return quality(support - rounding, dimensions) >
               quality(best.support, best.subspace.size());
    };
    Level next;
    const auto measure = [&](const Subspace& subspace, const std::vector<size_t>& candidates) {
        Cluster cluster = cluster_around(db, medoid, subspace, candidates);
        if (cluster.support < db.min_support() - rounding) return;
        if (beats_best(cluster.support, subspace.size())) best = cluster;
        next.emplace(subspace, std::move(cluster));
    };
    std::vector<size_t> everything(db.objects);
    std::iota(everything.begin(), everything.end(), 0);
    for (size_t j = 0; j < db.columns; ++j) measure({j}, everything);

    while (!next.empty()) {
        Level level;
        level.swap(next);
        std::set<size_t> retained;
        double most_support = 0;
        for (const auto& [subspace, cluster] : level) {
            retained.insert(subspace.begin(), subspace.end());
            most_support = std::max(most_support, cluster.support);
        }
        if (!beats_best(most_support, retained.size())) return;
        for (auto a = level.begin(); a != level.end(); ++a) {
            for (auto b = std::next(a);
                 b != level.end() &&
                 std::equal(a->first.begin(), a->first.end() - 1, b->first.begin());
                 ++b) {
                Subspace joined = a->first;
                joined.push_back(b->first.back());
                if (!subsets_retained(level, joined)) continue;
                const auto &left = a->second.objects, &right = b->second.objects;
                std::vector<size_t> candidates;
                std::set_intersection(left.begin(), left.end(), right.begin(), right.end(),
                                      std::back_inserter(candidates));
                measure(joined, candidates);
            }
        }
    }
}

std::set<size_t> draw_medoids(std::vector<double> weights, double min_support,
                              usc::Random& random) {
    std::vector<double> cumulative(weights.size());
    std::partial_sum(weights.begin(), weights.end(), cumulative.begin());
    const auto available =
        std::count_if(weights.begin(), weights.end(), [](double w) { return w > 0; });
    const double wanted =
        std::min<double>(std::ceil(2 * cumulative.back() / min_support - rounding), available);
    std::set<size_t> drawn;
    while (static_cast<double>(drawn.size()) < wanted) {
        const auto found = std::upper_bound(cumulative.begin(), cumulative.end(),
                                            random.uniform() * cumulative.back());
        if (drawn.insert(static_cast<size_t>(found - cumulative.begin())).second) continue;
        for (const size_t medoid : drawn) weights[medoid] = 0;
        std::partial_sum(weights.begin(), weights.end(), cumulative.begin());
    }
    return drawn;
}

std::vector<Cluster> exact_np(const Database& db, std::uint64_t seed) {
    usc::Random random(seed);
    std::vector<double> weights(db.objects, 1.0);
    std::vector<Cluster> clusters;
    while (true) {
        Cluster best;
        for (const size_t medoid : draw_medoids(weights, db.min_support(), random))
            search(db, medoid, best);
        if (best.objects.empty()) return clusters;
        for (size_t i = 0; i < best.objects.size(); ++i) {
            double& weight = weights[best.objects[i]];
            weight = weight - best.degrees[i] > rounding ? weight - best.degrees[i] : 0;
        }
        clusters.push_back(std::move(best));
    }
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 6)
        return std::fputs("usage: paper OBJECTS SAMPLES COLUMNS WIDTH SEED < doubles\n", stderr), 2;
    Database db{
        std::stoul(argv[1]), std::stoul(argv[2]), std::stoul(argv[3]), std::stod(argv[4]), {}};
    db.values.resize(db.objects * db.samples * db.columns);
    if (std::fread(db.values.data(), sizeof(double), db.values.size(), stdin) != db.values.size()) {
        return std::fputs("the input is too short\n", stderr), 1;
    }

    const auto start = std::chrono::steady_clock::now();
    const std::vector<Cluster> clusters = exact_np(db, std::stoull(argv[5]));
    std::printf("%.6f\n",
                std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    for (const Cluster& cluster : clusters) {
        std::printf("%zu %.9f", cluster.medoid, cluster.support);
        for (const size_t j : cluster.subspace) std::printf(" %zu", j);
        std::printf("\n");
    }
}
