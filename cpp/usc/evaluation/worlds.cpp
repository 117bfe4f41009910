#include "usc/evaluation/worlds.hpp"

#include <algorithm>

#include "usc/evaluation/matching.hpp"
#include "usc/support/parallel.hpp"

namespace usc::evaluation {
namespace {

std::vector<Overlap> match(const Sets& members, const WorldLabel* labels, size_t count, Run& run) {
    const auto visit_label = [labels](size_t object, auto visit) {
        if (labels[object] >= 0) visit(static_cast<size_t>(labels[object]));
    };
    return best_matching(overlaps(members, count, visit_label, run), count, run);
}

double distance(const WorldLabel* a, const WorldLabel* b, size_t n, std::int64_t matched) {
    std::uint32_t present = 0, both_noise = 0;
    for (size_t i = 0; i < n; ++i) {
        present += (a[i] != absent) & (b[i] != absent);
        both_noise += (a[i] == noise) & (b[i] == noise);
    }
    return present ? static_cast<double>(present - both_noise - matched) / present : 0;
}

void align(const Sets& reference, WorldLabel* labels, size_t n, Run& run) {
    std::vector<WorldLabel> numbers(cluster_count(labels, n), noise);
    for (const Overlap& pair : match(reference, labels, numbers.size(), run))
        numbers[pair.second] = static_cast<WorldLabel>(pair.first);
    auto fresh = static_cast<WorldLabel>(reference.size());
    for (WorldLabel& number : numbers) {
        if (number == noise) number = fresh++;
    }
    for (size_t i = 0; i < n; ++i) {
        if (labels[i] >= 0) labels[i] = numbers[static_cast<size_t>(labels[i])];
    }
}

/// Counts the votes for one object at a time.
class Ballot {
  public:
    Ballot(const Worlds& worlds, size_t clusters)
        : worlds_(worlds), bound_(static_cast<WorldLabel>(clusters)), votes_(clusters + 1) {}

    void decide(size_t object, Consensus& consensus) {
        WorldLabel winner = noise;
        size_t present = 0;
        for (size_t w = 0; w < worlds_.count; ++w) {
            const WorldLabel label = worlds_[w][object];
            present += label != absent;
            if (eligible(label) && ++votes(label) > votes(winner)) winner = label;
        }
        consensus.labels[object] = winner;
        if (present) consensus.shares[object] = votes(winner) / static_cast<double>(present);
        for (size_t w = 0; w < worlds_.count; ++w) {
            if (eligible(worlds_[w][object])) votes(worlds_[w][object]) = 0;
        }
    }

  private:
    bool eligible(WorldLabel label) const { return label >= noise && label < bound_; }
    std::uint32_t& votes(WorldLabel label) { return votes_[static_cast<size_t>(label - noise)]; }

    const Worlds& worlds_;
    WorldLabel bound_;
    std::vector<std::uint32_t> votes_;
};

}  // namespace

Matrix world_distances(const Worlds& worlds, Run& run) {
    const size_t n = worlds.objects;
    std::vector<size_t> counts(worlds.count);
    parallel_blocks(run, worlds.count, block_size(n), [&](size_t begin, size_t end, size_t) {
        for (size_t w = begin; w < end; ++w) counts[w] = cluster_count(worlds[w], n);
    });
    Matrix distances(worlds.count, worlds.count);
    run.plan(worlds.count * (worlds.count - 1) / 2);
    const auto measure_rows = [&](size_t begin, size_t end, size_t) {
        for (size_t a = begin; a < end; ++a) {
            const Sets members = members_of(worlds[a], n);
            for (size_t b = a + 1; b < worlds.count; ++b) {
                const auto matched = total_size(match(members, worlds[b], counts[b], run));
                distances(a, b) = distances(b, a) = distance(worlds[a], worlds[b], n, matched);
                run.advance();
            }
        }
    };
    parallel_blocks(run, worlds.count, block_size(n * worlds.count), measure_rows);
    return distances;
}

Consensus align_and_vote(const Worlds& worlds, size_t reference, Run& run) {
    const size_t n = worlds.objects;
    const Sets members = members_of(worlds[reference], n);
    parallel_blocks(run, worlds.count, block_size(n), [&](size_t begin, size_t end, size_t) {
        for (size_t w = begin; w < end; ++w) align(members, worlds[w], n, run);
    });
    Consensus consensus{std::vector<std::int64_t>(n), std::vector<double>(n)};
    const size_t block = 8 * block_size(worlds.count);
    parallel_blocks(run, n, block, [&](size_t begin, size_t end, size_t) {
        Ballot ballot(worlds, members.size());
        for (size_t i = begin; i < end; ++i) ballot.decide(i, consensus);
    });
    return consensus;
}

}  // namespace usc::evaluation
