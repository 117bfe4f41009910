#include "usc/centers/missing.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <string>

#include "usc/centers/cloud.hpp"
#include "usc/support/parallel.hpp"
#include "usc/support/random.hpp"

namespace usc::centers {
namespace {

using Weighted = std::vector<std::pair<double, double>>;

constexpr size_t stand_in_count = 32, column_sample = 1 << 14, stand_in_sample = 512;

std::vector<size_t> incomplete_columns(const Objects& objects, Run& run) {
    const MatrixView values = objects.discrete() ? objects.atoms.values : objects.mean;
    Matrix marks(run.threads(), values.columns);
    parallel_blocks(run, values.rows, block_size(values.columns),
                    [&](size_t begin, size_t end, size_t worker) {
                        // Written so that the compiler vectorises the usual case, where nothing is
                        // missing.
                        double found = 0;
                        for (const double* x = values.row(begin); x < values.row(end); ++x)
                            found = *x != *x ? 1.0 : found;
                        for (size_t i = begin; found != 0 && i < end; ++i) {
                            for (size_t j = 0; j < values.columns; ++j) {
                                if (std::isnan(values(i, j)) && marks(worker, j) == 0)
                                    marks(worker, j) = 1;
                            }
                        }
                    });
    std::vector<size_t> columns;
    for (size_t j = 0; j < values.columns; ++j) {
        bool marked = false;
        for (size_t worker = 0; worker < marks.rows; ++worker) marked |= marks(worker, j) != 0;
        if (marked) columns.push_back(j);
    }
    return columns;
}

// The values in column j of every `stride`th object, with `draws` from each continuous pdf.
Weighted measured(const Objects& objects, size_t j, size_t stride, size_t draws) {
    Weighted values;
    values.reserve(divide_up(objects.size(), stride) * (objects.discrete() ? 1 : draws));
    Random random(0, j);
    std::vector<double> normals(draws);
    const Densities& pdfs = objects.densities;
    for (size_t i = 0; i < objects.size(); i += stride) {
        if (objects.discrete()) {
            const size_t step = stride > 1 ? divide_up(objects.atoms.count(i), 4) : 1;
            for (size_t atom = objects.atoms.begin(i); atom < objects.atoms.end(i); atom += step) {
                const double weight = objects.atoms.weight(i, atom) * static_cast<double>(step);
                const double value = objects.atoms.values(atom, j);
                if (!std::isnan(value)) values.emplace_back(value, weight);
            }
        } else if (!std::isnan(objects.mean(i, j))) {
            random.normals(normals.data(), draws);
            for (const double normal : normals) {
                const double z = pdfs.uniform[j] ? 2 * random.uniform() - 1 : normal;
                values.emplace_back(
                    pdfs.location(i, j) + z * (z < 0 ? pdfs.below : pdfs.above)(i, j),
                    objects.mass(i));
            }
        }
    }
    return values;
}

// Sets the mean and variance of a mixture whose parts are `part(i)`: mean, deviation and weight.
// Returns whether any has weight.
template <class Part>
bool set_moments(ColumnPdf& pdf, size_t count, Part part) {
    double total = 0, origin = 0, shift = 0, variance = 0;
    const auto each = [&](auto use) {
        for (size_t i = 0; i < count; ++i) {
            const auto [mean, deviation, weight] = part(i);
            if (weight > 0 && !std::isnan(mean)) use(mean, deviation, weight);
        }
    };
    each([&](double mean, double, double weight) { total += weight, origin = mean; });
    if (total == 0) return false;
    each([&](double mean, double, double weight) { shift += weight / total * (mean - origin); });
    pdf.mean = origin + shift;
    each([&](double mean, double deviation, double weight) {
        const double gap = mean - pdf.mean;
        variance += weight / total * gap * gap + weight / total * deviation * deviation;
    });
    pdf.variance = variance;
    return true;
}

bool set_column_moments(ColumnPdf& pdf, const Objects& objects, size_t j) {
    // The column is copied, since three passes with a stride would cost more.
    if (objects.discrete()) {
        const Weighted atoms = measured(objects, j, 1, 0);
        return set_moments(pdf, atoms.size(), [&](size_t a) {
            return std::tuple(atoms[a].first, 0.0, atoms[a].second);
        });
    }
    std::vector<std::tuple<double, double, double>> parts(objects.size());
    for (size_t i = 0; i < parts.size(); ++i)
        parts[i] = {objects.mean(i, j), objects.std(i, j), objects.mass(i)};
    return set_moments(pdf, parts.size(), [&](size_t i) { return parts[i]; });
}

// Deals the values into even buckets first. That is several times as fast as sorting them whole,
// and no slower if outliers crowd the rest into one.
void sort_values(Weighted& values) {
    const size_t buckets = std::min<size_t>(values.size() / 4, 1 << 16);
    double low = HUGE_VAL, high = -HUGE_VAL;
    for (const auto& entry : values)
        low = std::min(low, entry.first), high = std::max(high, entry.first);
    const double scale = (static_cast<double>(buckets) - 1) / (high - low);
    if (buckets < 64 || !std::isnormal(scale)) return std::sort(values.begin(), values.end());
    const auto bucket_of = [&](double value) { return static_cast<size_t>((value - low) * scale); };
    std::vector<size_t> ends(buckets + 1);
    for (const auto& entry : values) ++ends[bucket_of(entry.first) + 1];
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    Weighted dealt(values.size());
    for (const auto& entry : values) dealt[ends[bucket_of(entry.first)]++] = entry;
    for (size_t b = 0; b < buckets; ++b)
        std::sort(dealt.data() + (b ? ends[b - 1] : 0), dealt.data() + ends[b]);
    values = std::move(dealt);
}

ColumnPdf pdf_of(Weighted values) {
    sort_values(values);
    double total = 0;
    for (const auto& entry : values) total += entry.second;
    ColumnPdf pdf;
    pdf.values.reserve(values.size());
    pdf.probabilities.reserve(values.size());
    for (const auto& [value, weight] : values) {
        const double share = total > 0 ? weight / total : 1 / static_cast<double>(values.size());
        if (share == 0) continue;
        if (pdf.values.empty() || pdf.values.back() != value) {
            pdf.values.push_back(value);
            pdf.probabilities.push_back(0);
        }
        pdf.probabilities.back() += share;
    }
    pdf.cumulative.resize(pdf.values.size());
    std::partial_sum(pdf.probabilities.begin(), pdf.probabilities.end(), pdf.cumulative.begin());
    set_moments(pdf, pdf.values.size(),
                [&](size_t i) { return std::tuple(pdf.values[i], 0.0, pdf.probabilities[i]); });
    return pdf;
}

// The probability that a present object has a value in column j.
double measured_share(const Objects& objects, size_t object, size_t j) {
    if (std::isnan(objects.mean(object, j))) return 0;
    if (!objects.discrete()) return 1;
    double absent = 0, total = 0;
    for (size_t atom = objects.atoms.begin(object); atom < objects.atoms.end(object); ++atom) {
        total += objects.atoms.weight(object, atom);
        if (std::isnan(objects.atoms.values(atom, j))) absent += objects.atoms.weight(object, atom);
    }
    return absent > 0 ? 1 - absent / total : 1.0;
}

}  // namespace

double ColumnPdf::quantile(double share) const {
    // Values are often equally likely, and a search of a long column misses the cache.
    const size_t guess = std::min(static_cast<size_t>(share * static_cast<double>(values.size())),
                                  values.size() - 1);
    if (share < cumulative[guess] && (guess == 0 || cumulative[guess - 1] <= share))
        return values[guess];
    const auto found = std::upper_bound(cumulative.begin(), cumulative.end() - 1, share);
    return values[static_cast<size_t>(found - cumulative.begin())];
}

MissingValues::MissingValues(const Objects& objects, Run& run, Detail detail) {
    const auto incomplete = incomplete_columns(objects, run);
    if (!incomplete.empty()) columns_.resize(objects.dimensions());
    const size_t n = objects.size(),
                 draws = std::max<size_t>(1, column_sample / std::max<size_t>(n, 1));
    parallel_for(run, incomplete.size(), [&](size_t task, size_t) {
        const size_t j = incomplete[task];
        ColumnPdf& pdf = columns_[j];
        const bool weighty = set_column_moments(pdf, objects, j);
        if (weighty && detail == Detail::moments) {
            pdf.values = {pdf.mean};
            pdf.probabilities = pdf.cumulative = {1.0};
            return;
        }
        ColumnPdf full = pdf_of(measured(objects, j, 1, draws));
        if (weighty) full.mean = pdf.mean, full.variance = pdf.variance;
        pdf = std::move(full);
    });
    for (const size_t j : incomplete) {
        if (in(j)) continue;
        throw std::invalid_argument("data has no value in column " + std::to_string(j) +
                                    ", so a center has none either; drop that column");
    }
}

MissingValues::MissingValues(const Objects& objects, MatrixView stand_ins, Run& run) {
    for (const size_t j : incomplete_columns(objects, run)) {
        Weighted values;
        for (size_t s = 0; s < stand_ins.rows; ++s) values.emplace_back(stand_ins(s, j), 1.0);
        columns_.resize(objects.dimensions());
        columns_[j] = pdf_of(std::move(values));
    }
}

template <class Use>
void MissingValues::for_each_column(const Objects& objects, Run& run, Use use) const {
    const size_t stride = divide_up(objects.size(), stand_in_sample);
    parallel_blocks(run, objects.dimensions(), 16, [&](size_t begin, size_t end, size_t) {
        for (size_t j = begin; j < end; ++j) {
            if (in(j)) {
                use(j, column(j));
            } else {
                use(j, pdf_of(measured(objects, j, stride, 1)));
            }
        }
    });
}

Matrix MissingValues::stand_ins(const Objects& objects, Run& run) const {
    Matrix quantiles(stand_in_count, objects.dimensions());
    for_each_column(objects, run, [&](size_t j, const ColumnPdf& pdf) {
        for (size_t s = 0; s < stand_in_count; ++s)
            quantiles(s, j) = pdf.quantile((static_cast<double>(s) + 0.5) / stand_in_count);
    });
    return quantiles;
}

Matrix MissingValues::column_means(const Objects& objects, Run& run) const {
    Matrix means(1, objects.dimensions());
    for_each_column(objects, run, [&](size_t j, const ColumnPdf& pdf) { means(0, j) = pdf.mean; });
    return means;
}

Centroids::Centroids(const Objects& objects, const MissingValues& missing, Run& run)
    : given_(objects.mean) {
    if (objects.precise() && !missing.any()) return;
    if (missing.any()) completed_ = large_matrix(given_.rows, given_.columns);
    const size_t block = block_size(given_.columns);
    std::vector<double> sums(divide_up(given_.rows, block));
    parallel_blocks(run, given_.rows, block, [&](size_t begin, size_t end, size_t) {
        double sum = 0;
        for (size_t i = begin; i < end; ++i) {
            const double* std = objects.std.row(i);
            double variance =
                missing.any() ? 0.0 : std::inner_product(std, std + given_.columns, std, 0.0);
            for (size_t j = 0; missing.any() && j < given_.columns; ++j) {
                const double share = missing.in(j) ? measured_share(objects, i, j) : 1.0;
                double mean = given_(i, j);
                if (share > 0) variance += share * std[j] * std[j];
                if (share < 1) {
                    const ColumnPdf& pdf = missing.column(j);
                    const double gap = share > 0 ? mean - pdf.mean : 0.0;
                    variance += (1 - share) * (pdf.variance + share * gap * gap);
                    mean = pdf.mean + share * gap;
                }
                completed_(i, j) = mean;
            }
            if (objects.mass(i) > 0) sum += objects.mass(i) * variance;
        }
        sums[begin / block] = sum;
    });
    scatter_ = std::accumulate(sums.begin(), sums.end(), 0.0);
}

}  // namespace usc::centers
