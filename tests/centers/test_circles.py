"""Centers where columns wrap, against brute force under the periodic distance."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import usc_native as usc
from reference import centers as reference
from reference.circles import shorter_way
from usc_native import UncertainData

few = settings(max_examples=settings().max_examples // 2)
seeds = st.integers(0, 10**6)
OBJECTIVES = ["means", "median", "center"]


def on_torus(seed, objective):
    rng = np.random.default_rng(seed + 1)
    metric = "euclidean" if objective == "means" else reference.METRICS[rng.integers(3)]
    instance = reference.random_instance(seed, metric)
    if rng.random() < 0.25:
        instance = reference.with_holes(instance, rng)
    d = instance.places.shape[1]
    periods = [10, *([None, 7, 30][i] for i in rng.integers(3, size=d - 1))]
    options = {"random_state": 0} | ({} if objective == "means" else {"metric": metric})
    return replace(instance, periods=periods), int(rng.integers(1, 4)), options


def check_report(result, instance, objective):
    labels = np.maximum(result.labels, 0) if result.assigned else None
    slack = 1e-12 * sum(w.sum() for w in instance.weights)
    cost = instance.cost(result.centers, objective, labels)
    assert result.cost == pytest.approx(cost, rel=1e-9, abs=slack)
    start = instance.data._schema.periods.starts[0]
    assert start <= result.centers[:, 0].min() <= result.centers[:, 0].max() < start + 10
    return cost, slack


@pytest.mark.parametrize("objective", OBJECTIVES)
@few
@given(seed=seeds, assigned=st.booleans())
def test_candidates_give_the_optimum_and_its_cost(objective, seed, assigned):
    instance, k, options = on_torus(seed, objective)
    sites = np.random.default_rng(seed).uniform(-12, 12, (5, len(instance.periods)))
    method = getattr(usc, f"k_{objective}")
    result = method(instance.data, k, assigned=assigned, candidates=sites, certify=True, **options)
    cost, slack = check_report(result, instance, objective)
    best = instance.optimum(sites, k, objective, assigned)
    assert result.lower_bound <= best * (1 + 1e-9) + slack
    assert cost <= best * (1.1 if objective == "center" else 1 + 1e-6) + slack
    labels = result.labels if assigned else None
    priced = usc.expected_cost(instance.data, result.centers, objective, labels=labels, **options)
    assert priced == pytest.approx(cost, rel=1e-9, abs=slack)


@pytest.mark.parametrize("objective", OBJECTIVES)
@settings(max_examples=settings().max_examples // 5)
@given(seed=seeds, assigned=st.booleans())
def test_no_free_centers_beat_the_bound(objective, seed, assigned):
    instance, k, options = on_torus(seed, objective)
    method = getattr(usc, f"k_{objective}")
    result = method(instance.data, k, assigned=assigned, certify=True, n_init=1, **options)
    cost, slack = check_report(result, instance, objective)
    others = np.random.default_rng(seed).uniform(-5, 5, (4, len(instance.periods)))
    sites = np.vstack([np.nan_to_num(instance.places[:5]), others])
    rival = min(cost, instance.optimum(sites, k, objective, assigned))
    assert result.lower_bound <= rival * (1 + 1e-9) + slack


@pytest.mark.parametrize("method", [usc.k_center_bicriteria, usc.k_center_constant_factor])
@few
@given(seed=seeds)
def test_guarantees_hold(method, seed):
    instance, k, options = on_torus(seed, "center")
    sites = np.random.default_rng(seed).uniform(-12, 12, (6, len(instance.periods)))
    result = method(instance.data, k, candidates=sites, **options)
    cost, slack = check_report(result, instance, "center")
    assert cost <= result.guarantee * instance.optimum(sites, k, "center", False) * 1.000001 + slack


@pytest.mark.parametrize(("objective", "power"), [("means", 2), ("median", 1)])
@pytest.mark.parametrize("k", [1, 3])
def test_a_full_circle_is_solved_as_well_as_its_best_cut(objective, power, k):
    angles = np.sort(np.random.default_rng(k).uniform(0, 360, 16))
    middle = np.mean if power == 2 else np.median
    twice = np.append(angles, angles + 360)
    arcs = {
        (a, b): (np.abs(twice[a:b] - middle(twice[a:b])) ** power).sum()
        for a in range(31)
        for b in range(a + 1, min(a + 17, 33))
    }
    cuts = [c for c in product(range(16), repeat=k) if list(c) == sorted(set(c))]
    best = min(sum(arcs[arc] for arc in zip(c, [*c[1:], c[0] + 16], strict=True)) for c in cuts)
    data = UncertainData.from_points(angles[:, None]).with_period(360)
    result = getattr(usc, f"k_{objective}")(data, k, certify=True, random_state=0)
    assert result.cost == pytest.approx(best, rel=1e-6)
    assert 0.95 * best <= result.lower_bound <= best


def test_atoms_half_a_turn_apart_are_on_no_line():
    data = UncertainData.from_samples([[[-5.0], [5.0], [0.0]]], [[0.125, 0.125, 0.75]])
    result = usc.k_means(data.with_period(10), 1, certify=True, random_state=0)
    assert result.lower_bound <= result.cost == pytest.approx(0.75 * 0.25 * 25)


@pytest.mark.parametrize("atoms", [1, 3])
def test_many_columns_get_a_bound_by_chords(atoms):
    rng = np.random.default_rng(0)
    values = rng.normal(np.repeat(rng.uniform(0, 360, (3, 8)), 20, axis=0), 15)
    data = UncertainData.from_samples(rng.normal(values[:, None], 10, (60, atoms, 8)))
    result = usc.k_means(
        data.with_period(360),
        3,
        n_init=1,
        certify=True,
        random_state=0,
    )
    assert 0.9 * result.cost < result.lower_bound < result.cost


def spread_round(turn, kind):
    rng = np.random.default_rng(0)
    values = np.column_stack([rng.uniform(0, 360, 60) + turn, rng.normal(0, 30, 60)])
    draws = values[:, None] + rng.normal(0, 20, (60, 4, 2))
    values[:, 0] %= 360
    draws[..., 0] %= 360
    data = {
        "points": UncertainData.from_points(values),
        "samples": UncertainData.from_samples(draws),
        "errors": UncertainData.from_gaussian(values, 9.0),
    }
    return data[kind].with_period([360, None])


@pytest.mark.parametrize("kind", ["points", "samples", "errors"])
@pytest.mark.parametrize("method", [usc.k_means, usc.k_median, usc.k_center])
def test_turning_a_column_turns_the_centers(method, kind):
    first, second = (method(spread_round(x, kind), 3, n_init=1, random_state=0) for x in (0, 137.3))
    assert_array_equal(first.labels, second.labels)
    assert first.cost == pytest.approx(second.cost, rel=1e-3)
    moved = shorter_way(second.centers - first.centers - [137.3, 0], [360, None])
    assert np.abs(moved).max() < 1


@pytest.mark.parametrize("metric", reference.METRICS[:3])
def test_labels_and_distances_go_round(backend, metric):
    data, new = spread_round(0, "points"), spread_round(50, "points").mean + np.array([720, 0])
    result = usc.k_median(data, 4, metric=metric, fixed=[[-1, 0]], n_init=1, random_state=0)
    table = reference.distances(new, result.centers, metric, [360, None])
    assert_array_equal(result.centers[0], [359, 0])
    assert_allclose(result.distances(new), table, atol=1e-9)
    assert_array_equal(result.predict(new), table.argmin(axis=1))


@pytest.mark.parametrize("pdf", [stats.norm(0, 80), stats.norm(0, 900), stats.uniform(-250, 500)])
def test_wide_errors_cost_what_they_do_on_the_circle(pdf):
    values = np.array([[10.0], [100.0], [200.0], [340.0]])
    if pdf.dist.name == "norm":
        data = UncertainData.from_gaussian(values, pdf.std()).with_period(360)
    else:
        data = UncertainData.from_intervals(values - 250, values + 250).with_period(360)
    result = usc.k_means(data, 2, random_state=0)
    errors = pdf.ppf((np.arange(20_000) + 0.5) / 20_000)
    gaps = np.abs(shorter_way((values - result.centers.T)[..., None] + errors, [360]))
    squares = (gaps**2).mean(axis=2)
    assert_allclose(result.distances(data) ** 2, squares, rtol=1e-3)
    assert_allclose(result.to_frame()["distance"] ** 2, squares.min(axis=1), rtol=1e-3)
    assert result.cost == pytest.approx(squares.min(axis=1).sum(), rel=1e-3)
    cost = usc.expected_cost(data, result.centers, "median", labels=[0] * 4, random_state=0)
    assert cost == pytest.approx(gaps[:, 0].mean(axis=1).sum(), abs=4 * cost.standard_error + 0.1)


@pytest.mark.parametrize("method", [usc.k_means, usc.k_median])
def test_a_field_across_zero_is_the_field_unwrapped(method):
    values = np.random.default_rng(0).normal([[-3, 0], [0, 5], [3, 0]], 0.5, (30, 3, 2))
    values = values.reshape(-1, 2)
    straight = method(UncertainData.from_gaussian(values, 0.1), 3, random_state=0)
    values[:, 0] %= 360
    data = UncertainData.from_gaussian(values, 0.1).with_period([360, None])
    result = method(data, 3, random_state=0)
    assert_array_equal(result.labels, np.arange(90) % 3)
    assert result.cost == pytest.approx(straight.cost, rel=1e-6)


def test_constraints_go_round():
    data = UncertainData.from_points([[23.0], [1.0], [0.0], [7.0], [9.0], [16.0]]).with_period(24)
    assert usc.k_center(data, 3, max_distance=1.001, random_state=0).cost == pytest.approx(1, 1e-3)
    assert usc.k_median(data, 3, max_distance=1, candidates=[[0], [8], [16], [22]]).cost == 4
    result = usc.k_means(data, 2, capacity=3, random_state=0)
    assert result.cost == pytest.approx(2 + np.var([7, 9, 16]) * 3)


def test_the_sphere_wraps_longitude_alone():
    places = UncertainData.from_points([[10.0, 350.0], [10.0, 354.0], [10.0, 2.0]])
    result = usc.k_median(places.with_period([None, 360]), 1, metric="haversine")
    assert_allclose(result.centers, [[10, 354]])
    for periods in ([180, None], [None, 24]):
        with pytest.raises(ValueError, match=r"'x\d' has the period .* metric='haversine'"):
            usc.k_median(places.with_period(periods), 1, metric="haversine")
