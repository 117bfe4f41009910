#include "usc/mixture/mixture.hpp"

namespace usc::mixture {

Component merged(const Component& a, const Component& b) {
    const double share = b.weight / (a.weight + b.weight);
    const Vector step = difference(b.mean, a.mean);
    const Matrix& like = is_diagonal(a.covariance) ? b.covariance : a.covariance;
    Component both{a.weight + b.weight, a.mean, scaled(in_form_of(like, a.covariance), 1 - share),
                   share > 0.5 ? b.freedom : a.freedom};
    add(both.mean, step, share);
    add(both.covariance, b.covariance, share);
    add_outer(both.covariance, step, share * (1 - share));
    return both;
}

}  // namespace usc::mixture
