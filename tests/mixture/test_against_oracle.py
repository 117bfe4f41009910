"""Likelihoods, posteriors and steps of gaussian_mixture against naive NumPy and scikit-learn."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.mixture import GaussianMixture

import usc_native as usc
from reference import mixture as reference
from usc_native import UncertainData, _core

N = 45


def random_covariances(rng, count, d, rank=None):
    roots = rng.normal(size=(count, d, rank or d + 2)) / np.sqrt(d)
    return roots @ roots.swapaxes(1, 2)


def random_mixture(rng, d, covariance="full", k=3):
    covariances = random_covariances(rng, k, d) + 0.2 * np.eye(d)
    if covariance == "tied":
        covariances[:] = covariances[0]
    if covariance == "diagonal":
        covariances *= np.eye(d)
    return rng.dirichlet(np.full(k, 5)), rng.normal(size=(k, d)) / np.sqrt(d), covariances


def with_holes(rng, values):
    holes = rng.random(values.shape) < 0.2
    holes[..., 0] = False
    return np.where(holes, np.nan, values)


def gaussians(values, covariances, **options):
    data = UncertainData.from_gaussian(values, cov=covariances, **options)
    covariances = np.broadcast_to(covariances, (len(values), *covariances.shape[-2:]))
    return data, [[(1, x, s)] for x, s in zip(values, covariances, strict=True)]


def independent(rng, x):
    return rng.uniform(0, 2, x.shape)[:, None] * np.eye(x.shape[1])


def samples(rng, x):
    draws = [one + rng.normal(size=(rng.integers(1, 12), len(one))) for one in x]
    chances = [rng.dirichlet(np.ones(len(own))) * rng.uniform(0.2, 1) for own in draws]
    zero = np.zeros((x.shape[1],) * 2)
    objects = [
        [(p / own.sum(), place, zero) for p, place in zip(own, places, strict=True)]
        for own, places in zip(chances, draws, strict=True)
    ]
    return UncertainData.from_samples(draws, chances), objects


def shared(rng, x):
    return random_covariances(rng, 1, x.shape[1])[0]


KINDS = {
    "exact": lambda rng, x: gaussians(x, 0 * shared(rng, x)),
    "exact with holes": lambda rng, x: gaussians(with_holes(rng, x), 0 * shared(rng, x)),
    "errors": lambda rng, x: gaussians(x, independent(rng, x)),
    "errors with holes": lambda rng, x: gaussians(with_holes(rng, x), independent(rng, x)),
    "shared errors": lambda rng, x: gaussians(x, independent(rng, x)[0]),
    "shared covariance": lambda rng, x: gaussians(x, shared(rng, x)),
    "shared with holes": lambda rng, x: gaussians(with_holes(rng, x), shared(rng, x)),
    "covariances": lambda rng, x: gaussians(x, random_covariances(rng, *x.shape)),
    "covariances with holes": lambda rng, x: gaussians(
        with_holes(rng, x), random_covariances(rng, *x.shape)
    ),
    "singular": lambda rng, x: gaussians(x, random_covariances(rng, *x.shape, rank=1)),
    "huge": lambda rng, x: gaussians(
        x, independent(rng, x) * np.where(rng.random(x.shape) < 0.3, 1e24, 1)[:, None]
    ),
    "maybe absent": lambda rng, x: gaussians(x, independent(rng, x), probability=rng.random(N)),
    "samples": samples,
}


def parameters(result):
    return result.weights, result.means, result.covariances


def assert_same_mixture(found, expected, tolerance=1e-9):
    for one, other in zip(found, expected, strict=True):
        assert_allclose(one, other, rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("d", "covariance"),
    [(1, "full"), (3, "tied"), (5, "full"), (9, "diagonal"), (11, "full"), (13, "tied")],
)
def test_one_step_and_its_posteriors(kind, d, covariance):
    rng = np.random.default_rng(d)
    data, objects = KINDS[kind](rng, rng.normal(size=(N, d)))
    start, counts = random_mixture(rng, d, covariance), rng.integers(1, 4, N)
    weights = counts * data.probability
    expected = reference.step(objects, weights, start, covariance)
    log_likelihoods = reference.log_likelihoods(objects, expected)
    memberships = reference.memberships(objects, expected)
    for backend in _core.available_backends():
        _core.use_backend(backend)
        result = usc.gaussian_mixture(
            data, covariance=covariance, init=start, max_iter=1, shrinkage=0, sample_weight=counts
        )
        assert_same_mixture(parameters(result), expected)
        assert_allclose(result.score_samples(data), log_likelihoods, rtol=1e-8, atol=1e-8)
        assert_allclose(result.membership(data), memberships, atol=1e-8)
    assert result.log_likelihood == pytest.approx(weights @ log_likelihoods, rel=1e-9)
    assert_array_equal(result.labels, memberships.argmax(axis=1))
    means, covariances = zip(*(reference.denoised(one, expected) for one in objects), strict=True)
    denoised = result.denoise(data)
    assert_allclose(denoised.mean, means, atol=1e-7)
    assert_allclose(denoised.std**2, np.einsum("ijj->ij", np.array(covariances)), atol=1e-7)


def test_denoised_values_keep_their_correlations():
    rng = np.random.default_rng(0)
    data, objects = KINDS["covariances with holes"](rng, rng.normal(size=(N, 3)))
    result = usc.gaussian_mixture(data, 2, random_state=0)
    draws = result.denoise(data[:4]).sample(100_000, 0)
    for own, one in zip(draws, objects, strict=False):
        assert_allclose(np.cov(own.T), reference.denoised(one, parameters(result))[1], atol=0.02)


@pytest.mark.parametrize("covariance", ["full", "tied", "diagonal"])
def test_one_step_with_shrinkage(covariance):
    rng = np.random.default_rng(1)
    data, objects = KINDS["covariances"](rng, rng.normal(size=(N, 4)))
    start = random_mixture(rng, 4, covariance)
    result = usc.gaussian_mixture(
        data, covariance=covariance, init=start, max_iter=1, shrinkage=0.3
    )
    assert_same_mixture(
        parameters(result), reference.step(objects, np.ones(N), start, covariance, 0.3)
    )


@pytest.mark.filterwarnings("ignore:Best performing initialization did not converge")
@pytest.mark.parametrize("d", [2, 7, 33])
@pytest.mark.parametrize("covariance", ["full", "tied", "diagonal"])
def test_on_exact_data_the_step_is_scikit_learns(backend, d, covariance):
    rng = np.random.default_rng(2)
    points, (weights, means, covariances) = (
        rng.normal(size=(1500, d)),
        random_mixture(rng, d, covariance),
    )
    precisions = np.linalg.inv(covariances)
    forms = {
        "full": precisions,
        "tied": precisions[0],
        "diagonal": np.einsum("cjj->cj", precisions),
    }
    peer = GaussianMixture(
        3, covariance_type=covariance[:4], reg_covar=0, max_iter=1, weights_init=weights,
        means_init=means, precisions_init=forms[covariance],
    ).fit(points)  # fmt: skip
    result = usc.gaussian_mixture(
        points, covariance=covariance, init=(weights, means, covariances), max_iter=1, shrinkage=0
    )
    theirs = (
        peer.covariances_[:, None] * np.eye(d) if covariance == "diagonal" else peer.covariances_
    )
    expected = peer.weights_, peer.means_, np.broadcast_to(theirs, (3, d, d))
    assert_same_mixture(parameters(result), expected)
    assert result.bic == pytest.approx(peer.bic(points), rel=1e-10)


@pytest.mark.parametrize(
    "kind", ["exact", "errors with holes", "shared covariance", "singular", "samples"]
)
@pytest.mark.parametrize(
    ("covariance", "shrinkage"),
    [("full", 0), ("tied", 0), ("diagonal", 0.2), ("full", 0.5), ("tied", 0.1)],
)
def test_the_objective_never_falls(kind, covariance, shrinkage):
    rng = np.random.default_rng(3)
    data, _ = KINDS[kind](rng, rng.normal(size=(300, 3)) + rng.integers(2, size=(300, 1)))
    start = random_mixture(rng, 3, covariance)
    prior = shrinkage / (1 - shrinkage) * data.probability.sum() / 3
    objectives = []
    for steps in range(16):
        result = usc.gaussian_mixture(
            data, covariance=covariance, shrinkage=shrinkage, init=start, max_iter=steps, tol=0
        )
        assert result.n_iter == steps
        objectives.append(
            result.log_likelihood - reference.penalty(result.covariances, covariance, prior)
        )
    assert (np.diff(objectives) >= -1e-9).all()
    assert objectives[-1] > objectives[2] > objectives[0]


def two_sided(kind, below, above):
    """A pdf at 0, as data and as quantiles."""
    z = (np.arange(4000) + 0.5) / 4000
    z = stats.norm.ppf(z) if kind == "errors" else 2 * z - 1
    frame = {"x": [0.0], "below": [below], "above": [above], "low": [-below], "high": [above]}
    if kind == "errors":
        data = UncertainData.from_frame(frame, "x", ({"x": "below"}, {"x": "above"}))
    else:
        data = UncertainData.from_frame(frame, "x", lower={"x": "low"}, upper={"x": "high"})
    return data, z * np.where(z < 0, below, above)


@pytest.mark.parametrize(
    ("kind", "below", "above"),
    [("errors", 1, 2), ("errors", 3, 1), ("bounds", 2, 2), ("bounds", 1, 3)],
)
def test_skewed_and_flat_pdfs_are_close_to_their_integrals(kind, below, above):
    data, quantiles = two_sided(kind, below, above)
    found, expected, gaussian = [], [], []
    for mean in np.linspace(-6, 6, 41):
        model = usc.gaussian_mixture([[-1.0], [1.0]], init=([1], [[mean]], [[[0.64]]]), max_iter=0)
        found.append(np.exp(model.score_samples(data)[0]))
        expected.append(stats.norm.pdf(quantiles, mean, 0.8).mean())
        gaussian.append(stats.norm.pdf(data.mean[0, 0], mean, np.hypot(0.8, data.std[0, 0])))
    errors = np.abs(np.array([found, gaussian]) - expected).max(axis=1) / max(expected)
    assert errors[0] < min(0.06, errors[1] / 2)


def test_a_box_is_the_product_of_four_gaussians_on_each_side():
    rng = np.random.default_rng(4)
    middles, halves = rng.normal(size=(N, 2)), rng.uniform(0.5, 2, (N, 2))
    places = np.array(list(itertools.product([-3, -1, 1, 3], repeat=2))) * np.sqrt(3 / 17)
    objects = [
        [(1 / 16, middle + place * std, np.diag(2 / 17 * std**2)) for place in places]
        for middle, std in zip(middles, halves / np.sqrt(3), strict=True)
    ]
    data, start = (
        UncertainData.from_intervals(middles - halves, middles + halves),
        random_mixture(rng, 2),
    )
    result = usc.gaussian_mixture(data, init=start, max_iter=1, shrinkage=0)
    assert_same_mixture(parameters(result), reference.step(objects, np.ones(N), start))
