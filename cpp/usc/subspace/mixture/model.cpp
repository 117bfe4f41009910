#include "usc/subspace/mixture/model.hpp"

#include <algorithm>

#include <cstring>
#include <stdexcept>
#include <type_traits>

namespace usc::subspace {
namespace {

// Lists every field once, for reading and for writing.
template <class Archive, class Value>
void transfer(Archive& archive, Value& value) {
    using Type = std::remove_const_t<Value>;
    const auto each = [&](auto&... fields) { (transfer(archive, fields), ...); };
    if constexpr (std::is_same_v<Type, Model>) {
        each(value.scales, value.backgrounds, value.coupling, value.parts, value.clusters,
             value.links);
    } else if constexpr (std::is_same_v<Type, Profile>) {
        each(value.size, value.fits, value.columns, value.coupled);
    } else if constexpr (std::is_same_v<Type, Coupling>) {
        each(value.columns, value.overall, value.whitener, value.log_determinant);
    } else if constexpr (std::is_same_v<Type, Link>) {
        each(value.parts, value.cluster, value.columns, value.log_prior_odds, value.primary);
    } else if constexpr (std::is_trivially_copyable_v<Type>) {
        archive.bytes(&value, sizeof value);
    } else {
        archive.length(value);
        for (auto& item : value) transfer(archive, item);
    }
}

struct Writer {
    std::string text;

    void bytes(const void* from, size_t count) {
        text.append(static_cast<const char*>(from), count);
    }
    template <class Vector>
    void length(const Vector& items) {
        const size_t count = items.size();
        bytes(&count, sizeof count);
    }
};

struct Reader {
    const std::string& text;
    size_t position = 0;

    void expect(size_t count) const {
        if (count > text.size() - position)
            throw std::invalid_argument("the stored model is damaged, or from another version");
    }
    void bytes(void* to, size_t count) {
        expect(count);
        std::memcpy(to, text.data() + position, count);
        position += count;
    }
    template <class Vector>
    void length(Vector& items) {
        size_t count = 0;
        bytes(&count, sizeof count);
        expect(count);
        items.resize(count);
    }
};

}  // namespace

Description describe(const Model& model, size_t cluster) {
    const Profile& profile = model.clusters[cluster];
    Description description;
    for (const std::uint32_t j : profile.columns) {
        const ColumnFit& fit = profile.fits[j];
        const ColumnScale& scale = model.scales[j];
        description.columns.push_back(j);
        description.centers.push_back(scale.offset + scale.unit * fit.center);
        description.spreads.push_back(scale.unit * fit.spread);
    }
    description.evidence = evidence(profile);
    return description;
}

void order_by_evidence(Model& model) {
    std::vector<std::pair<double, size_t>> order;
    for (size_t c = 0; c < model.clusters.size(); ++c)
        order.emplace_back(-evidence(model.clusters[c]), c);
    std::sort(order.begin(), order.end());
    std::vector<Profile> ordered;
    std::vector<size_t> new_number(order.size());
    for (const auto& [weakness, c] : order) {
        new_number[c] = ordered.size();
        ordered.push_back(std::move(model.clusters[c]));
    }
    model.clusters = std::move(ordered);
    for (Link& link : model.links) link.cluster = new_number[link.cluster];
}

bool drop_small_clusters(Model& model, const std::vector<size_t>& sizes, size_t min_size) {
    for (size_t c = sizes.size(); c-- > 0;) {
        if (sizes[c] >= min_size) continue;
        model.clusters.erase(model.clusters.begin() + static_cast<std::ptrdiff_t>(c));
        model.links.erase(std::remove_if(model.links.begin(), model.links.end(),
                                         [&](const Link& link) { return link.cluster == c; }),
                          model.links.end());
        for (Link& link : model.links) link.cluster -= link.cluster > c;
    }
    return model.clusters.size() < sizes.size();
}

std::string serialize(const Model& model) {
    Writer writer;
    transfer(writer, model);
    return writer.text;
}

Model deserialize(const std::string& bytes) {
    Model model;
    Reader reader{bytes};
    transfer(reader, model);
    return model;
}

}  // namespace usc::subspace
