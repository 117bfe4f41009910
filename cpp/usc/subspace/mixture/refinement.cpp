#include "usc/subspace/mixture/refinement.hpp"

#include <numeric>
#include <stdexcept>

#include "usc/subspace/mixture/placement.hpp"
#include "usc/support/parallel.hpp"

namespace usc::subspace {
namespace {

using simd::ColumnSums;

// The sums hold, for each part and then each cluster, its size and then these for each of its
// columns.
constexpr double ColumnSums::* fields[] = {&ColumnSums::measured,  &ColumnSums::gain,
                                           &ColumnSums::precision, &ColumnSums::pull,
                                           &ColumnSums::excess,    &ColumnSums::information};

size_t sum_count(const Model& model) {
    size_t count = 0;
    for (const auto* profiles : {&model.parts, &model.clusters}) {
        for (const Profile& profile : *profiles)
            count += 1 + std::size(fields) * profile.columns.size();
    }
    return count;
}

double* add_sums(const Profile& profile, const float* degrees, const Cells& cells, double* sums) {
    Floats weights(cells.stride());
    for (size_t i = 0; i < weights.size(); ++i)
        weights[i] = degrees[i] < negligible_degree ? 0 : degrees[i] * cells.presence()[i];
    *sums++ += std::accumulate(weights.begin(), weights.end(), 0.0);
    for (const size_t j : profile.columns) {
        const ColumnSums own = kernels().column_sums(cells.column(j), profile.fits[j].center,
                                                     profile.fits[j].variance, weights.data());
        for (const auto field : fields) *sums++ += own.*field;
    }
    return sums;
}

}  // namespace

std::vector<double> refinement_sums(const Model& model, const Objects& objects, Run& run) {
    // A fixed number of running totals keeps memory small, and the order of additions fixed.
    constexpr size_t totals = 64;
    const size_t block_rows = Placement::block_rows(model),
                 blocks = divide_up(objects.size(), block_rows);
    Matrix sums(std::min(totals, blocks), sum_count(model));
    parallel_for(run, sums.rows, [&](size_t total, size_t) {
        for (size_t block = total; block < blocks; block += totals) {
            const Placement placement(model, objects, block * block_rows,
                                      std::min(objects.size(), (block + 1) * block_rows), run);
            double* next = sums.row(total);
            for (size_t p = 0; p < model.parts.size(); ++p)
                next = add_sums(model.parts[p], placement.shares().of(p), placement.cells(), next);
            for (size_t c = 0; c < model.clusters.size(); ++c)
                next = add_sums(model.clusters[c], placement.degrees(c), placement.cells(), next);
            run.advance(placement.cells().size());
        }
    });
    std::vector<double> overall(sums.columns);
    for (size_t total = 0; total < sums.rows; ++total) {
        for (size_t s = 0; s < overall.size(); ++s) overall[s] += sums(total, s);
    }
    return overall;
}

void refine(Model& model, const std::vector<double>& sums) {
    if (sums.size() != sum_count(model))
        throw std::invalid_argument("these sums are of another model");
    const double* next = sums.data();
    for (auto* profiles : {&model.parts, &model.clusters}) {
        for (Profile& profile : *profiles) {
            profile.size = *next++;
            for (const size_t j : profile.columns) {
                ColumnSums own;
                for (const auto field : fields) own.*field = *next++;
                profile.fits[j].update(own, model.scales[j]);
            }
        }
    }
    order_by_evidence(model);
}

}  // namespace usc::subspace
