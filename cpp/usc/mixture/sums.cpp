#include "usc/mixture/sums.hpp"

#include <algorithm>
#include <numeric>

#include "usc/mixture/likelihood.hpp"

namespace usc::mixture {
namespace {

using simd::panel_rows;

// A task has sums of its own, which take as long to clear and merge as a few hundred rows to add.
constexpr size_t least_blocks_per_task = 4, most_tasks = 64;
// Copying a row's errors costs about this many of its factorisations, over the number of columns.
constexpr size_t cost_of_gathering = 2;

double total(const double* values, size_t count) {
    double sums[4] = {};
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        for (size_t lane = 0; lane < 4; ++lane) sums[lane] += values[i + lane];
    }
    for (; i < count; ++i) sums[0] += values[i];
    return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

// A thread's memory for adding one block after another to a task's sums.
class Accumulator {
  public:
    void add(const Density& density, const Block& block, double negligible, Sums& sums) {
        found_.compute(density, block);
        const size_t stride = block.stride();
        for (Vector* array : {&row_weights_, &weights_, &robust_}) array->assign(stride, 0.0);
        rows_.resize(stride);
        for (size_t i = 0; i < block.places.size(); ++i) {
            for (size_t row = block.offsets[i]; row < block.offsets[i + 1]; ++row)
                row_weights_[row] = block.weights[i] * found_.row_shares()[row];
        }
        sums.log_likelihood +=
            dot(block.weights.data(), found_.log_likelihoods(), block.places.size());
        sums.entropy += dot(row_weights_.data(), found_.entropies(), block.rows());
        for (size_t c = 0; c < density.size(); ++c)
            add_component(density, c, block, negligible, sums.components[c]);
    }

  private:
    void add_component(const Density& density, size_t c, const Block& block, double negligible,
                       ComponentSums& sums) {
        const bool shared = block.errors == Errors::shared;
        const double* shares = found_.of(c);
        const simd::Gaussian component = density.for_kernels(c, block.errors);
        const size_t d = block.columns, stride = block.stride();
        size_t count = stride;
        bool gathered = false;
        const bool observed = !block.observations.empty();
        if (shared || observed || (d > cost_of_gathering && block.errors == Errors::correlated) ||
            d > 3 * cost_of_gathering) {
            size_t active = 0;
            std::uint32_t* const rows = rows_.data();
            const double* const row_shares = found_.row_shares();
            for (std::uint32_t row = 0, end = static_cast<std::uint32_t>(block.rows()); row < end;
                 ++row) {
                rows[active] = row;
                active += shares[row] * row_shares[row] > negligible;
            }
            if (active == 0) return;
            gathered = shared || observed || active * (d + cost_of_gathering) < stride * d;
            if (gathered) count = active;
        }
        double* weights = weights_.data();
        if (gathered) {
            for (size_t i = 0; i < count; ++i)
                weights[i] = shares[rows_[i]] * row_weights_[rows_[i]];
        } else {
            for (size_t row = 0; row < count; ++row)
                weights[row] = (shares[row] > negligible ? shares[row] : 0) * row_weights_[row];
        }
        const double weight = total(weights, count);
        sums.count += weight;
        double* robust = weights;
        if (density.mixture()[c].freedom > 0) {
            robust = robust_.data();
            for (size_t i = 0; i < count; ++i)
                robust[i] = weights[i] * found_.robust(c)[gathered ? rows_[i] : i];
        }
        sums.robust += robust == weights ? weight : total(robust, count);

        const size_t height = component.diagonal ? 1 : d;
        if (shared) {
            if (sums.first.empty()) sums.first.resize(d), sums.second = Matrix(height, d);
            sums.exact_count += weight;
            kernels().add_scatter(block.values.data(), d, rows_.data(), robust, count,
                                  component.mean, component.diagonal, found_.scratch(),
                                  sums.first.data(), sums.second.values.data());
            return;
        }
        if (sums.pull.empty()) {
            sums.pull = sums.squared_precision = Vector(d);
            sums.outer = sums.precision = Matrix(height, d);
        }
        std::fill(weights + count, weights + round_up(count, panel_rows), 0.0);
        std::fill(robust + count, robust + round_up(count, panel_rows), 0.0);
        kernels().add_scores(gathered ? gather(block, count, found_.sites(c)) : block.panels(),
                             component, weights, robust, found_.scratch(),
                             {sums.pull.data(), sums.outer.values.data(),
                              sums.precision.values.data(), sums.squared_precision.data()});
    }

    // The first `count` of `rows_`, in panels of their own, with sites for their observations.
    simd::Panels gather(const Block& block, size_t count, const Site* sites) {
        const size_t fields = block.columns + error_fields(block.errors, block.columns);
        const size_t padded = round_up(count, panel_rows);
        if (panels_.size() < padded * fields) panels_.resize(padded * fields);
        for (size_t i = 0; i < padded; ++i) {
            const size_t row = rows_[std::min(i, count - 1)];
            const double* from = &block.fields[block.place_of(row, 0)];
            double* to = &panels_[block.place_of(i, 0)];
            for (size_t f = 0; f < fields * panel_rows; f += panel_rows) to[f] = from[f];
            if (!block.has_observations(row)) continue;
            for (size_t o = block.first_observation[row]; o < block.first_observation[row + 1];
                 ++o) {
                const size_t j = block.observations[o].column;
                to[j * panel_rows] = sites[o].value;
                to[block.error_field(j, j) * panel_rows] = sites[o].variance;
            }
        }
        return {panels_.data(), padded / panel_rows, block.columns, block.errors};
    }

    Responsibilities found_;
    Vector row_weights_, weights_, robust_;
    std::vector<std::uint32_t> rows_;
    AlignedVector<double> panels_;
};

// Rows with shared errors were added up as if they were exact, since their P is the same.
void apply_shared_errors(ComponentSums& sums, const Matrix& whitener, const Matrix& like) {
    if (sums.first.empty()) return;
    const Matrix p = product(transposed(whitener), whitener);
    add(sums.pull, product(p, sums.first));
    add(sums.outer, in_form_of(like, sandwich(p, sums.second)));
    add(sums.precision, in_form_of(like, p), sums.exact_count);
    const Matrix entries = as_diagonal(p);
    add(sums.squared_precision, product(entries, entries).values, sums.exact_count);
    sums.exact_count = 0;
    sums.first = {};
    sums.second = {};
}

}  // namespace

ComponentSums& ComponentSums::operator+=(const ComponentSums& other) {
    count += other.count;
    robust += other.robust;
    exact_count += other.exact_count;
    add(first, other.first);
    add(second, other.second);
    add(pull, other.pull);
    add(outer, other.outer);
    add(precision, other.precision);
    add(squared_precision, other.squared_precision);
    return *this;
}

Sums& Sums::operator+=(const Sums& other) {
    log_likelihood += other.log_likelihood;
    entropy += other.entropy;
    components.resize(std::max(components.size(), other.components.size()));
    for (size_t c = 0; c < other.components.size(); ++c) components[c] += other.components[c];
    return *this;
}

Sums expectation(const Table& table, const Mixture& mixture, Run& run, double negligible) {
    const Density density(mixture, table.shared_errors);
    const size_t blocks = table.blocks.size();
    const size_t step = std::max(least_blocks_per_task, divide_up(blocks, most_tasks));
    std::vector<Sums> parts(std::max<size_t>(1, divide_up(blocks, step)));
    for (Sums& part : parts) part.components.resize(mixture.size());
    parallel_blocks(run, blocks, step, [&](size_t begin, size_t end, size_t) {
        // Searches make thousands of passes over small tables, each shorter than allocating this.
        thread_local Accumulator accumulator;
        for (size_t b = begin; b < end; ++b) {
            if (b > begin) run.checkpoint();
            accumulator.add(density, table.blocks[b], negligible, parts[begin / step]);
        }
    });
    Sums sums = std::move(parts[0]);
    for (size_t part = 1; part < parts.size(); ++part) sums += parts[part];
    for (size_t c = 0; c < mixture.size(); ++c) {
        ComponentSums& own = sums.components[c];
        for (Matrix* matrix : {&own.second, &own.outer, &own.precision}) mirror(*matrix);
        if (table.shared_errors.rows > 0)
            apply_shared_errors(own, density.whitener(c), mixture[c].covariance);
    }
    return sums;
}

}  // namespace usc::mixture
