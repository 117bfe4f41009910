#include <algorithm>
#include <cmath>

#include "usc/subspace/mixture/calibration.hpp"
#include "usc/subspace/mixture/model.hpp"

namespace usc::subspace {
namespace {

// A lower degree moves no figure of a cluster's description.
constexpr double negligible = 0.002;
// Where degrees are this close, as in nested clusters, the label is the cluster of the object's own
// component.
constexpr double preference = 0.05;

struct Placement {
    const Vector& degrees;
    std::int64_t label;
    double degree, log_likelihood;
    bool measured;
};

// Calls `use(object, placement)` for each object, on any thread.
template <class Use>
void place_all(const Model& model, const Objects& objects, Run& run, Use use) {
    const size_t k = model.mixture.size(), count = model.clusters.size();
    for_each_block(
        Reader(objects, model.space, false), objects.size(), model.mixture, run,
        [&](const Block& block, const Responsibilities& found) {
            Vector shares(k), own(count), degrees(count);
            for (size_t i = 0; i < block.places.size(); ++i) {
                const size_t object = block.places[i];
                for (size_t c = 0; c < k; ++c) shares[c] = found.of_object(block, i, c);
                const auto share_of = [&](const Rows& components) {
                    double sum = 0;
                    for (const size_t c : components) sum += shares[c];
                    return sum;
                };
                for (size_t g = 0; g < count; ++g)
                    degrees[g] = own[g] = std::min(share_of(model.clusters[g].components), 1.0);
                for (const Link& link : model.links) {
                    const double share = share_of(link.components);
                    if (share > 1e-6)
                        degrees[link.cluster] =
                            std::min(degrees[link.cluster] +
                                         share * link.probability(objects, object, model.space),
                                     1.0);
                }
                for (size_t g = 0; model.vague_odds < 1 && g < count; ++g) {
                    if (degrees[g] < negligible) continue;
                    double odds = 1;
                    for (const size_t j : model.clusters[g].columns)
                        odds *= is_vague(objects, object, j, model.space.columns[j])
                                    ? model.vague_odds
                                    : 1;
                    // The mixture needs no component for vague objects, so it may be too sure of
                    // them.
                    if (odds < 1)
                        degrees[g] =
                            degrees[g] * odds /
                            (degrees[g] * odds + std::max(1 - degrees[g], model.vague_odds / 2));
                }
                const bool measured =
                    !std::all_of(objects.mean.row(object), objects.mean.row(object + 1),
                                 [](double x) { return std::isnan(x); });
                Placement placement{degrees, -1, 0, measured ? found.log_likelihoods()[i] : 0,
                                    measured};
                double strongest = 0;
                for (size_t g = 0; g < count; ++g) {
                    const double strength = degrees[g] + preference * own[g];
                    if (measured && degrees[g] >= member_degree && strength > strongest) {
                        strongest = strength, placement.label = static_cast<std::int64_t>(g),
                        placement.degree = degrees[g];
                    } else if (placement.label < 0) {
                        placement.degree = std::max(placement.degree, degrees[g]);
                    }
                }
                use(object, placement);
            }
        });
}

Labels empty_labels(size_t count) {
    return {std::vector<std::int64_t>(count), Vector(count), Vector(count)};
}

void note(Labels& all, size_t object, const Placement& placement) {
    all.labels[object] = placement.label;
    all.degrees[object] = placement.degree;
    all.log_likelihoods[object] = placement.log_likelihood;
}

}  // namespace

void Model::keep_clusters(const Rows& kept) {
    std::vector<Cluster> chosen;
    std::vector<Link> their_links;
    for (const size_t number : kept) {
        for (const Link& link : links) {
            if (link.cluster == number) their_links.emplace_back(link).cluster = chosen.size();
        }
        chosen.push_back(std::move(clusters[number]));
    }
    clusters = std::move(chosen);
    links = std::move(their_links);
}

Labels label_objects(const Model& model, const Objects& objects, Run& run) {
    Labels all = empty_labels(objects.size());
    place_all(model, objects, run,
              [&](size_t object, const Placement& placement) { note(all, object, placement); });
    return all;
}

Matrix memberships(const Model& model, const Objects& objects, Run& run) {
    Matrix table(objects.size(), model.clusters.size());
    place_all(model, objects, run, [&](size_t object, const Placement& placement) {
        std::copy(placement.degrees.begin(), placement.degrees.end(), table.row(object));
    });
    return table;
}

Assignment assign(const Model& model, const Objects& objects, Run& run) {
    struct Entry {
        size_t object, cluster;
        double degree;
    };
    Assignment all{empty_labels(objects.size()),
                   std::vector<Assignment::Members>(model.clusters.size())};
    // One thread reads each of these stretches.
    std::vector<std::vector<Entry>> stretches(divide_up(objects.size(), objects_per_reading));
    place_all(model, objects, run, [&](size_t object, const Placement& placement) {
        note(all.labels, object, placement);
        for (size_t g = 0; placement.measured && g < model.clusters.size(); ++g) {
            if (placement.degrees[g] > negligible)
                stretches[object / objects_per_reading].push_back(
                    {object, g, placement.degrees[g]});
        }
    });
    const auto by_object = [](const Entry& a, const Entry& b) { return a.object < b.object; };
    for (std::vector<Entry>& entries : stretches) {
        if (!std::is_sorted(entries.begin(), entries.end(), by_object))
            std::sort(entries.begin(), entries.end(), by_object);
        for (const Entry& entry : entries)
            all.clusters[entry.cluster].objects.push_back(entry.object),
                all.clusters[entry.cluster].degrees.push_back(entry.degree);
        entries = {};
    }
    return all;
}

}  // namespace usc::subspace
