#include "usc/subspace/hypercube/finder.hpp"

#include <algorithm>
#include <tuple>

#include "usc/support/parallel.hpp"

namespace usc::hypercube {
namespace {

constexpr size_t largest_wave = 16;
// Once the result is not certain to be optimal, long searches buy little. Each one that stops at
// its budget halves that of the later ones, this many times at most.
constexpr size_t max_halvings = 10;
// A search of this many subspaces costs far more than its masks.
constexpr size_t long_search = 10'000;
// Floors fall from round to round. A lead that needs a long search for a second time is searched
// this far below the floor, which usually finds its best subspace and so spares it a third.
constexpr double halvings_ahead = 3;
// Beyond this many bytes, threads do not each hold a medoid's profiles.
constexpr size_t private_profile_limit = 8 << 20;

}  // namespace

void ClusterFinder::screen(const std::vector<size_t>& medoids) {
    std::vector<std::pair<size_t, std::vector<Prospect>*>> fresh;
    for (const size_t medoid : medoids) {
        const auto [entry, is_new] = known_.try_emplace(medoid);
        if (is_new) fresh.emplace_back(medoid, &entry->second);
    }
    const auto screen_range = [&](size_t begin, size_t end, size_t) {
        for (size_t i = begin; i < end; ++i) {
            for (Lead& lead : find_leads(problem_, fresh[i].first))
                fresh[i].second->push_back({std::move(lead), {}});
        }
    };
    // Medoids that would leave threads idle go one at a time, and share out their columns instead.
    const Samples& samples = problem_.samples;
    const size_t block = block_size(samples.total() * samples.dimensions());
    size_t shared = fresh.size() - (block == 1 ? fresh.size() % problem_.run.threads() : 0);
    if (samples.size() * samples.dimensions() > private_profile_limit) shared = 0;
    parallel_blocks(problem_.run, shared, block, screen_range);
    screen_range(shared, fresh.size(), 0);
}

void ClusterFinder::pursue(Prospect& prospect, Rank floor, bool first) const {
    Lead& lead = prospect.lead;
    const size_t budget =
        divide_up(problem_.options.max_subspaces, size_t{1} << std::min(overruns_, max_halvings));
    const auto finds = [&](Rank bar) {
        if (lead.ceiling < bar) return false;
        prospect.result = search(problem_, lead, bar, budget);
        if (!prospect.result.finding && (prospect.result.exhaustive || bar == floor))
            lead.ceiling = bar - 1;
        return prospect.result.finding.has_value();
    };
    const bool look_ahead = prospect.result.subspaces >= long_search && overruns_ == 0;
    // A high floor rules out most columns and objects. The first search of a round has none yet, so
    // it tries some that are likely to be met.
    if (first && lead.columns.size() > 1) {
        for (const double halvings : {0.5, 4.0}) {
            const Rank hope = Scoring::lowered(lead.guess, halvings);
            if (hope > floor && finds(hope)) return;
        }
    }
    if (look_ahead && floor > lowest_rank) {
        finds(Scoring::lowered(floor, halvings_ahead));
        if (prospect.result.exhaustive) return;
    }
    finds(floor);
}

void ClusterFinder::update(const MedoidPool& pool) {
    for (auto entry = known_.begin(); entry != known_.end();) {
        entry = pool.holds(entry->first) ? std::next(entry) : known_.erase(entry);
    }
    if (!problem_.model.partition) return;
    const auto removed = [&](auto object) {
        return problem_.index.removed(static_cast<size_t>(object));
    };
    for (auto& entry : known_) {
        for (auto& [lead, result] : entry.second) {
            if (!result.finding) continue;
            const auto& objects = result.finding->members.objects;
            if (std::none_of(objects.begin(), objects.end(), removed)) continue;
            lead.ceiling = result.finding->rank;
            result = {};
        }
    }
}

bool ClusterFinder::better(const Prospect& a, const Prospect& b) {
    const Finding &x = *a.result.finding, &y = *b.result.finding;
    return std::tie(y.rank, a.lead.medoid, x.dimensions) <
           std::tie(x.rank, b.lead.medoid, y.dimensions);
}

std::optional<Cluster> ClusterFinder::best_among(const std::vector<size_t>& medoids) {
    screen(medoids);
    Prospect* best = nullptr;
    const auto consider = [&](Prospect& prospect) {
        if (prospect.result.finding && (!best || better(prospect, *best))) best = &prospect;
    };
    std::vector<Prospect*> open;
    for (const size_t medoid : medoids) {
        for (Prospect& prospect : known_[medoid]) {
            consider(prospect);
            if (!prospect.result.finding) open.push_back(&prospect);
        }
    }
    std::stable_sort(open.begin(), open.end(), [](const Prospect* a, const Prospect* b) {
        return std::min(a->lead.guess, a->lead.ceiling) > std::min(b->lead.guess, b->lead.ceiling);
    });

    // The leads of a wave are searched side by side against one floor. Large data has enough work
    // for all threads within one search.
    const size_t depth = problem_.samples.depth();
    const bool large = problem_.samples.size() > (depth > 64 ? 1 : 4) * chunk_size(depth);
    std::vector<Prospect*> wave;
    size_t searched = 0;
    for (auto next = open.begin(); next != open.end(); searched += wave.size()) {
        const Rank floor = best ? best->result.finding->rank : lowest_rank;
        const size_t wanted = large ? 1 : std::clamp<size_t>(searched, 1, largest_wave);
        for (wave.clear(); next != open.end() && wave.size() < wanted; ++next) {
            if ((*next)->lead.ceiling >= floor) wave.push_back(*next);
        }
        parallel_for(problem_.run, wave.size(),
                     [&](size_t i, size_t) { pursue(*wave[i], floor, searched == 0); });
        for (Prospect* prospect : wave) {
            consider(*prospect);
            overruns_ += !prospect->result.exhaustive;
        }
    }

    if (!best) return std::nullopt;
    const size_t medoid = best->lead.medoid;
    Finding finding = std::move(*best->result.finding);
    known_.erase(medoid);
    return Cluster{
        {problem_.samples.medoid(medoid), std::move(finding.dimensions)},
        std::move(finding.members),
        static_cast<double>(finding.support) / static_cast<double>(problem_.scoring.one())};
}

}  // namespace usc::hypercube
