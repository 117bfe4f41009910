"""The density behind subspace_clustering, and the figures that it gives for each cluster."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import usc_native as usc
from usc_native import UncertainData

CENTER = np.array([3.0, -2])
COVARIANCE = np.array([[0.09, 0.06], [0.06, 0.16]])


def cluster_in_a_field(rng, n=2000, members=400):
    truth = rng.normal(0, 4, (n, 3))
    truth[:members, :2] = rng.multivariate_normal(CENTER, COVARIANCE, members)
    errors = rng.uniform(0.1, 0.5, truth.shape)
    return UncertainData.from_gaussian(rng.normal(truth, errors), errors), truth


def test_the_density_integrates_to_one_through_the_warps():
    rng = np.random.default_rng(0)
    points = np.exp(rng.normal(np.arange(1000)[:, None] % 2 * [3, 0], [0.5, 0.7]))
    result = usc.subspace_clustering(points, random_state=0)
    axes = np.r_[-np.geomspace(3, 1e-3, 60), np.geomspace(1e-3, 3000, 500)]
    grid = np.stack(np.meshgrid(axes, axes), axis=-1).reshape(-1, 2)
    cells = np.outer(np.gradient(axes), np.gradient(axes)).ravel()
    assert np.exp(result.score_samples(grid)) @ cells == pytest.approx(1, abs=0.01)
    for drawn, given in zip(result.sample(5000, 0).T, points.T, strict=True):
        assert stats.ks_2samp(drawn, given).statistic < 0.05


def test_a_wide_table_has_about_the_density_of_its_factor_model():
    rng = np.random.default_rng(1)
    loadings = rng.normal(size=(2, 80))
    points = rng.normal(size=(3000, 2)) @ loadings + rng.normal(size=(3000, 80))
    result = usc.subspace_clustering(points, random_state=0)
    covariance = loadings.T @ loadings + np.eye(80)
    new = np.where(np.arange(80) < 30, np.nan, points[:50])
    expected = stats.multivariate_normal(cov=covariance[30:, 30:]).logpdf(new[:, 30:])
    assert np.abs(result.score_samples(new) - expected).mean() < 0.5
    filled = new[:, 30:] @ np.linalg.solve(covariance[30:, 30:], covariance[30:, :30])
    assert (result.denoise(new).mean[:, :30] - filled).std() < 0.2 * filled.std()
    assert_allclose(np.cov(result.sample(20_000, 0).T), covariance, atol=0.7)


def test_denoised_values_are_nearer_the_truth_and_know_how_near():
    data, truth = cluster_in_a_field(np.random.default_rng(2), 5000, 2000)
    result = usc.subspace_clustering(data, random_state=0)
    denoised = result.denoise(data)
    before, after = (x.mean[:2000, :2] - truth[:2000, :2] for x in (data, denoised))
    assert after.std() < 0.75 * before.std()
    assert (after / denoised.std[:2000, :2]).std() == pytest.approx(1, abs=0.1)
    partial = result.denoise([[3.0, np.nan, 0.1]])
    assert_array_equal(partial.mean[0, ::2], [3, 0.1])
    assert partial.mean[0, 1] == pytest.approx(-2, abs=0.5)


def test_degrees_are_calibrated_and_error_bars_cover():
    degrees, scores, covariances = [], [], []
    for seed in range(25):
        data, _ = cluster_in_a_field(np.random.default_rng(seed))
        result = usc.subspace_clustering(data, random_state=0)
        (cluster,) = result.clusters
        degrees.append(result.membership(data)[:, 0])
        covariances.append(cluster.covariance)
        scores.append(
            [
                *(cluster.center - CENTER) / cluster.center_error,
                *(cluster.spread - np.diag(COVARIANCE) ** 0.5) / cluster.spread_error,
                (cluster.size - 400) / cluster.size_error,
            ]
        )
    assert_allclose(np.mean(covariances, axis=0), COVARIANCE, atol=0.01)
    assert_allclose(np.sqrt(np.mean(np.square(scores), axis=0)), 1, atol=0.4)
    degree = np.concatenate(degrees)
    bins = np.minimum(4 * degree, 3).astype(int)
    excess = degree - np.tile(np.arange(2000) < 400, 25)
    assert_allclose(np.bincount(bins, excess) / np.bincount(bins), 0, atol=0.07)
