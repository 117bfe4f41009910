"""Limits, counts and angles in gaussian_mixture, against SciPy's distributions and quadrature."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, stats

import usc_native as usc
from usc_native import UncertainData


def censored(values, limit, errors=0.0):
    below = values < limit
    return UncertainData.from_gaussian(np.where(below, limit, values), errors, upper_limits=below)


def one_gaussian(data, **options):
    return usc.gaussian_mixture(data, 1, tol=1e-10, random_state=0, **options)


@pytest.mark.parametrize("error", [0, 0.7])
def test_a_censored_gaussian_gets_its_maximum_likelihood_estimate(error):
    seen = np.random.default_rng(0).normal(5, np.hypot(2, error), 2000)
    limit = np.quantile(seen, 0.6)
    result = one_gaussian(censored(seen[:, None], limit, error))
    given = stats.CensoredData.left_censored(np.maximum(seen, limit), seen < limit)
    mean, spread = stats.norm.fit(given)
    assert result.means[0, 0] == pytest.approx(mean, abs=1e-3)
    assert np.hypot(result.spreads[0, 0], error) == pytest.approx(spread, abs=1e-3)


def test_a_limit_counts_by_its_probability_given_the_other_values():
    rng = np.random.default_rng(1)
    seen = rng.multivariate_normal([0, 0], [[1, 0.7], [0.7, 2]], 300) + rng.choice([0, 4], (300, 1))
    errors = rng.uniform(0.1, 0.5, seen.shape)
    low, high = seen[:, 0] < 0, seen[:, 0] > 5
    values = np.column_stack([seen[:, 0].clip(0, 5), seen[:, 1]])
    data = UncertainData.from_gaussian(
        values,
        errors,
        upper_limits=low[:, None] & [True, False],
        lower_limits=high[:, None] & [True, False],
    )
    result = usc.gaussian_mixture(data, 2, covariance="full", random_state=0)
    density = first = 0
    for weight, mean, v in zip(result.weights, result.means, result.covariances, strict=True):
        variance = v[1, 1] + errors[:, 1] ** 2
        center = mean[0] + v[0, 1] / variance * (values[:, 1] - mean[1])
        of_truth = v[0, 0] - v[0, 1] ** 2 / variance
        spread = np.sqrt(of_truth + errors[:, 0] ** 2)
        z = (values[:, 0] - center) / spread
        own = np.select(
            [low, high], [stats.norm.cdf(z), stats.norm.sf(z)], stats.norm.pdf(z) / spread
        )
        pull = np.select([low, high], [-stats.norm.pdf(z) / own, stats.norm.pdf(z) / own], z)
        own = own * weight * stats.norm.pdf(values[:, 1], mean[1], np.sqrt(variance))
        density, first = density + own, first + own * (center + of_truth / spread * pull)
    assert_allclose(result.score_samples(data), np.log(density), atol=1e-7)
    assert_allclose(result.denoise(data).mean[:, 0], first / density, atol=1e-5)


def test_several_correlated_limits_in_a_row():
    rng = np.random.default_rng(2)
    seen = rng.normal(rng.normal(size=(3000, 1)), 1, (3000, 3))
    data = censored(seen, 0.3)
    result = one_gaussian(data, covariance="full")
    assert_allclose(result.means[0], seen.mean(axis=0), atol=0.08)
    assert_allclose(result.covariances[0], np.cov(seen.T), atol=0.15)
    row = np.flatnonzero((seen < 0.3).all(axis=1))[0]
    orthant = stats.multivariate_normal(result.means[0], result.covariances[0]).cdf([0.3] * 3)
    assert result.score_samples(data[[row]])[0] == pytest.approx(np.log(orthant), abs=0.01)
    assert (result.labels == 0).all()


@pytest.mark.parametrize("logged", [False, True])
def test_counts_are_poisson_given_their_rates(logged):
    rng = np.random.default_rng(3)
    exposure = 10 ** rng.uniform(-1, 2.3, (400, 1))
    counts = rng.poisson(exposure * rng.gamma(12, 1 / 12, (400, 1)))
    data = UncertainData.from_counts(counts, exposure).rescale(1000)
    result = one_gaussian(data.log10() if logged else data)
    z = np.linspace(-7, 7, 281)

    def log_likelihoods(mean, spread):
        x = mean + spread * z
        rates = (10**x if logged else x.clip(0)) / 1000
        return np.log(
            stats.poisson.pmf(counts, exposure * rates) @ stats.norm.pdf(z) * (z[1] - z[0])
        )

    fitted = np.array([result.means[0, 0], result.spreads[0, 0]])
    scores = result.score_samples(data.log10() if logged else data)
    assert_allclose(scores, log_likelihoods(*fitted), atol=0.06)
    best = optimize.minimize(
        lambda x: -log_likelihoods(*x * fitted).sum(), [1, 1], method="Nelder-Mead", tol=1e-3
    )
    assert_allclose(best.x, 1, atol=0.01)


def test_one_true_rate_is_one_component_however_small_the_areas():
    rng = np.random.default_rng(4)
    exposure = 10 ** rng.uniform(1, 5, (400, 1))
    data = UncertainData.from_counts(rng.poisson(exposure * [1e-3, 4e-3]), exposure)
    result = usc.gaussian_mixture(data, random_state=0)
    assert_allclose(result.means, [[1e-3, 4e-3]], rtol=0.04)
    assert (result.spreads < 0.1 * result.means).all()


def test_components_wrap_around_a_circle_that_they_fill():
    rng = np.random.default_rng(5)
    groups = np.arange(600) % 3
    values = rng.normal(groups[:, None] * [120, 8], [45, 1])
    results = []
    for turn in (0, 100):
        data = UncertainData.from_points(
            np.column_stack([(values[:, 0] + turn) % 360, values[:, 1]])
        )
        data = data.with_period({"x0": 360})
        results.append(
            result := usc.gaussian_mixture(data, 3, covariance="diagonal", random_state=0)
        )
    assert_array_equal(results[0].labels, result.labels)
    assert_allclose(np.sort(result.means[:, 0]), [100, 220, 340], atol=7)
    assert_allclose(result.spreads[:, 0], 45, atol=5)
    images = data.mean[:, None, None] + np.outer([-360, 0, 360], [1, 0])[:, None]
    densities = stats.norm.pdf(images, result.means, result.spreads).prod(axis=-1).sum(axis=1)
    assert_allclose(result.score_samples(data), np.log(densities @ result.weights), atol=1e-6)
    draws = result.sample(1000, 0)[:, 0]
    assert ((draws >= 0) & (draws < 360)).all()


def test_uniform_angles_are_one_component():
    angles = UncertainData.from_points(np.random.default_rng(0).uniform(0, 360, (1000, 1)))
    assert len(usc.gaussian_mixture(angles.with_period(360), random_state=0).weights) == 1


def test_a_component_wholly_under_a_limit_stays_near_it():
    centers = np.array([[1, 9], [6, 3], [14, 6]])
    data = censored(np.random.default_rng(0).normal(centers[np.arange(300) % 3], 0.3), [2, 0], 0.1)
    assert -1 < usc.gaussian_mixture(data, random_state=0).means[:, 0].min() < 1.5


def test_populations_as_weights_are_no_evidence_for_components():
    rng = np.random.default_rng(6)
    values, people = rng.normal(8 * np.eye(3)[np.arange(300) % 3]), 10 ** rng.uniform(2, 6, 300)
    result = usc.gaussian_mixture(values, sample_weight=people, random_state=0)
    assert_allclose(np.sort(result.sizes), np.sort(people.reshape(-1, 3).sum(axis=0)))
