#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "usc/support/matrix.hpp"

// Günnemann, Kremer and Seidl, "Subspace Clustering for Uncertain Data".

namespace usc::hypercube {

enum class Support { expectation, min_prob, exact };
enum class Search { apriori, depth_first };

/// Column numbers, or places in a list of them.
using Columns = std::vector<std::uint32_t>;

/// What decides whether an object belongs with a medoid.
struct Model {
    std::vector<double> widths;  ///< For each column.
    Support support = Support::exact;
    double threshold = 0.1;  ///< The least probability that counts: the paper's minProb or εProb.
    size_t sample_limit = 10;
    bool partition = false;
    std::vector<double> periods = {};  ///< For each column, or 0. Empty if none wraps.

    double period(size_t column) const { return periods.empty() ? 0 : periods[column]; }

    /// Whether every member has the degree 1.
    bool binary() const { return support != Support::exact; }
};

/// Samples lie within half a period of 0. So what is near one is near it in a straight line, or
/// near this image of it beyond the other end.
inline double image_of(double value, double period) { return value - std::copysign(period, value); }

/// What decides which clusters are reported.
struct Options {
    double beta = 0.25;
    double min_support = 1;  ///< In objects.
    bool distinct = true;
    Search search = Search::depth_first;
    size_t max_subspaces = 10'000'000;  ///< How many supports one search may compute.
};

/// A medoid's samples.
struct Medoid {
    size_t object = 0;
    Matrix values;  ///< A row for each column.
    std::vector<double> weights;
};

struct Members {
    std::vector<std::int64_t> objects;  ///< In rising order.
    std::vector<double> degrees;

    /// How many members come before this object.
    size_t place_of(size_t object) const {
        const auto row = static_cast<std::int64_t>(object);
        return static_cast<size_t>(std::lower_bound(objects.begin(), objects.end(), row) -
                                   objects.begin());
    }

    void insert(size_t object, double degree) {
        const auto place = static_cast<std::ptrdiff_t>(place_of(object));
        degrees.insert(degrees.begin() + place, degree);
        objects.insert(objects.begin() + place, static_cast<std::int64_t>(object));
    }

    /// Gives the degree 1 to these objects, in rising order. Returns what that adds to the support.
    double admit(const std::vector<size_t>& sure) {
        if (sure.empty()) return 0;
        Members merged;
        double added = 0;
        size_t next = 0;
        const auto keep_before = [&](size_t end) {
            for (; next < end; ++next) {
                merged.objects.push_back(objects[next]);
                merged.degrees.push_back(degrees[next]);
            }
        };
        for (const size_t object : sure) {
            const auto row = static_cast<std::int64_t>(object);
            keep_before(place_of(object));
            added += next < objects.size() && objects[next] == row ? 1 - degrees[next++] : 1;
            merged.objects.push_back(row);
            merged.degrees.push_back(1);
        }
        keep_before(objects.size());
        *this = std::move(merged);
        return added;
    }
};

/// A medoid and a subspace.
struct Hypercube {
    Medoid medoid;
    Columns dimensions;
};

struct Cluster {
    Hypercube cube;
    Members members;
    double support = 0;
};

}  // namespace usc::hypercube
