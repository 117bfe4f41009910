"""FDBSCAN where columns wrap, and where rows have weights."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.stats import norm
from sklearn.cluster import DBSCAN

import usc_native as usc
from reference import fdbscan as oracle
from usc_native import UncertainData
from usc_native.sklearn import FDBSCAN


@pytest.mark.parametrize(
    ("n", "atoms", "periods", "eps", "spread", "threshold"),
    [
        (500, 1, [10, 10], 0.5, 0, 0.5),
        (300, 1, [3, None, 3, 3, 3, 3, 3, 3, 3], 1.8, 0, 0.5),
        (150, 3, [10, None], 0.9, 0.2, 0.4),
        (60, 4, [2, 10], 0.9, 0.7, 0.5),
        (12, 5, [2], 0.8, 0.5, 0.85),
    ],
)
def test_a_torus_equals_the_oracle(backend, n, atoms, periods, eps, spread, threshold):
    rng = np.random.default_rng(0)
    sides = [period or 10 for period in periods]
    samples = rng.uniform(0, sides, (n, len(sides)))[:, None]
    samples = (samples + rng.normal(0, spread, (n, atoms, len(sides)))) % sides
    data = UncertainData.from_samples(samples).with_period(periods)
    close = oracle.closeness(samples, np.full((n, atoms), 1 / atoms), eps, periods)
    labels, core = oracle.clusters(close, data.mean, 4, threshold, periods)
    result = usc.fdbscan(data, eps, min_samples=4, threshold=threshold)
    assert 0 < core.sum() < n
    assert_array_equal(result.core, core)
    assert_array_equal(result.labels, labels)


@pytest.mark.parametrize(("gap", "error", "eps"), [(4, 2, 5), (170, 60, 160)])
def test_errors_reach_both_ways_round(backend, gap, error, eps):
    data = UncertainData.from_gaussian([[359.0], [gap - 1.0]], error).with_period(360)
    apart = norm(gap + np.array([-360, 0, 360]), error * 2**0.5)
    chance = (apart.cdf(eps) - apart.cdf(-eps)).sum()
    for threshold, linked in ((chance - 0.05, True), (chance + 0.05, False)):
        result = usc.fdbscan(data, eps, min_samples=2, threshold=threshold, random_state=0)
        assert result.core.tolist() == [linked] * 2


def test_weights_count_as_in_scikit_learn():
    rng = np.random.default_rng(0)
    points, counts = rng.uniform(0, 10, (300, 2)), rng.choice([0, 0.5, 1, 2, 7], 300)
    labels, core = oracle.clusters(
        oracle.closeness(points[:, None], np.ones((300, 1)), 0.5), points, 6, 1, counts=counts
    )
    model = FDBSCAN(0.5, min_samples=6).fit(points, sample_weight=counts)
    theirs = DBSCAN(0.5, min_samples=6).fit(points, sample_weight=counts)
    assert_array_equal(model.core_sample_indices_, theirs.core_sample_indices_)
    assert_array_equal(model.result_.core, core)
    assert_array_equal(model.labels_, labels)
    with pytest.raises(ValueError, match=r"sample_weight .* row 1"):
        usc.fdbscan(points[:2], 1, sample_weight=[1, -1])
