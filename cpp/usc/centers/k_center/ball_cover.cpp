#include "usc/centers/k_center/ball_cover.hpp"

#include <algorithm>

namespace usc::centers {

Cloud atoms_beyond(const Cloud& cloud, const Column& weights, const Column& distances,
                   double radius) {
    std::vector<size_t> atoms;
    for (size_t atom = 0; atom < cloud.atoms(); ++atom) {
        if (distances[atom] > radius && weights[atom] > 0) atoms.push_back(atom);
    }
    Cloud far(cloud.geometry(), cloud.dimensions(), numbers_below(atoms.size() + 1), false);
    std::vector<double> place(cloud.dimensions());
    for (size_t i = 0; i < atoms.size(); ++i) {
        cloud.get(atoms[i], place.data());
        far.set(i, place.data(), weights[atoms[i]]);
    }
    return far;
}

CostTable distance_table(const Cloud& cloud, const Matrix& sites) {
    return {cloud.atoms(), sites.rows, cloud.site_work(),
            [&cloud, &sites](size_t site, double* out) {
                cloud.distances(sites.row(site), 0, padded(cloud.atoms()), out);
                std::fill(out + cloud.atoms(), out + padded(cloud.atoms()), 0.0);
            }};
}

std::vector<double> ball_deficits(const CostTable& distances, const Column& weights, double radius,
                                  Run& run) {
    std::vector<double> deficits(distances.sites());
    distances.for_each(run, [&](size_t site, const double* column) {
        deficits[site] =
            -site_kernels().weight_within(column, weights.data(), weights.size(), radius);
    });
    return deficits;
}

std::pair<double, double> distance_range(const CostTable& distances, const Column& weights,
                                         Run& run) {
    std::vector<double> least(distances.sites()), greatest(distances.sites());
    distances.for_each(run, [&](size_t site, const double* column) {
        double low = HUGE_VAL, high = 0;
        for (size_t atom = 0; atom < distances.clients(); ++atom) {
            if (weights[atom] > 0 && column[atom] > 0)
                low = std::min(low, column[atom]), high = std::max(high, column[atom]);
        }
        least[site] = low;
        greatest[site] = high;
    });
    return {*std::min_element(least.begin(), least.end()),
            *std::max_element(greatest.begin(), greatest.end())};
}

}  // namespace usc::centers
