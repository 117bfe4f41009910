"""Whatever a result claims holds against brute force, on input that is made to break the proofs."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import usc_native as usc
from reference import centers as reference

Data = usc.UncertainData
pytestmark = pytest.mark.filterwarnings("ignore:k_.*epsilon=")

ATTACKS = {
    "holes": [reference.with_holes],
    "magnitudes": [reference.with_mixed_magnitudes],
    "holes and magnitudes": [reference.with_mixed_magnitudes, reference.with_holes],
    "table": [reference.as_any_table],
    "table and magnitudes": [reference.as_any_table, reference.with_mixed_magnitudes],
}
seeds = st.integers(0, 2**32 - 1)
fewer = settings(max_examples=max(12, settings().max_examples // 10))


def attacked(seed, attack, metric=None):
    """An instance, some sites, and the options that make those the candidates."""
    rng = np.random.default_rng(seed)
    metrics = reference.METRICS if attack == "holes" else reference.METRICS[:3]
    instance = reference.random_instance(seed, metric or metrics[rng.integers(len(metrics))])
    sites = instance.places
    for change in ATTACKS[attack]:
        instance = change(instance, rng)
    if instance.metric == "given":
        return instance, np.arange(instance.places.shape[1]), {}
    sites = np.r_[sites, np.nan_to_num(instance.places)]
    sites = sites[rng.permutation(len(sites))[:6]]
    return instance, sites, {"candidates": sites} | ({} if metric else {"metric": instance.metric})


def check_claims(result, instance, best):
    """`best` is the cost of some k centers."""
    labels = result.labels if result.assigned else None
    # Trigonometry rounds, on the scale of the Earth.
    slack = 1e-9 * best + 1e-7 * (instance.metric == "haversine")
    cost = instance.cost(result.centers, result.objective, labels)
    assert result.cost == pytest.approx(cost, rel=1e-9, abs=slack)
    if result.lower_bound is not None:
        assert result.lower_bound <= best + slack
        assert len(result.centers) > result.k or result.lower_bound <= cost + slack
    if result.guarantee is not None:
        assert cost <= result.guarantee * (best + slack)
    elif result.epsilon_proved:
        assert cost <= (1 + result.epsilon) * (best + slack)
    if "  the best possible" in repr(result):
        assert cost <= best + 20 * slack
    assert "budget" not in repr(result) or result.center_indices is None


@pytest.mark.parametrize("attack", ATTACKS)
@pytest.mark.parametrize("objective", ["means", "median", "center"])
@given(seed=seeds, k=st.integers(1, 3), assigned=st.booleans())
def test_among_candidates(objective, attack, seed, k, assigned):
    instance, sites, options = attacked(seed, attack, "euclidean" if objective == "means" else None)
    options |= {"certify": True} if objective == "center" else {"epsilon": 0.01}
    method = getattr(usc, f"k_{objective}")
    result = method(instance.data, k, assigned=assigned, random_state=seed, **options)
    check_claims(result, instance, instance.optimum(sites, k, objective, assigned))


@pytest.mark.parametrize("attack", list(ATTACKS)[:3])
@pytest.mark.parametrize("objective", ["means", "median", "center"])
@given(seed=seeds, k=st.integers(1, 3), assigned=st.booleans())
@fewer
def test_anywhere(objective, attack, seed, k, assigned):
    instance, sites, options = attacked(seed, attack, "euclidean" if objective == "means" else None)
    options |= {"candidates": None, "assigned": assigned}
    method = getattr(usc, f"k_{objective}")
    result = method(instance.data, k, certify=True, n_init=1, random_state=seed, **options)
    rival = method(instance.data, k, n_init=2, random_state=seed + 1, **options)
    sites = np.r_[sites, rival.centers]
    check_claims(result, instance, instance.optimum(sites, k, objective, assigned))


@pytest.mark.parametrize("attack", ATTACKS)
@pytest.mark.parametrize("method", [usc.k_center_bicriteria, usc.k_center_constant_factor])
@given(seed=seeds, k=st.integers(1, 2))
def test_guarantees(method, attack, seed, k):
    instance, sites, options = attacked(seed, attack)
    result = method(instance.data, k, random_state=seed, **options)
    check_claims(result, instance, instance.optimum(sites, k, "center", assigned=False))


def test_a_table_that_is_no_metric_gets_no_guarantee_in_advance():
    table = np.where(np.random.default_rng(0).random((4500, 200)) < 0.1, 1.0, 1000.0)
    table[:, :15] = 1000
    table[np.arange(4500), np.arange(4500) % 15] = 1
    result = usc.k_center_constant_factor(Data.from_distances(table), 15, random_state=0)
    assert result.cost <= result.guarantee
    assert result.epsilon_proved or "break the triangle inequality" in repr(result)


@pytest.mark.parametrize("huge", [1e20, 1e170, -1e299])
@pytest.mark.parametrize("candidates", [None, "locations"])
@pytest.mark.parametrize("method", [usc.k_means, usc.k_median, usc.k_center])
def test_one_huge_value_changes_nothing_else(method, candidates, huge):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(45, 2)) + 30 * (np.arange(45) % 3)[:, None]
    options = {"candidates": candidates, "n_init": 2, "random_state": 0}
    alone = method(points, 3, **options)
    result = method(np.r_[points, [[huge, 0]]], 4, **options)
    assert result.cost == pytest.approx(alone.cost, rel=0.01)
    assert sorted(result.sizes) == [1, 15, 15, 15]
    assert (alone.predict(np.r_[points, [[1.7e308, 0]]])[:-1] == alone.labels).all()


@pytest.mark.parametrize("certify", [False, True])
def test_squares_that_no_float_can_compare_are_refused(certify):
    points = [[0.0], [1e-9], [3e-9], [1.7e308]]
    with pytest.raises(ValueError, match="squares cannot be compared"):
        usc.k_means(points, 2, certify=certify)
    assert_allclose(usc.k_median(points, 2).cost, 3e-9)
    assert_allclose(usc.expected_cost(points, [[0], [1.7e308]], "means"), 1e-17)


@pytest.mark.parametrize("seed", range(5))
def test_huge_distances_do_not_blind_the_swaps(seed):
    x, island = np.random.default_rng(seed).standard_cauchy(60), np.arange(60) % 3
    table = np.where(island[:, None] == island, abs(x[:, None] - x), 1e30)
    best = sum(table[island == i].sum(axis=0).min() for i in range(3))
    for rows in (table, np.r_[table, np.full((1, 60), 1e30)]):
        result = usc.k_median(Data.from_distances(rows), 3, n_init=1, random_state=seed)
        assert table[:, result.centers].min(axis=1).sum() == pytest.approx(best)


@pytest.mark.parametrize("n", [300, 40_000])
@pytest.mark.parametrize("huge", [1e9, 1e30, 1e200])
def test_an_outlier_that_gets_no_center_leaves_the_medians_in_place(n, huge):
    rng = np.random.default_rng(0)
    noise, truth = rng.normal(size=(n, 2)), np.array([[0, 0], [20, 0], [0, 20]])
    result = usc.k_median(np.r_[noise, [[huge, huge]]], 1, n_init=1, random_state=0)
    assert_allclose(result.centers, 0, atol=0.2)
    points = np.r_[noise + truth[np.arange(n) % 3], [[huge, huge]]]
    result = usc.k_median(points, 3, candidates=points[:-1], n_init=1, random_state=0)
    assert reference.distances(truth, result.centers).min(axis=1).max() < 0.5


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_nothing_is_claimed_of_a_cost_that_no_float_holds(scale):
    points = scale * np.random.default_rng(0).normal(size=(9, 2))
    result = usc.k_means(points, 2, epsilon=0.1, random_state=0)
    assert result.epsilon_proved is False
    assert "best possible" not in repr(result)


def test_a_sample_never_proves_the_best_possible():
    # One wide object decides the cost, so the sample's is often above the truth.
    data = Data.from_gaussian(np.zeros((300, 1)), np.r_[1e6, np.ones(299)][:, None])
    for seed in range(20):
        result = usc.k_median(data, 1, epsilon=0.001, random_state=seed)
        assert result.lower_bound < result.cost
        assert "allowance for sampling" in repr(result)
