"""Every bound and ratio, against brute force."""

from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import usc_native as usc
from reference import centers as reference

seeds = st.integers(0, 10**6)
ROUNDING = 1 + 1e-9


def fit(objective, data, k, metric, **options):
    metrics = {} if objective == "means" else {"metric": metric}
    return getattr(usc, f"k_{objective}")(data, k, random_state=0, **metrics, **options)


def setting(seed, objective):
    instance = reference.random_instance(seed, "euclidean" if objective == "means" else None)
    rng = np.random.default_rng(seed + 1)
    own = rng.random() < 0.5
    sites = instance.places if own else rng.uniform(-6, 6, (6, instance.places.shape[1]))
    return instance, sites, "locations" if own else sites, int(rng.integers(1, 4))


def check_report(result, instance, objective):
    labels = result.labels if result.assigned else None
    cost = instance.cost(result.centers, objective, labels)
    # Degrees do not survive the trip to the sphere and back to the last bit.
    slack = 1e-9 * sum(w.sum() for w in instance.weights)
    assert result.cost == pytest.approx(cost, rel=1e-9, abs=slack)


@pytest.mark.parametrize("objective", ["means", "median", "center"])
@given(seed=seeds, assigned=st.booleans())
def test_candidate_centers(objective, seed, assigned):
    instance, sites, candidates, k = setting(seed, objective)
    options = {"certify": True} if objective == "center" else {"epsilon": 0}
    result = fit(
        objective,
        instance.data,
        k,
        instance.metric,
        assigned=assigned,
        candidates=candidates,
        **options,
    )
    optimum = instance.optimum(sites, k, objective, assigned)
    check_report(result, instance, objective)
    assert np.array_equal(result.centers, sites[result.center_indices])
    assert len(result.centers) == k
    assert len(set(result.center_indices)) == min(k, len(sites))
    assert result.lower_bound <= optimum * ROUNDING
    assert result.cost <= optimum * (1 + 1e-8)
    assert result.epsilon_proved is not False


@pytest.mark.parametrize("objective", ["means", "median", "center"])
@given(seed=seeds, assigned=st.booleans())
def test_given_distances(objective, seed, assigned):
    instance, sites, _, k = setting(seed, objective)
    result = fit(
        objective, instance.as_distances(sites), k, "euclidean", assigned=assigned, certify=True
    )
    labels = result.labels if assigned else None
    assert result.cost == pytest.approx(
        instance.cost(sites[result.centers], objective, labels), rel=1e-9, abs=0
    )
    assert result.lower_bound <= instance.optimum(sites, k, objective, assigned) * ROUNDING


@pytest.mark.parametrize("objective", ["means", "median", "center"])
@pytest.mark.parametrize("seed", range(10))
def test_free_centers(objective, seed):
    instance, _, _, k = setting(seed, objective)
    assigned = seed % 2 == 0
    result = fit(objective, instance.data, k, instance.metric, assigned=assigned, certify=True)
    check_report(result, instance, objective)
    sites = np.concatenate([instance.places, result.centers, [instance.places.mean(axis=0)]])
    assert result.lower_bound <= instance.optimum(sites, k, objective, assigned) * ROUNDING + 1e-300
    at_atoms = instance.optimum(instance.places, k, objective, assigned)
    assert result.cost <= at_atoms * 1.001 + 1e-9 * sum(w.sum() for w in instance.weights)


@given(seed=seeds, epsilon=st.sampled_from([0.01, 0.1, 1.0]))
def test_bicriteria(seed, epsilon):
    instance, sites, candidates, k = setting(seed, "center")
    result = usc.k_center_bicriteria(
        instance.data,
        k,
        epsilon=epsilon,
        metric=instance.metric,
        candidates=candidates,
        random_state=0,
    )
    optimum = instance.optimum(sites, k, "center", False)
    check_report(result, instance, "center")
    assert result.guarantee <= (1 if instance.is_points else 1.582) + epsilon
    assert result.cost <= result.guarantee * optimum * ROUNDING
    assert result.lower_bound <= optimum * ROUNDING


@given(seed=seeds)
def test_constant_factor(seed):
    instance, sites, candidates, k = setting(seed, "center")
    result = usc.k_center_constant_factor(
        instance.data, k, metric=instance.metric, candidates=candidates, random_state=0
    )
    check_report(result, instance, "center")
    assert len(result.centers) <= 2 * k
    assert result.guarantee <= 12.1
    assert result.cost <= result.guarantee * instance.optimum(sites, k, "center", False) * ROUNDING


def best_expected_max(table, p, k):
    """For points: the cheapest of all sets of k columns."""
    subsets = np.array(list(combinations(range(table.shape[1]), k)))
    reached = table.T[subsets].min(axis=1)
    order = np.argsort(-reached, axis=1)
    none_farther = np.cumprod(np.c_[np.ones(len(order)), 1 - p[order][:, :-1]], axis=1)
    return (np.take_along_axis(reached, order, 1) * p[order] * none_farther).sum(axis=1).min()


@pytest.mark.parametrize("seed", range(8))
def test_k_center_beyond_the_sizes_that_it_enumerates(seed):
    rng = np.random.default_rng(seed)
    points, sites = rng.normal(size=(60, 2)), rng.normal(size=(28, 2))
    p = [np.ones(60), rng.random(60), rng.random(60) ** 8, 1e-12 * rng.random(60)][seed % 4]
    data, options = (
        usc.UncertainData.from_points(points, p),
        {"candidates": sites, "random_state": 0},
    )
    optimum = best_expected_max(reference.distances(points, sites), p, 4)
    exact = usc.k_center(data, 4, certify=True, **options)
    assert optimum / 1.1 <= exact.lower_bound <= optimum * ROUNDING
    assert exact.cost <= 1.01 * optimum
    more = usc.k_center_bicriteria(data, 4, epsilon=1e-4, **options)
    assert more.cost <= 1.0001 * optimum
    assert more.guarantee == 1.0001
    double = usc.k_center_constant_factor(data, 4, **options)
    assert double.cost <= optimum * ROUNDING


@pytest.mark.parametrize("seed", range(5))
def test_epsilon_branches_where_the_bound_alone_falls_short(seed):
    # Random costs leave a wide gap between the best solution and the best Lagrangian bound.
    table = np.random.default_rng(seed).random((60, 24))
    optimum = table.T[np.array(list(combinations(range(24), 4)))].min(axis=1).sum(axis=1).min()
    data = usc.UncertainData.from_distances(table)
    assert usc.k_median(data, 4, certify=True, random_state=0).gap > 0.001
    result = usc.k_median(data, 4, epsilon=0, n_init=1, random_state=0)
    assert result.epsilon_proved
    assert result.cost == pytest.approx(optimum)
    assert result.lower_bound <= optimum


@pytest.mark.parametrize("d", [1, 2, 20])
def test_free_k_means_is_solved_exactly_when_small(d):
    rng = np.random.default_rng(d)
    points, p = rng.normal(size=(9, d)), rng.random(9)
    members = (np.array(list(product(range(3), repeat=9)))[:, None] == np.arange(3)[:, None]) * p
    explained = ((members @ points) ** 2).sum(axis=2) / np.maximum(members.sum(axis=2), 1e-300)
    optimum = p @ (points**2).sum(axis=1) - explained.sum(axis=1).max()
    result = usc.k_means(usc.UncertainData.from_points(points, p), 3, epsilon=1e-6, n_init=1)
    assert result.epsilon_proved
    assert result.lower_bound <= optimum
    assert result.cost == pytest.approx(optimum)


@pytest.mark.parametrize("metric", reference.METRICS)
def test_free_k_median_is_proved_in_the_plane(metric):
    points = np.random.default_rng(0).normal(size=(60, 2)) * 10
    result = usc.k_median(points, 3, metric=metric, epsilon=0.02, random_state=0)
    assert result.epsilon_proved
    assert 0 < result.gap <= 0.02


def test_a_weak_bound_is_not_blamed_on_the_budget():
    points = np.random.default_rng(0).normal(size=(60, 30))
    with pytest.warns(RuntimeWarning, match="epsilon=0.001 was not proved, as no lower bound"):
        result = usc.k_means(points, 4, epsilon=0.001, random_state=0)
    assert result.epsilon_proved is False
    assert "budget" not in repr(result)


def test_assigned_euclidean_k_median_proves_three_in_any_dimension():
    data = usc.UncertainData.from_samples(np.random.default_rng(0).normal(size=(50, 4, 30)))
    assert usc.k_median(data, 4, epsilon=2, random_state=0).epsilon_proved
