"""How subspace_clustering weighs errors, missing values and the shapes of pdfs."""

import numpy as np
import pytest
from scipy import stats

import usc_native as usc
from usc_native import UncertainData
from usc_native.metrics import class_f1

CENTER = np.array([30.0, 60.0, 45.0])


def one_cluster(rng, n=2000, members=500, spread=1.5):
    truth = rng.uniform(0, 100, (n, 6))
    truth[:members, :3] = rng.normal(CENTER, spread, (members, 3))
    return truth


@pytest.fixture(scope="module")
def fitted():
    rng = np.random.default_rng(0)
    data = UncertainData.from_gaussian(rng.normal(one_cluster(rng), 0.5), 0.5)
    return usc.subspace_clustering(data, random_state=0)


def degree_of_draws(result, draws):
    padded = np.column_stack([draws, np.full((len(draws), 3), 50.0)])
    return result.membership(UncertainData.from_samples(padded[None]))[0, 0]


def test_degrees_are_the_posterior_probabilities_of_the_true_model():
    rng = np.random.default_rng(1)
    truth = one_cluster(rng, 8000, 2000)
    std = np.where(rng.random(truth.shape) < 0.5, rng.uniform(8, 25, truth.shape), 1.0)
    mean = rng.normal(truth, std)
    data = UncertainData.from_gaussian(mean, std)
    degrees = usc.subspace_clustering(data, random_state=0).membership(data)[:, 0]

    x, s = mean[:, :3], std[:, :3]
    background = (stats.norm.cdf(x, 0, s) - stats.norm.cdf(x, 100, s)) / 100
    odds = (stats.norm.pdf(x, CENTER, np.hypot(1.5, s)) / background).prod(axis=1) / 3
    posterior = odds / (1 + odds)
    doubtful = (posterior > 0.1) & (posterior < 0.9)
    assert doubtful.sum() > 500
    assert np.abs(degrees - posterior)[doubtful].mean() < 0.07


def test_a_missing_or_hopeless_value_is_no_evidence(fitted):
    mean = np.array([[np.nan] * 6, [0.0] * 6, [30, 60, np.nan, 1, 1, 1], [30, 60, 5, 1, 1, 1]])
    std = np.array([[1.0], [1e5], [0.5], [0.5]])
    missing, hopeless, partial, contrary = fitted.membership(UncertainData.from_gaussian(mean, std))
    assert missing == pytest.approx(0.25, abs=0.02)
    assert hopeless == pytest.approx(0.25, abs=0.02)
    assert partial > 0.95
    assert contrary < 0.01


def test_modes_count_and_means_do_not(fitted):
    rng = np.random.default_rng(2)
    side = np.repeat([[0], [1]], 20, axis=0)
    around = rng.normal(CENTER - 20 + 40 * side, 0.5)
    half_inside = rng.normal(CENTER + 30 * side, 0.5)
    assert degree_of_draws(fitted, around) < 0.01
    assert degree_of_draws(fitted, half_inside) > 0.95


def test_a_skewed_pdf_does_not_reach_beyond_its_edge(fitted):
    tail = np.random.default_rng(3).exponential(8, (200, 3))
    # Both have their means 14 above the center, and the same variance.
    facing_away = degree_of_draws(fitted, CENTER + 6 + tail)
    assert degree_of_draws(fitted, CENTER + 22 - tail) > max(0.1, 20 * facing_away)


@pytest.mark.parametrize("as_samples", [False, True])
def test_correlated_errors_count_along_their_ridge(fitted, as_samples):
    cov = np.diag([100.0, 100, 1, 1, 1, 1])
    cov[0, 1] = cov[1, 0] = 99.5
    mean = np.array([[38.0, 68, 45, 50, 50, 50], [38, 52, 45, 50, 50, 50]])
    data = UncertainData.from_gaussian(mean, cov=cov)
    if as_samples:
        data = UncertainData.from_samples(data.sample(200, 0))
    along, across = fitted.membership(data)[:, 0]
    assert along > 0.9
    assert across < 0.1


def test_clusters_that_only_the_modes_show():
    rng = np.random.default_rng(4)
    classes = np.repeat([0, 1, 2, -1], 200)
    truth = rng.uniform(0, 100, (800, 8))
    for c in range(3):
        truth[classes == c, 2 * c : 2 * c + 4] = rng.normal(rng.uniform(10, 90, 4), 1, (200, 4))
    alias = rng.uniform(0, 100, (800, 1, 8))
    draws = rng.normal(np.where(rng.random((800, 30, 8)) < 0.5, truth[:, None], alias), 0.5)
    data = UncertainData.from_samples(draws)
    assert class_f1(classes, usc.subspace_clustering(data, random_state=0)) > 0.95


def test_clusters_that_only_the_correlations_show():
    rng = np.random.default_rng(5)
    classes = np.repeat([0, 1, -1], 300)
    truth = rng.uniform(0, 100, (900, 5))
    truth[:600, :4] = rng.normal(np.array([[40, 50, 40, 50], [50, 40, 50, 40]])[classes[:600]], 1)
    # Each object's values are all off by the same unknown amount.
    cov = np.full((5, 5), 64.0) + 0.25 * np.eye(5)
    data = UncertainData.from_gaussian(
        truth + rng.multivariate_normal(np.zeros(5), cov, 900), cov=cov
    )
    assert class_f1(classes, usc.subspace_clustering(data, random_state=0)) > 0.95


def test_objects_that_are_never_present_make_no_cluster():
    points = one_cluster(np.random.default_rng(6))
    data = UncertainData.from_points(points, np.arange(2000) >= 500)
    assert usc.subspace_clustering(data, random_state=0).clusters == ()
