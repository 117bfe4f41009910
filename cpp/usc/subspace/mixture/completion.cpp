#include "usc/subspace/mixture/completion.hpp"

#include <algorithm>
#include <cmath>

#include "usc/mixture/posterior.hpp"
#include "usc/support/random.hpp"
#include "usc/support/sort.hpp"

namespace usc::subspace {
namespace {

bool is_limit(const Observation& one) { return one.kind == Observation::Kind::limit; }

// Puts a joint draw of the measurements beyond a pdf's limits into their guesses.
void draw_beyond_limits(Pdf& pdf, const Component& posterior, Random& random) {
    const size_t count = pdf.observations.size();
    Matrix covariance(count, count);
    for (size_t a = 0; a < count; ++a) {
        const size_t j = pdf.observations[a].column;
        for (size_t b = 0; !is_diagonal(posterior.covariance) && b < count; ++b)
            covariance(a, b) = posterior.covariance(j, pdf.observations[b].column);
        covariance(a, a) =
            std::max(diagonal(posterior.covariance, j), 1e-30) + pdf.observations[a].error_variance;
    }
    Vector z(count);
    random.normals(z.data(), count);
    z = product(Cholesky(std::move(covariance)).factor(), z);
    for (size_t a = 0; a < count; ++a)
        pdf.observations[a].guess = posterior.mean[pdf.observations[a].column] + z[a];
}

void keep_image(Pdf& pdf, size_t piece) {
    const size_t pieces = pdf.size() / pdf.images, first = piece - piece % pieces, all = pdf.size();
    for (Vector* rows : {&pdf.values, &pdf.variances, &pdf.log_weights}) {
        const size_t width = rows->size() / all;
        *rows = Vector(rows->data() + first * width, rows->data() + (first + pieces) * width);
    }
    pdf.images = 1;
}

// The plateau is as dense as the values beside it, but no wider than a usual component. All places
// are times `side`, so that they rise towards it.
void level_beyond_detections(std::vector<Pdf>& pdfs, size_t j, double side, double usual_width) {
    Vector others;
    std::vector<Observation*> limits, beyond;
    for (Pdf& pdf : pdfs) {
        if (!std::isnan(pdf.values[j])) others.push_back(side * pdf.values[j]);
        for (Observation& one : pdf.observations) {
            if (is_limit(one) && one.column == j && one.slope == side) limits.push_back(&one);
        }
    }
    const double last =
        others.empty() ? -HUGE_VAL : *std::max_element(others.begin(), others.end());
    double start = HUGE_VAL;
    for (Observation* one : limits) {
        if (std::max(side * one->offset, side * one->guess) < last)
            others.push_back(side * one->guess);
        else
            beyond.push_back(one), start = std::min(start, std::max(side * one->offset, last));
    }
    if (beyond.empty()) return;
    const auto count = static_cast<double>(beyond.size());
    double width = std::sqrt(12.0) * usual_width;
    if (const size_t near = std::min(others.size(), 5 + beyond.size() / 4); near > 0) {
        sort_numbers(others);
        const double reach = start - others[others.size() - near];
        if (reach > 0) width = std::min(width, count * reach / static_cast<double>(near));
    }
    std::stable_sort(beyond.begin(), beyond.end(), [&](const Observation* a, const Observation* b) {
        return side * a->guess < side * b->guess;
    });
    for (size_t rank = 0; rank < beyond.size(); ++rank)
        beyond[rank]->guess = side * (start + width * (static_cast<double>(rank) + 0.5) / count);
}

void take_guesses_as_values(Pdf& pdf, size_t d) {
    if (pdf.observations.empty() || !is_limit(pdf.observations[0])) return;
    const size_t fields = error_fields(pdf.errors, d);
    for (const Observation& one : pdf.observations) {
        const size_t j = one.column;
        for (size_t piece = 0; piece < pdf.size(); ++piece) {
            pdf.values[piece * d + j] = one.guess;
            pdf.variances[piece * fields + (fields == d ? j : triangle(j) + j)] =
                one.error_variance;
        }
    }
    pdf.observations.clear();
}

}  // namespace

Completion complete(const Sample& sample, const Table& table, const Scored& fit, Run& run) {
    const size_t k = fit.size(), d = sample.columns();
    std::vector<Pdf> pdfs(sample.size());
    Rows labels(sample.size());
    for_each_block(table, fit.mixture, run, [&](const Block& block, const Responsibilities& found) {
        for (size_t i = 0; i < block.places.size(); ++i) {
            Pdf& pdf = pdfs[block.places[i]];
            sample.read(block.places[i], pdf);
            Random random(1, block.places[i]);
            size_t piece = 0, c = 0;
            double left = random.uniform();
            for (size_t choice = 0; choice < pdf.size() * k && left >= 0; ++choice) {
                const size_t row = block.offsets[i] + choice / k;
                const double share = found.row_shares()[row] * found.of(choice % k)[row];
                if (share > 0) left -= share, piece = choice / k, c = choice % k;
            }
            labels[block.places[i]] = c;
            if (!pdf.observations.empty() && is_limit(pdf.observations[0])) {
                const Site* sites =
                    found.sites(c) + block.first_observation[block.offsets[i] + piece];
                draw_beyond_limits(pdf, true_value(sample, pdf, piece, fit.mixture[c], sites, true),
                                   random);
            }
            keep_image(pdf, piece);
        }
    });
    const Pool pool = fit.pool();
    for (size_t j = 0; j < d; ++j) {
        for (const double side : {-1.0, 1.0})
            level_beyond_detections(pdfs, j, side, std::sqrt(pool.variances[j]));
    }
    Completion completion{sample, fit.mixture};
    std::vector<Rows> places(k);
    std::vector<Vector> weights(k);
    for (size_t i = 0; i < pdfs.size(); ++i) {
        take_guesses_as_values(pdfs[i], d);
        completion.sample.set(i, pdfs[i]);
        places[labels[i]].push_back(i), weights[labels[i]].push_back(sample.weights[i]);
    }
    for (size_t c = 0; c < k; ++c) {
        if (places[c].size() < 2) continue;
        Component& start = completion.start[c];
        start = moments_of(completion.sample, places[c], weights[c], is_diagonal(start.covariance));
        start.weight = fit.mixture[c].weight;
    }
    return completion;
}

}  // namespace usc::subspace
