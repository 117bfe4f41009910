"""Every bound and ratio, against brute force."""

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
    assert result.lower_bound <= optimum * ROUNDING
    if objective != "center" or not assigned:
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
@pytest.mark.parametrize("seed", range(16))
def test_free_centers(objective, seed):
    instance, _, _, k = setting(seed, objective)
    assigned = seed % 2 == 0
    result = fit(objective, instance.data, k, instance.metric, assigned=assigned, certify=True)
    check_report(result, instance, objective)
    # A bound is cut off at the cost, so an unsound one shows as a cost that other centers beat.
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
