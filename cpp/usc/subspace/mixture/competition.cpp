#include "usc/subspace/mixture/competition.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "usc/subspace/mixture/coupling.hpp"
#include "usc/subspace/mixture/dependence.hpp"
#include "usc/support/parallel_items.hpp"

namespace usc::subspace {
namespace {

// Keeps an empty part, the noise above all, able to win a row.
double prior_size(const Profile& part) { return part.size + 0.5; }

}  // namespace

Shares::Shares(const Parts& parts, const Cells& cells, Run& run, bool joint)
    : count_(parts.size()), stride_(cells.stride()), shares_(count_ * stride_) {
    double total = 0;
    for (const Profile& part : parts) total += prior_size(part);
    parallel_items(run, count_, cells.columns() * stride_, [&](size_t p) {
        float* scores = shares_.data() + p * stride_;
        std::fill_n(scores, stride_, static_cast<float>(std::log(prior_size(parts[p]) / total)));
        add_gains(parts[p], parts[p].columns, cells, scores);
        if (cells.coupling && parts[p].coupled) cells.coupling->add_gains(parts[p], cells, scores);
    });
    if (joint || (cells.objects().densities.factors && 1))
        add_dependence(parts, cells, shares_.data(), run);
    Floats log_totals(stride_);
    kernels().normalize(shares_.data(), count_, stride_, log_totals.data());
    for (size_t i = 0; i < cells.size(); ++i) gain_ += cells.presence()[i] * log_totals[i];
}

std::vector<Rows> Shares::winners(const Cells& cells) const {
    Floats highest(of(0), of(1));
    Rows winner(stride_);
    for (std::uint32_t p = 1; p < count_; ++p) {
        for (size_t i = 0; i < stride_; ++i) {
            winner[i] = of(p)[i] > highest[i] ? p : winner[i];
            highest[i] = std::max(highest[i], of(p)[i]);
        }
    }
    std::vector<Rows> rows(count_);
    for (std::uint32_t i = 0; i < cells.size(); ++i) rows[winner[i]].push_back(i);
    return rows;
}

bool Shares::are_crisp(const std::vector<size_t>& parts, const Rows& rows) const {
    double total = 0;
    for (const size_t p : parts) {
        for (const size_t row : rows) total += of(p)[row];
    }
    return total > 0.92 * static_cast<double>(rows.size());
}

bool Shares::remove_unless_worth(double cost, size_t part, Parts& parts, const Cells& cells) {
    // What the others hold of each row is added up, which keeps the digits that 1 - share would
    // lose.
    Floats others(stride_);
    size_t heir = 0;
    double most_shared = 0;
    for (size_t p = 0; p < count_; ++p) {
        if (p == part) continue;
        for (size_t i = 0; i < stride_; ++i) others[i] += of(p)[i];
    }
    Rows rows;
    for (std::uint32_t i = 0; i < cells.size(); ++i) {
        if (of(part)[i] > 0.01f) rows.push_back(i);
    }
    for (size_t p = 0; p < count_; ++p) {
        double shared = 0;
        for (const size_t i : rows) shared += of(part)[i] * of(p)[i] / others[i];
        if (p != part && shared > most_shared) most_shared = shared, heir = p;
    }
    // The part's prior goes to the one that would take most of its rows.
    const auto growth = static_cast<float>(parts[part].size / prior_size(parts[heir]));
    // Shares stop at e^-40. Where the others' has, a member loses about all that it gains.
    const double whole_gain = std::max(gain_in(parts[part], parts[part].columns), 30.0);
    double loss = 0;
    for (size_t i = 0; i < cells.size(); ++i) {
        const bool unrivalled = others[i] < 5e-18f * static_cast<float>(count_);
        const float total = others[i] += growth * of(heir)[i];
        loss += cells.presence()[i] * (unrivalled                    ? whole_gain
                                       : std::abs(total - 1) < 0.01f ? 1 - total
                                                                     : -std::log(total));
    }
    if (loss > cost) return false;

    for (size_t p = 0; p < count_; ++p) {
        const float factor = p == heir ? 1 + growth : 1;
        for (size_t i = 0; i < stride_; ++i)
            shares_[p * stride_ + i] = std::max(of(p)[i] * factor / others[i], 1e-18f);
    }
    parts[heir].size += parts[part].size;
    parts.erase(parts.begin() + static_cast<std::ptrdiff_t>(part));
    const auto first = shares_.begin() + static_cast<std::ptrdiff_t>(part * stride_);
    shares_.erase(first, first + static_cast<std::ptrdiff_t>(stride_));
    --count_;
    return true;
}

void fit_part(Profile& part, const Cells& cells, const Members& members, int steps) {
    const Cells own(cells, members.rows);
    fit(part, own, members.degrees, steps);
    part.columns.clear();
    for (std::uint32_t j = 0; j < cells.columns(); ++j) {
        const ColumnFit& column = part.fits[j];
        // With many members, even the background's slight misfit would pay for a column.
        const double least_gain = 0.05;
        if (!cells.scale(j).echo && column.gain > least_gain &&
            column.gain * column.measured > column_cost(column, cells.columns()))
            part.columns.push_back(j);
    }
    if (!cells.coupling || cells.coupling->columns.empty()) return;
    // A part whose members clearly lack the shared correlations goes without them.
    Floats gains(own.stride());
    cells.coupling->add_gains(part, own, gains.data());
    part.coupled = std::inner_product(gains.begin(), gains.end(), members.degrees.begin(), 0.0) >
                   -0.5 * part.size;
}

double part_cost(const Profile& part) {
    // Its size, and the choice among proposals.
    double cost = 4 + 0.5 * std::log(prior_size(part) + 1);
    for (const size_t j : part.columns) cost += column_cost(part.fits[j], part.fits.size());
    return cost;
}

Shares compete(Parts& parts, const Cells& cells, int max_steps, Run& run) {
    Shares shares(parts, cells, run);
    for (int step = 0; step < max_steps; ++step) {
        const size_t cost = 8 * cells.columns() * divide_up(cells.size(), parts.size());
        parallel_items(run, parts.size(), cost, [&](size_t p) {
            const Members members(cells, shares.of(p));
            if (p == 0) {
                parts[p].size = members.size();
            } else {
                fit_part(parts[p], cells, members, 1);
            }
        });
        const double before = shares.gain();
        shares = Shares(parts, cells, run);
        if (step > 0 &&
            std::abs(shares.gain() - before) < 0.5 + 1e-3 * static_cast<double>(cells.size()))
            break;
    }
    return shares;
}

}  // namespace usc::subspace
