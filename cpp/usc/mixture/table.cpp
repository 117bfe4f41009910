#include "usc/mixture/table.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "usc/support/parallel.hpp"

namespace usc::mixture {
namespace {

using simd::panel_rows;

// Enough to hide what a kernel spends on setting out, and few enough to stay in the cache. An odd
// number of panels keeps the components' arrays out of each other's cache sets.
constexpr size_t block_rows = 33 * panel_rows;

// A missing value is an error of the object's own.
void give_own_errors(Pdf& pdf, const Matrix& shared, size_t d) {
    pdf.errors = shared.rows > 1 ? Errors::correlated : Errors::independent;
    pdf.variances.clear();
    for (size_t piece = 0; piece < pdf.size(); ++piece) {
        for (size_t i = 0; i < shared.rows; ++i) {
            const size_t length = shared.rows > 1 ? i + 1 : d;
            pdf.variances.insert(pdf.variances.end(), shared.row(i), shared.row(i) + length);
        }
    }
    pdf.variances.resize(pdf.size() * error_fields(pdf.errors, d));
}

void mark_missing(double* fields, Errors errors, size_t d, size_t j) {
    fields[j * panel_rows] = 0;
    double* variances = fields + d * panel_rows;
    if (errors == Errors::independent) {
        variances[j * panel_rows] = simd::absent_variance;
        return;
    }
    for (size_t i = 0; i < d; ++i) {
        variances[(triangle(std::max(i, j)) + std::min(i, j)) * panel_rows] =
            i == j ? simd::absent_variance : 0;
    }
}

void append(Block& block, const Pdf& pdf, bool complete) {
    const size_t d = block.columns, own = error_fields(pdf.errors, d), first = block.rows();
    block.offsets.push_back(first + pdf.size());
    if (block.fields.size() < block.stride() * (d + own))
        block.fields.resize(block.stride() * (d + own));
    if (pdf.errors == Errors::shared)
        block.values.insert(block.values.end(), pdf.values.begin(), pdf.values.end());
    block.complete &= complete;
    for (size_t piece = 0; piece < pdf.size(); ++piece) {
        const size_t row = first + piece;
        double* fields = &block.fields[(row - row % panel_rows) * (d + own) + row % panel_rows];
        const double *values = &pdf.values[piece * d],
                     *variances = pdf.variances.data() + piece * own;
        for (size_t j = 0; j < d; ++j) fields[j * panel_rows] = values[j];
        for (size_t f = 0; f < own; ++f) fields[(d + f) * panel_rows] = variances[f];
        double missing = 0;
        for (size_t j = 0; !complete && j < d; ++j) {
            if (std::isnan(values[j])) mark_missing(fields, pdf.errors, d, j), ++missing;
        }
        if (!pdf.observations.empty()) {
            block.first_observation.resize(row + 1, block.observations.size());
            block.observations.insert(block.observations.end(), pdf.observations.begin(),
                                      pdf.observations.end());
        }
        block.measured.push_back(static_cast<double>(d) - missing);
        block.log_weights.push_back(pdf.log_weights[piece] +
                                    missing * 0.5 * std::log(simd::absent_variance));
    }
}

void reserve(Block& block, Errors errors, size_t d, size_t rows) {
    block.errors = errors;
    block.columns = d;
    block.fields.reserve(rows * (d + error_fields(errors, d)));
    if (errors == Errors::shared) block.values.reserve(rows * d + panel_rows);
    for (Vector* array : {&block.measured, &block.log_weights, &block.weights})
        array->reserve(rows);
    block.places.reserve(rows);
    block.offsets.reserve(rows + 1);
}

void pad(Block& block) {
    if (!block.observations.empty())
        block.first_observation.resize(block.rows() + 1, block.observations.size());
    block.measured.resize(block.stride());
    block.log_weights.resize(block.stride());
    if (block.errors == Errors::shared) block.values.resize(block.values.size() + panel_rows);
}

}  // namespace

Rows all_rows(size_t count) {
    Rows rows(count);
    std::iota(rows.begin(), rows.end(), 0);
    return rows;
}

std::vector<Block> read_blocks(const Source& source, const size_t* objects, const double* weights,
                               size_t begin, size_t end) {
    const size_t d = source.columns();
    std::vector<Block> blocks;
    Block open[3];
    const auto close = [&](Block& block) {
        if (block.rows() == 0) return;
        pad(block);
        blocks.push_back(std::exchange(block, {}));
    };
    Pdf pdf;
    for (size_t place = begin; place < end; ++place) {
        source.read(objects ? objects[place] : place, pdf);
        bool complete = true;
        for (const double value : pdf.values) complete &= value == value;
        if (!complete && pdf.errors == Errors::shared)
            give_own_errors(pdf, source.shared_errors(), d);
        Block& block = open[static_cast<int>(pdf.errors)];
        if (block.rows() + pdf.size() > block_rows) close(block);
        if (block.rows() == 0) {
            const size_t rows =
                std::min(block_rows, round_up((end - place) * pdf.size(), panel_rows));
            reserve(block, pdf.errors, d, rows);
        }
        append(block, pdf, complete);
        block.places.push_back(place);
        block.weights.push_back(weights ? weights[place] : 1.0);
    }
    for (Block& block : open) close(block);
    return blocks;
}

Table::Table(const Source& source, const Rows& objects, const Vector& weights, Run& run)
    : columns(source.columns()), size(objects.size()), shared_errors(source.shared_errors()) {
    std::vector<std::vector<Block>> parts(divide_up(size, objects_per_reading));
    parallel_blocks(run, size, objects_per_reading, [&](size_t begin, size_t end, size_t) {
        parts[begin / objects_per_reading] = read_blocks(
            source, objects.data(), weights.empty() ? nullptr : weights.data(), begin, end);
    });
    for (std::vector<Block>& part : parts)
        std::move(part.begin(), part.end(), std::back_inserter(blocks));
    total_weight = weights.empty() ? static_cast<double>(size)
                                   : std::accumulate(weights.begin(), weights.end(), 0.0);
}

}  // namespace usc::mixture
