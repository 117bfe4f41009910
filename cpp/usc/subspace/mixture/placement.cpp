#include "usc/subspace/mixture/placement.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "usc/support/parallel.hpp"

namespace usc::subspace {
namespace {

Cells cells_of(const Model& model, const Objects& objects, size_t begin, size_t end, Run& run) {
    std::vector<size_t> rows(end - begin);
    std::iota(rows.begin(), rows.end(), begin);
    Cells cells(objects, std::move(rows), model.scales, run);
    cells.coupling = &model.coupling;
    apply_backgrounds(model.backgrounds, cells, run);
    return cells;
}

template <class Body>
void for_each_block(const Model& model, const Objects& objects, Run& run, Body body) {
    parallel_blocks(run, objects.size(), Placement::block_rows(model),
                    [&](size_t begin, size_t end, size_t) {
                        body(Placement(model, objects, begin, end, run), begin, end);
                        run.advance(end - begin);
                    });
}

}  // namespace

Placement::Placement(const Model& model, const Objects& objects, size_t begin, size_t end, Run& run)
    : Placement(model, cells_of(model, objects, begin, end, run), run) {}

Placement::Placement(const Model& model, Cells cells, Run& run)
    : cells_(std::move(cells)),
      shares_(model.parts, cells_, run, true),
      degrees_(model.clusters.size() * cells_.stride()),
      primary_degrees_(degrees_.size()) {
    const size_t stride = cells_.stride();
    // The chances that an object does and does not belong, and their total.
    Floats chances(3 * stride);
    for (const Link& link : model.links) {
        if (link.columns.empty()) {
            std::fill_n(chances.begin(), stride, 1.0f);
        } else {
            std::fill_n(chances.begin(), stride, link.log_prior_odds);
            std::fill_n(&chances[stride], stride, 0.0f);
            add_gains(model.clusters[link.cluster], link.columns, cells_, chances.data());
            kernels().normalize(chances.data(), 2, stride, &chances[2 * stride]);
        }
        for (const size_t part : link.parts) {
            float* degrees = &degrees_[link.cluster * stride];
            const float* shares = shares_.of(part);
            for (size_t i = 0; i < stride; ++i)
                degrees[i] = std::min(degrees[i] + shares[i] * chances[i], 1.0f);
        }
        // A cluster's primary link comes before its others.
        if (link.primary)
            std::copy_n(degrees(link.cluster), stride, &primary_degrees_[link.cluster * stride]);
    }
}

std::int64_t Placement::label(size_t row) const {
    std::int64_t label = -1;
    float highest = 0;
    for (size_t cell = row, c = 0; cell < degrees_.size(); cell += cells_.stride(), ++c) {
        const float strength = degrees_[cell] + 0.05f * primary_degrees_[cell];
        if (degrees_[cell] >= member_degree && strength > highest)
            highest = strength, label = static_cast<std::int64_t>(c);
    }
    return label;
}

size_t Placement::block_rows(const Model& model) {
    return std::clamp<size_t>(round_up(32768 / model.scales.size(), 64), 64, 1024);
}

Assignment assign(const Model& model, const Objects& objects, Run& run) {
    Assignment assignment{std::vector<std::int64_t>(objects.size()),
                          std::vector<Membership>(model.clusters.size())};
    const size_t block_rows = Placement::block_rows(model);
    std::vector<std::vector<Membership>> blocks(divide_up(objects.size(), block_rows),
                                                assignment.clusters);
    for_each_block(model, objects, run, [&](const Placement& placement, size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) assignment.labels[i] = placement.label(i - begin);
        for (size_t c = 0; c < model.clusters.size(); ++c) {
            Membership& members = blocks[begin / block_rows][c];
            for (size_t i = begin; i < end; ++i) {
                if (placement.degrees(c)[i - begin] < member_degree) continue;
                members.objects.push_back(static_cast<std::int64_t>(i));
                members.degrees.push_back(placement.degrees(c)[i - begin]);
            }
        }
    });
    for (const std::vector<Membership>& block : blocks) {
        for (size_t c = 0; c < block.size(); ++c) {
            Membership& all = assignment.clusters[c];
            all.objects.insert(all.objects.end(), block[c].objects.begin(), block[c].objects.end());
            all.degrees.insert(all.degrees.end(), block[c].degrees.begin(), block[c].degrees.end());
        }
    }
    return assignment;
}

Matrix degrees(const Model& model, const Objects& objects, Run& run) {
    Matrix table(objects.size(), model.clusters.size());
    for_each_block(model, objects, run, [&](const Placement& placement, size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) {
            for (size_t c = 0; c < table.columns; ++c)
                table(i, c) = placement.degrees(c)[i - begin];
        }
    });
    return table;
}

}  // namespace usc::subspace
