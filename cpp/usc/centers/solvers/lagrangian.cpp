#include "usc/centers/solvers/lagrangian.hpp"

#include <numeric>
#include <tuple>
#include <utility>

#include "usc/centers/problem/sites.hpp"
#include "usc/support/parallel.hpp"

namespace usc::centers {
namespace {

// The bound at one set of prices, and its subgradient.
class Relaxation {
  public:
    Relaxation(const Surpluses& sites, size_t forced, size_t k, size_t height)
        : gradient(height),
          sites_(sites),
          forced_(forced),
          k_(std::min(k, sites.sites())),
          surpluses_(sites.sites()) {}

    double evaluate(const Column& prices, Run& run) {
        work += sites_.measure(prices, surpluses_.data(), run) + 60 * prices.size();
        // Last time's order is nearly right, which makes the selection quick.
        if (order.empty()) order = numbers_below(sites_.sites());
        std::nth_element(order.data() + forced_, order.data() + k_, order.data() + order.size(),
                         [&](size_t a, size_t b) {
                             return surpluses_[a] > surpluses_[b] ||
                                    (surpluses_[a] == surpluses_[b] && a < b);
                         });
        std::sort(order.data() + forced_, order.data() + k_);
        std::fill(gradient.begin(), gradient.end(), 1.0);
        double surplus = 0;
        for (size_t s = 0; s < k_; ++s) {
            surplus += surpluses_[order[s]];
            sites_.count_served(prices, order[s], gradient.data());
        }
        const Column& ceilings = sites_.ceilings();
        for (size_t i = 0; i < ceilings.size(); ++i)
            gradient[i] = prices[i] < ceilings[i] ? gradient[i] : std::min(gradient[i], 0.0);
        return bound_from(prices, surplus);
    }

    size_t open() const { return k_; }

    size_t work = 0;
    Column gradient;
    std::vector<size_t> order;  // The open columns come first.

  private:
    const Surpluses& sites_;
    size_t forced_, k_;
    std::vector<double> surpluses_;
};

// Four running sums, which the compiler can keep in vectors.
double scaled_product(const Column& a, const Column& b, const Column& scales) {
    double sums[4] = {};
    for (size_t i = 0; i < a.size(); i += 4) {
        for (size_t lane = 0; lane < 4; ++lane)
            sums[lane] += a[i + lane] * b[i + lane] * scales[i + lane];
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

}  // namespace

double bound_from(const Column& prices, double surplus) {
    double sums[4] = {};
    for (size_t i = 0; i < prices.size(); i += 4) {
        for (size_t lane = 0; lane < 4; ++lane) sums[lane] += prices[i + lane];
    }
    const double total = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    return total - surplus -
           (1e-14 + 1e-16 * static_cast<double>(prices.size())) * (total + surplus);
}

PriceAscent::PriceAscent(Column prices, Column scales)
    : prices_(std::move(prices)), scales_(std::move(scales)) {}

double PriceAscent::climb(const Surpluses& sites, size_t forced, size_t k, double target,
                          double enough, size_t steps, Run& run) {
    const auto cap = [&ceilings = sites.ceilings()](Column& prices) {
        for (size_t i = 0; i < ceilings.size(); ++i) prices[i] = std::min(prices[i], ceilings[i]);
    };
    cap(prices_);
    Relaxation relaxation(sites, forced, k, prices_.size());
    const Column& gradient = relaxation.gradient;
    double value = relaxation.evaluate(prices_, run);
    if (direction_.empty()) direction_ = gradient;
    usage_.assign(sites.sites(), 0.0);
    for (size_t s = 0; s < relaxation.open(); ++s) usage_[relaxation.order[s]] = 1;
    Column trial(prices_.size());
    double usage_weight = 1;
    for (size_t step = 0; step < steps && value < enough && !stalled(); ++step) {
        const double length = scaled_product(direction_, direction_, scales_);
        if (!(length > 0) || !(value < target)) {
            pace_ = 0;
            break;
        }
        const double stride = pace_ * (target - value);
        for (size_t i = 0; i < trial.size(); ++i)
            trial[i] = std::max(0.0, prices_[i] + stride * (scales_[i] / length) * direction_[i]);
        cap(trial);
        const double reached = relaxation.evaluate(trial, run);
        // The blend that makes the new direction shortest, within limits.
        const double cross = scaled_product(gradient, direction_, scales_);
        const double apart = scaled_product(gradient, gradient, scales_) - 2 * cross + length;
        const double share =
            std::clamp(apart > 0 ? (length - cross) / apart : 1.0, blend_ / 10, blend_);
        for (size_t i = 0; i < trial.size(); ++i)
            direction_[i] += share * (gradient[i] - direction_[i]);
        usage_weight += 1;
        for (size_t s = 0; s < relaxation.open(); ++s) usage_[relaxation.order[s]] += 1;
        if (reached > value) {
            value = reached;
            prices_.swap(trial);
            failures_ = 0;
            if (cross >= 0) pace_ = std::min(2.0, pace_ * 1.2);
        } else if (++failures_ == 12) {
            failures_ = 0;
            pace_ *= 0.6;
        }
    }
    for (double& share : usage_) share /= usage_weight;
    work_ = relaxation.work;
    return value;
}

LagrangianBound::LagrangianBound(const CostTable& table, size_t k, PriceAscent ascent, Run& run)
    : table_(table),
      k_(std::min(k, table.sites())),
      width_(std::min(table.sites(), working_sites(k))),
      // Climbing and looking at all sites get about equal shares of the work.
      steps_(steps_within(static_cast<double>(table.sites() * table.column_work()),
                          2 * width_ * table.height(), 25, 100)),
      ascent_(std::move(ascent)),
      deficits_(table.sites()),
      // Sites from all over the data keep the prices from running away where no site is watched.
      working_(Random(run.seed(), 7).subset(table.sites(), width_)),
      columns_(width_),
      credit_(width_),
      scratch_(width_) {
    price(run);
}

size_t LagrangianBound::stage_work() const {
    return table_.sites() * table_.column_work() +
           steps_ * (2 * table_.height() + 150) * (width_ + k_ + 20);
}

double LagrangianBound::price(Run& run) {
    const Column& prices = ascent_.prices();
    table_.for_each(run, [&](size_t site, const double* column) {
        deficits_[site] = -site_kernels().surplus(prices.data(), column, prices.size());
    });
    double surplus = 0;
    for (const size_t site : smallest(deficits_.data(), deficits_.size(), k_))
        surplus -= deficits_[site];
    const double value = bound_from(prices, surplus);
    value_ = std::max(value_, value);
    return value;
}

void LagrangianBound::renew(Run& run) {
    std::vector<double> outside = deficits_, inside(width_);
    for (size_t c = 0; c < width_; ++c) inside[c] = std::exchange(outside[working_[c]], HUGE_VAL);
    const double level = inside[smallest(inside.data(), width_, k_).back()];
    const auto above = static_cast<size_t>(std::count_if(
        outside.begin(), outside.end(), [&](double deficit) { return deficit < level; }));
    const std::vector<size_t> ranked = smallest(outside.data(), outside.size(), above);
    std::vector<size_t> slots = numbers_below(width_);
    std::sort(slots.begin(), slots.end(), [&](size_t a, size_t b) {
        return std::tuple(credit_[a], -inside[a], a) < std::tuple(credit_[b], -inside[b], b);
    });
    // The very best are all neighbours, so the picks thin out down the whole ranking.
    const size_t count = std::min(above, width_ / 5);
    for (size_t pick = 0; pick < count; ++pick) {
        working_[slots[pick]] = ranked[pick + (above - count) * pick * pick / (count * count)];
        columns_[slots[pick]] = nullptr;
        credit_[slots[pick]] = 0.01;
    }
    parallel_blocks(run, width_, block_size(table_.column_work() / 16),
                    [&](size_t begin, size_t end, size_t) {
                        for (size_t c = begin; c < end; ++c) {
                            if (!columns_[c]) columns_[c] = table_.column(working_[c], scratch_[c]);
                        }
                    });
}

std::vector<double> LagrangianBound::usage() const {
    std::vector<double> all(table_.sites());
    for (size_t c = 0; c < width_; ++c) all[working_[c]] = ascent_.usage()[c];
    return all;
}

void LagrangianBound::raise(double target, double enough, Run& run) {
    renew(run);
    const double hoped = ascent_.climb(DenseSurpluses(columns_, table_.ceilings()), 0, k_, target,
                                       enough, steps_, run);
    for (size_t c = 0; c < width_; ++c) credit_[c] = 0.7 * credit_[c] + ascent_.usage()[c];
    // Sites outside the working set spoilt the climb, so there is further to go than it seemed.
    if (const double reached = price(run); hoped - reached > 0.1 * (target - reached))
        ascent_.quicken();
}

}  // namespace usc::centers
