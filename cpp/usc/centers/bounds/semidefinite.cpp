#include "usc/centers/bounds/semidefinite.hpp"

#include <algorithm>

#include "usc/centers/bounds/spectrum.hpp"
#include "usc/simd/products.hpp"
#include "usc/support/random.hpp"

namespace usc::centers {
namespace {

using simd::ProductKernels;

// ADMM's penalty, in the cost of a cluster, and the over-relaxation that is usual for it.
constexpr double penalty_share = 2.5;
constexpr double relaxation = 1.6;
// The steps end once the two copies of Z differ by this share.
constexpr double tolerance = 2e-3;

// The relaxed solution has a few times the rank of a clustering.
size_t rank_for(size_t k) { return round_up(2 * k + 4, ProductKernels::column_block / 2); }

Matrix product(const Matrix& a, const Matrix& b) {
    Matrix out(a.rows, b.columns);
    simd::kernels<ProductKernels>().multiply(a.row(0), b.row(0), a.rows, a.columns, b.columns,
                                             out.row(0));
    return out;
}

Matrix transposed(const Matrix& matrix) {
    Matrix out(matrix.columns, matrix.rows);
    for (size_t i = 0; i < matrix.rows; ++i) {
        for (size_t j = 0; j < matrix.columns; ++j) out(j, i) = matrix(i, j);
    }
    return out;
}

Matrix stacked(Matrix top, const Matrix& bottom) {
    top.values.insert(top.values.end(), bottom.values.begin(), bottom.values.end());
    top.rows += bottom.rows;
    return top;
}

// Shifts and clamps values to lie from 0 to 1 and add up to `total`.
std::vector<double> capped_simplex(std::vector<double> values, double total) {
    double low = *std::min_element(values.begin(), values.end()) - 1,
           high = *std::max_element(values.begin(), values.end());
    for (size_t halving = 0; halving < 50; ++halving) {
        const double shift = (low + high) / 2;
        double sum = 0;
        for (const double value : values) sum += std::clamp(value - shift, 0.0, 1.0);
        (sum > total ? low : high) = shift;
    }
    for (double& value : values) value = std::clamp(value - low, 0.0, 1.0);
    return values;
}

// With u the unit vector of the roots of the weights, a clustering is a projection Z of rank k with
// Z u = u and no negative entry. Its cost is <C, Z>, where C holds half of each squared distance
// times the roots of both weights. So for any N >= 0 the cost is at least the least <C - N, Z> over
// all such projections, signs aside, which is a sum of eigenvalues.
//
// ADMM finds a good N. It needs only the leading eigenvectors of each step's matrix, and those
// change slowly, so it follows them with one Rayleigh-Ritz step each time.
class Relaxation {
  public:
    Relaxation(const Cloud& cloud, const Matrix& centers, Run& run)
        : n_(cloud.atoms()),
          size_(padded(n_)),
          k_(centers.rows),
          run_(run),
          root_(size_),
          costs_(size_, size_),
          state_(size_, size_),
          vectors_(rank_for(k_), size_) {
        const Assignment assignment = assign(cloud, centers, {1}, run);
        unit_ = penalty_share * assignment.total / static_cast<double>(k_);
        const Column& weights = cloud.weights();
        std::vector<double> cluster_weights(k_), place(cloud.dimensions());
        for (size_t i = 0; i < n_; ++i)
            root_[i] = std::sqrt(weights[i]),
            cluster_weights[static_cast<size_t>(assignment.labels[i])] += weights[i];
        Random random(0);
        for (size_t i = 0; i < n_; ++i) {
            cloud.get(i, place.data());
            cloud.distances(place.data(), 0, size_, costs_.row(i));
            const auto label = static_cast<size_t>(assignment.labels[i]);
            for (size_t j = 0; j < size_; ++j) {
                const double both = root_[i] * root_[j];
                // Lowering a cost keeps the bound, and no good clustering has a pair as dear as the
                // cap.
                costs_(i, j) = j < n_ ? std::min(both * costs_(i, j) * costs_(i, j) / (2 * unit_),
                                                 dearest_pair)
                                      : 0.0;
                if (j < n_ && assignment.labels[j] == assignment.labels[i])
                    state_(i, j) = both / cluster_weights[label];
            }
            for (size_t r = 0; r < vectors_.rows; ++r)
                vectors_(r, i) = r + 1 < k_ ? (r == label) * root_[i] : random.uniform() - 0.5;
        }
        const double length = std::sqrt(dot_product(root_.data(), root_.data(), n_));
        for (double& root : root_) root /= length;
        orthonormalize(vectors_, 0);
    }

    // Returns how far the two copies of Z are apart. `state_` holds the nonnegative one as its
    // positive part, and -N as its negative part.
    double step() {
        run_.checkpoint();
        Matrix target = state_;
        for (size_t e = 0; e < target.values.size(); ++e)
            target.values[e] = std::abs(target.values[e]) - costs_.values[e];
        const std::vector<double> shares =
            capped_simplex(follow_eigenvectors(target), static_cast<double>(k_ - 1));
        Matrix factors(0, size_), scaled(0, size_);
        const auto add = [&](const double* vector, double share) {
            factors.values.insert(factors.values.end(), vector, vector + size_), ++factors.rows,
                ++scaled.rows;
            for (size_t i = 0; i < size_; ++i) scaled.values.push_back(share * vector[i]);
        };
        add(root_.data(), 1);
        for (size_t r = 0; r < shares.size(); ++r) {
            if (shares[r] > 0) add(vectors_.row(r), shares[r]);
        }
        Matrix gap = product(transposed(scaled), factors);
        for (size_t e = 0; e < gap.values.size(); ++e) {
            gap.values[e] -= std::max(state_.values[e], 0.0);
            state_.values[e] += relaxation * gap.values[e];
        }
        return std::sqrt(dot_product(gap.row(0), gap.row(0), gap.values.size()) /
                         static_cast<double>(k_));
    }

    // This takes all eigenvalues, so it does not rest on the steps having followed the right ones.
    double bound() const {
        Matrix reduced(n_, n_);
        for (size_t i = 0; i < n_; ++i) {
            for (size_t j = 0; j <= i; ++j)
                reduced(i, j) = reduced(j, i) = costs_(i, j) + std::min(state_(i, j), 0.0);
        }
        const double norm = std::sqrt(dot_product(reduced.row(0), reduced.row(0), n_ * n_));
        if (!std::isfinite(norm)) return 0;
        std::vector<double> image(n_);
        for (size_t i = 0; i < n_; ++i) image[i] = dot_product(reduced.row(i), root_.data(), n_);
        const double along = dot_product(image.data(), root_.data(), n_);
        // Projects u out, and gives it an eigenvalue above all others.
        add_multiple(image.data(), -(along + norm) / 2, root_.data(), n_);
        for (size_t i = 0; i < n_; ++i) {
            for (size_t j = 0; j < n_; ++j)
                reduced(i, j) -= image[i] * root_[j] + root_[i] * image[j];
        }
        std::vector<double> values = large_eigensystem(std::move(reduced), false, run_).values;
        std::sort(values.begin(), values.end());
        const double rounding = 1e-14 * static_cast<double>(n_ * k_) * norm;
        return unit_ * (std::accumulate(values.data(), values.data() + (k_ - 1), along) - rounding);
    }

  private:
    static constexpr double dearest_pair = 1e3;

    // Gram-Schmidt from a row on, against u too. A row that adds no direction becomes zero.
    void orthonormalize(Matrix& rows, size_t first) const {
        for (size_t r = first; r < rows.rows; ++r) {
            double* row = rows.row(r);
            const double before = dot_product(row, row, n_);
            add_multiple(row, -dot_product(row, root_.data(), n_), root_.data(), n_);
            for (size_t other = 0; other < r; ++other)
                add_multiple(row, -dot_product(row, rows.row(other), n_), rows.row(other), n_);
            const double squares = dot_product(row, row, n_),
                         factor = squares > 1e-12 * before ? 1 / std::sqrt(squares) : 0.0;
            for (size_t i = 0; i < n_; ++i) row[i] *= factor;
        }
    }

    // Takes the best vectors in the span of the present ones and their images, and returns their
    // values.
    std::vector<double> follow_eigenvectors(const Matrix& target) {
        const size_t rank = vectors_.rows;
        orthonormalize(vectors_, 0);
        const Matrix images = product(vectors_, target);
        Matrix basis = stacked(vectors_, images), added(rank, size_);
        orthonormalize(basis, rank);
        std::copy_n(basis.row(rank), added.values.size(), added.row(0));
        Matrix small = product(stacked(images, product(added, target)), transposed(basis));
        for (size_t a = 0; a < small.rows; ++a) {
            for (size_t b = 0; b < a; ++b) small(a, b) = small(b, a);
            // A row of zeros must not pass for an eigenvector.
            if (dot_product(basis.row(a), basis.row(a), n_) == 0) small(a, a) = -dearest_pair;
        }
        const Eigensystem system = large_eigensystem(std::move(small), true, run_);
        const std::vector<size_t> rising = smallest(system.values.data(), 2 * rank, 2 * rank);
        Matrix leading(rank, 2 * rank);
        std::vector<double> values(rank);
        for (size_t r = 0; r < rank; ++r) {
            const size_t which = rising[2 * rank - 1 - r];
            values[r] = system.values[which];
            std::copy_n(system.vectors.row(which), 2 * rank, leading.row(r));
        }
        vectors_ = product(leading, basis);
        return values;
    }

    size_t n_, size_, k_;
    Run& run_;
    double unit_ = 1;
    std::vector<double> root_;
    Matrix costs_, state_, vectors_;
};

}  // namespace

size_t semidefinite_work(size_t atoms, size_t k) {
    const size_t rank = rank_for(k);
    return atoms * atoms * (2 * rank + 15) + 25 * atoms * rank * rank + 250 * rank * rank * rank;
}

double semidefinite_bound(const Cloud& cloud, const Matrix& centers, size_t steps, Run& run) {
    if (cloud.atoms() <= centers.rows || !(assign(cloud, centers, {1}, run).total > 1e-290))
        return 0;
    Relaxation admm(cloud, centers, run);
    size_t step = 0;
    while (step < steps && admm.step() > tolerance) ++step;
    return std::max(0.0, admm.bound());
}

}  // namespace usc::centers
