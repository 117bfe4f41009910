#include "usc/centers/bounds/balls.hpp"

#include <algorithm>

#include "usc/centers/problem/cloud.hpp"

namespace usc::centers {
namespace {

struct Group {
    size_t first, last;
    Box box;
    double priority;

    bool operator<(const Group& other) const {
        return priority < other.priority || (priority == other.priority && first < other.first);
    }
};

}  // namespace

std::pair<Box, Box> halves(const Box& box) {
    std::pair<Box, Box> parts{box, box};
    const size_t j = box.widest();
    parts.first.high[j] = parts.second.low[j] = (box.low[j] + box.high[j]) / 2;
    return parts;
}

Balls cover_points(Metric metric, MatrixView points, const double* weights, size_t count,
                   Run& run) {
    std::vector<size_t> order = numbers_below(points.rows);
    std::vector<double> middle(points.columns);
    const auto group_of = [&](size_t first, size_t last) {
        run.checkpoint();
        Group group{first, last, Box(points.columns), weights ? 0.0 : 1.0};
        for (size_t s = first; s < last; ++s) {
            for (size_t j = 0; j < points.columns; ++j) group.box.include(j, points(order[s], j));
            if (weights) group.priority += weights[order[s]];
        }
        const bool single = group.box.low == group.box.high;
        group.priority *= single ? 0.0 : enclosing_ball(metric, group.box, middle.data());
        return group;
    };
    std::vector<Group> heap{group_of(0, points.rows)};
    while (heap.size() < count && heap.front().priority > 0) {
        std::pop_heap(heap.begin(), heap.end());
        const Group group = std::move(heap.back());
        heap.pop_back();
        const size_t j = group.box.widest();
        const double cut = std::min((group.box.low[j] + group.box.high[j]) / 2,
                                    std::nextafter(group.box.high[j], -HUGE_VAL));
        const size_t* split =
            std::stable_partition(order.data() + group.first, order.data() + group.last,
                                  [&](size_t i) { return points(i, j) <= cut; });
        const auto boundary = static_cast<size_t>(split - order.data());
        for (Group part : {group_of(group.first, boundary), group_of(boundary, group.last)}) {
            heap.push_back(std::move(part));
            std::push_heap(heap.begin(), heap.end());
        }
    }
    std::sort(heap.begin(), heap.end());
    Balls balls{Matrix(heap.size(), points.columns), {}, std::vector<size_t>(points.rows)};
    for (size_t b = 0; b < heap.size(); ++b) {
        balls.radii.push_back(
            std::max(0.0, enclosing_ball(metric, heap[b].box, balls.middles.row(b))));
        for (size_t s = heap[b].first; s < heap[b].last; ++s) balls.owners[order[s]] = b;
    }
    return balls;
}

Tiling::Tiling(Metric metric, const Box& box, size_t count) : metric_(metric), boxes_{box} {
    for (size_t level = 0; level < 64 && 2 * boxes_.size() <= count; ++level)
        boxes_ = halved(boxes_);
}

std::vector<Box> Tiling::halved(const std::vector<Box>& boxes) const {
    std::vector<Box> parts;
    for (const Box& whole : boxes) {
        std::vector<double> middle(whole.low.size());
        const auto [low, high] = halves(whole);
        for (const Box* part : {&low, &high}) {
            if (enclosing_ball(metric_, *part, middle.data()) >= 0) parts.push_back(*part);
        }
    }
    return parts;
}

Balls Tiling::balls() const {
    Balls balls{Matrix(boxes_.size(), boxes_[0].low.size()), {}, {}};
    for (size_t b = 0; b < boxes_.size(); ++b)
        balls.radii.push_back(enclosing_ball(metric_, boxes_[b], balls.middles.row(b)));
    return balls;
}

void Tiling::refine(const std::vector<double>& interest, size_t count) {
    std::vector<double> dullness = interest;
    for (double& value : dullness) value = -value;
    std::vector<Box> kept, cut;
    for (const size_t b : smallest(dullness.data(), dullness.size(), dullness.size())) {
        const bool room = boxes_.size() + 3 * (cut.size() + 1) <= count;
        (room && interest[b] > 0 ? cut : kept).push_back(std::move(boxes_[b]));
    }
    boxes_ = halved(halved(cut));
    boxes_.insert(boxes_.end(), kept.begin(), kept.end());
}

}  // namespace usc::centers
