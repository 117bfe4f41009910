#include "usc/centers/solvers/swap_search.hpp"

#include <algorithm>

#include "usc/support/parallel.hpp"

namespace usc::centers {
namespace {

constexpr double least_gain = 1e-11;
// A change is a difference of sums as large as the cost of closing a site. Up to this many times
// the whole cost, their rounding stays below the least gain.
constexpr double most_closing = 1e3;
// Columns that take less work than this are not worth sharing among threads.
constexpr size_t parallel_work = 60000, parallel_batch = 32;

}  // namespace

SwapSearch::SwapSearch(const CostTable& table, std::vector<size_t> open, Run& run, size_t pinned)
    : table_(&table),
      pinned_(pinned),
      open_(std::move(open)),
      columns_(table.kept() ? 1 : open_.size()),
      best_(table.height()),
      second_(table.height()),
      owner_(table.height()),
      runner_up_(table.height()),
      closing_(open_.size()) {
    if (!table.kept()) {
        parallel_blocks(run, open_.size(), block_size(table.column_work() / 16),
                        [&](size_t begin, size_t end, size_t) {
                            for (size_t slot = begin; slot < end; ++slot)
                                table.column(open_[slot], columns_[slot]);
                        });
    }
    std::fill_n(best_.begin(), table.clients(), HUGE_VAL);
    std::fill_n(second_.begin(), table.clients(), HUGE_VAL);
    for (std::uint32_t slot = 0; slot < open_.size(); ++slot) {
        const double* column = open_column(slot);
        for (size_t i = 0; i < table.clients(); ++i) offer(i, slot, column[i]);
    }
    add_up();
}

const double* SwapSearch::open_column(size_t slot) const {
    return table_->kept() ? table_->column(open_[slot], columns_[0]) : columns_[slot].data();
}

inline void SwapSearch::offer(size_t client, std::uint32_t slot, double cost) {
    if (!(cost < second_[client])) return;
    second_[client] = cost;
    runner_up_[client] = slot;
    if (cost < best_[client]) {
        std::swap(best_[client], second_[client]);
        std::swap(owner_[client], runner_up_[client]);
    }
}

void SwapSearch::add_up() {
    std::fill(closing_.begin(), closing_.end(), 0.0);
    double cost = 0;
    for (size_t i = 0; i < table_->clients(); ++i) {
        cost += best_[i];
        closing_[owner_[i]] += second_[i] - best_[i];
    }
    cost_ = cost;
    capped_.clear();
    if (open_.size() == 1 ||
        *std::max_element(closing_.begin(), closing_.end()) <= most_closing * cost)
        return;
    // No swap helps that leaves a client at twice the whole cost, so how far beyond does not
    // matter.
    capped_ = second_;
    std::fill(closing_.begin(), closing_.end(), 0.0);
    for (size_t i = 0; i < table_->clients(); ++i) {
        capped_[i] = std::min(second_[i], 2 * cost);
        closing_[owner_[i]] += capped_[i] - best_[i];
    }
}

void SwapSearch::changes(const double* column, double* out) const {
    const auto& kernels = site_kernels();
    const size_t height = best_.size();
    if (open_.size() == 1) {
        *out = kernels.surplus(column, best_.data(), height) -
               kernels.surplus(best_.data(), column, height);
        return;
    }
    std::copy(closing_.begin(), closing_.end(), out);
    const double saved =
        kernels.swap_savings(column, best_.data(), (capped_.empty() ? second_ : capped_).data(),
                             owner_.data(), height, out);
    for (size_t slot = 0; slot < open_.size(); ++slot) out[slot] -= saved;
}

void SwapSearch::swap(size_t slot, size_t site) {
    open_[slot] = site;
    const double* column = table_->column(site, columns_[table_->kept() ? 0 : slot]);
    std::vector<const double*> columns(open_.size());
    for (size_t s = 0; s < open_.size(); ++s) columns[s] = open_column(s);
    for (size_t i = 0; i < table_->clients(); ++i) {
        if (owner_[i] != slot && runner_up_[i] != slot) {
            offer(i, static_cast<std::uint32_t>(slot), column[i]);
            continue;
        }
        // Only if the new site is worse than the old second best can a third one matter.
        const double second = second_[i];
        if (owner_[i] == slot) best_[i] = second, owner_[i] = runner_up_[i];
        second_[i] = HUGE_VAL;
        if (column[i] <= second) {
            offer(i, static_cast<std::uint32_t>(slot), column[i]);
            continue;
        }
        for (std::uint32_t s = 0; s < open_.size(); ++s) {
            if (s != owner_[i]) offer(i, s, columns[s][i]);
        }
    }
    add_up();
}

bool SwapSearch::promising(const double* column, std::vector<double>& buffer, size_t& slot) const {
    buffer.resize(open_.size());
    changes(column, buffer.data());
    slot = static_cast<size_t>(
        std::min_element(buffer.data() + pinned_, buffer.data() + buffer.size()) - buffer.data());
    return buffer[slot] < -least_gain * cost_;
}

void SwapSearch::descend(Run& run, size_t most_visits) {
    const size_t sites = table_->sites();
    const size_t batch = table_->column_work() >= parallel_work ? parallel_batch : 1;
    std::vector<Column> scratch(batch);
    std::vector<const double*> columns(batch);
    std::vector<std::vector<double>> buffers(batch);
    std::vector<char> passed(batch, true);
    const auto screen = [&](size_t task, size_t) {
        size_t slot = 0;
        columns[task] = table_->column((next_site_ + task) % sites, scratch[task]);
        if (batch > 1) passed[task] = promising(columns[task], buffers[task], slot);
    };
    for (size_t idle = 0, visits = 0; idle < sites && visits < most_visits && cost_ > 0;
         visits += batch) {
        if (batch > 1) {
            parallel_for(run, batch, screen);
        } else {
            screen(0, 0);
            if (visits % 256 == 0) run.checkpoint();
        }
        bool changed = false;
        for (size_t task = 0; task < batch; ++task) {
            size_t slot = 0;
            if (!passed[task] || !promising(columns[task], buffers[0], slot)) continue;
            const size_t closed = open_[slot];
            const double before = cost_;
            swap(slot, (next_site_ + task) % sites);
            // The predicted change can be rounding, and swapping on that might never end.
            if (cost_ < before) {
                changed = true;
            } else {
                swap(slot, closed);
            }
        }
        idle = changed ? 0 : idle + batch;
        next_site_ = (next_site_ + batch) % sites;
    }
}

bool SwapSearch::try_start(const std::vector<size_t>& open, Run& run) {
    SwapSearch trial(*table_, open, run, pinned_);
    trial.descend(run);
    if (!(trial.cost_ < cost_)) return false;
    *this = std::move(trial);
    return true;
}

void SwapSearch::shake(Random& random) {
    const size_t swaps = 1 + random.below(std::min<size_t>(open_.size(), 2 + open_.size() / 8));
    for (size_t s = 0; s < swaps; ++s) {
        const size_t site = random.below(table_->sites());
        swap(pinned_ + random.below(open_.size() - pinned_), site);
    }
    next_site_ = random.below(table_->sites());
}

void SwapSearch::iterate(size_t rounds, Random& random, Run& run) {
    for (size_t round = 0; round < rounds && cost_ > 0 && open_.size() > 1; ++round) {
        SwapSearch trial = *this;
        trial.shake(random);
        trial.descend(run);
        if (trial.cost_ <= cost_) *this = std::move(trial);
    }
}

}  // namespace usc::centers
