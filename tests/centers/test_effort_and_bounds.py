"""What more work buys, and the bounds for free centers."""

from itertools import product

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import usc_native as usc

Data = usc.UncertainData
METHODS = [usc.k_means, usc.k_median, usc.k_center]
POINTS = np.random.default_rng(0).random((90, 2))


@pytest.mark.native
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("candidates", [None, "locations"])
def test_more_work_is_never_worse(method, candidates):
    options = [{"n_init": 1}, {}, {"n_init": 3}, {"n_init": 3, "effort": 2}]
    costs = [method(POINTS, 20, candidates=candidates, random_state=0, **x).cost for x in options]
    assert np.all(np.diff(costs) <= 1e-12)


@pytest.mark.native
@pytest.mark.parametrize("method", METHODS)
def test_free_centers_are_no_worse_than_the_locations(method):
    free, listed = (method(POINTS, 30, candidates=x, random_state=0) for x in (None, "locations"))
    assert free.cost <= listed.cost * (1 + 1e-12)


def test_the_covering_search_finds_a_perfect_tiling():
    grid = np.array(list(product(range(12), repeat=2)), dtype=float)
    result = usc.k_center(grid, 16, metric="chebyshev", candidates="locations", random_state=0)
    assert result.cost == 1


def test_many_centers_reach_the_bound_of_the_linear_program():
    points = np.random.default_rng(1).random((300, 2))
    table = cdist(points, points)
    result = usc.k_median(Data.from_distances(table), 60, certify=True, random_state=0)
    assert result.cost == pytest.approx(table[:, result.centers].min(axis=1).sum())
    assert 0 <= result.gap < 1e-3


@pytest.mark.parametrize("seed", range(3))
def test_the_semidefinite_bound_is_below_the_optimum(seed, backend):
    """Copies change no optimum, but put the instance beyond the exact methods."""
    rng = np.random.default_rng(seed)
    points, weights = rng.normal(size=(8, 9)), rng.uniform(0.2, 3, 8)
    members = np.array(list(product(range(3), repeat=8)))[:, None] == np.arange(3)[:, None]
    masses, sums = members @ weights, members @ (weights[:, None] * points)
    explained = ((sums**2).sum(axis=2) / np.maximum(masses, 1e-300)).sum(axis=1)
    optimum = 4 * (weights @ (points**2).sum(axis=1) - explained.max())
    copies = {"sample_weight": weights.repeat(4), "certify": True, "random_state": 0}
    result = usc.k_means(points.repeat(4, axis=0), 3, **copies)
    assert 0.9 * optimum < result.lower_bound <= optimum


@pytest.mark.native
@pytest.mark.parametrize("assigned", [True, False])
def test_gaussians_in_many_columns_have_a_bound(assigned):
    data = Data.from_gaussian(np.random.default_rng(2).normal(size=(60, 7)), 0.5)
    result = usc.k_median(data, 3, assigned=assigned, n_init=1, certify=True, random_state=0)
    assert result.cost / 2 < result.lower_bound < result.cost


@pytest.mark.native
def test_bicriteria_keeps_no_spare_center():
    rng = np.random.default_rng(3)
    data = Data.from_points(rng.random((80, 2)), rng.random(80))
    result = usc.k_center_bicriteria(data, 3, epsilon=1e-3, random_state=0)
    assert 3 <= len(result.centers) <= 6
    for c in range(len(result.centers) if len(result.centers) > 3 else 0):
        cost = usc.expected_cost(data, np.delete(result.centers, c, axis=0), "center")
        assert cost > result.guarantee * result.lower_bound * (1 - 1e-8)


@pytest.mark.parametrize("assigned", [True, False])
def test_many_draws_are_priced_in_full(assigned):
    draws = np.random.default_rng(4).normal(size=(6, 400, 2)) + 20 * np.arange(6)[:, None, None]
    data = Data.from_samples(draws)
    result = usc.k_center(data, 6, assigned=assigned, n_init=1, random_state=0)
    assert result.cost == pytest.approx(usc.expected_cost(data, result.centers, "center"))
    assert result.cost < 1.03 * usc.expected_cost(data, data.mean, "center")
