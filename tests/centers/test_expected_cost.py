import pickle
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import usc_native as usc
from reference import centers as reference

OBJECTIVES = ("means", "median", "center")
seeds = st.integers(0, 10**6)


def check_against_all_worlds(seed):
    instance = reference.random_instance(seed)
    rng = np.random.default_rng(seed)
    centers = rng.uniform(-5, 5, (rng.integers(1, 4), instance.places.shape[1]))
    labels = rng.integers(len(centers), size=len(instance.samples))
    for objective, own in product(OBJECTIVES, (None, labels)):
        expected = pytest.approx(instance.cost(centers, objective, own), rel=1e-11, abs=0)
        cost = usc.expected_cost(
            instance.data, centers, objective, labels=own, metric=instance.metric
        )
        assert cost == expected
        assert not cost.sampled
        columns = range(len(centers))
        assert (
            usc.expected_cost(instance.as_distances(centers), columns, objective, labels=own)
            == expected
        )


@given(seeds)
def test_costs_equal_enumeration_of_worlds(seed):
    check_against_all_worlds(seed)


def test_every_back_end(backend):
    for seed in range(12):
        check_against_all_worlds(seed)


@pytest.mark.parametrize("p", [1e-12, 1e-6, 0.01, 0.5, 1.0])
def test_expected_maximum_is_stable(p):
    n = 50_000
    places = np.arange(n, 0, -1.0)
    with np.errstate(divide="ignore"):
        tails = -np.expm1(np.arange(1, n + 1) * np.log1p(-p))
    data = usc.UncertainData.from_points(np.random.default_rng(0).permutation(places)[:, None], p)
    assert usc.expected_cost(data, [[0]], "center") == pytest.approx(tails.sum(), rel=1e-12, abs=0)


def test_gaussian_distance_is_exact():
    data = usc.UncertainData.from_gaussian(
        [[3.0, 0.0], [0.0, 0.0]], [[2.0], [0.5]], probability=[1, 0.4]
    )
    cost = usc.expected_cost(data, [[0, 0]], "median", labels=[0, 0])
    assert not cost.sampled
    assert cost == pytest.approx(2 * stats.rice.mean(1.5) + 0.4 * 0.5 * stats.chi.mean(2), rel=1e-9)


@pytest.mark.parametrize("d", [1, 2, 17, 300])
@pytest.mark.parametrize("gap", [0, 0.3, 3, 20])
def test_gaussian_distance_in_any_dimension(d, gap):
    data = usc.UncertainData.from_gaussian(np.full((1, d), gap / np.sqrt(d)), 1.0)
    # The noncentral chi distribution is a Poisson mixture of central ones.
    terms = np.arange(1000)
    expected = stats.poisson.pmf(terms, gap**2 / 2) @ stats.chi.mean(d + 2 * terms)
    assert usc.expected_cost(data, np.zeros((1, d)), "median") == pytest.approx(expected, rel=1e-9)


def test_singular_covariance_is_exact():
    data = usc.UncertainData.from_gaussian([[1.0, 1.0]], cov=[[1.0, 1.0], [1.0, 1.0]])
    expected = np.sqrt(2) * stats.foldnorm.mean(1)
    assert usc.expected_cost(data, [[0, 0]], "median") == pytest.approx(expected, rel=1e-9)


def test_manhattan_distance_is_exact():
    boxes = usc.UncertainData.from_intervals([[0.0, 0.0]], [[4.0, 2.0]])
    assert usc.expected_cost(boxes, [[1, 5]], "median", metric="manhattan") == pytest.approx(
        1.25 + 4
    )
    normal = usc.UncertainData.from_gaussian([[0.0]], 2.0)
    expected = pytest.approx(2 * stats.foldnorm.mean(0.5))
    assert usc.expected_cost(normal, [[-1]], "median", metric="manhattan") == expected


def test_sampled_cost_has_an_honest_standard_error():
    # The largest of five uniform distances on [0, 1] has the mean 5/6.
    data = usc.UncertainData.from_intervals(np.full((5, 1), -1.0), np.ones((5, 1)))
    costs = [
        usc.expected_cost(data, [[0]], "center", n_samples=64, random_state=s) for s in range(200)
    ]
    assert all(cost.sampled for cost in costs)
    errors = np.array([cost.standard_error for cost in costs])
    assert np.mean(costs) == pytest.approx(5 / 6, abs=4 * errors.mean() / np.sqrt(200))
    assert np.std(costs) == pytest.approx(errors.mean(), rel=0.2)
    assert "sampled" in repr(costs[0])
    assert pickle.loads(pickle.dumps(costs[0])).standard_error == costs[0].standard_error


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"objective": "mean"}, "objective must be one of"),
        ({"centers": [[0, 0, 0]]}, "centers has 3 columns, but data has 2"),
        ({"centers": [[0, np.nan]]}, "centers must have no missing.*row 0, column 1"),
        ({"labels": [0, 1]}, "labels must hold center numbers from 0 to 0.*position 1"),
        ({"labels": [0]}, "labels has 1 entries, for 2 objects"),
        ({"metric": "haversine"}, "latitudes.*100 at row 1"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(ValueError, match=message):
        usc.expected_cost(
            [[0, 0], [100, 0]], **{"centers": [[0, 0]], "objective": "median"} | arguments
        )


@pytest.mark.parametrize("p", [1e-9, 1e-3, 1.0])
def test_expected_maximum_over_many_blocks(p):
    rng = np.random.default_rng(0)
    samples, weights = rng.normal(size=(20_000, 2, 1)), rng.uniform(0, p / 2, (20_000, 2))
    order = np.argsort(-np.abs(samples).ravel())
    distances, chances = np.abs(samples).ravel()[order], weights.ravel()[order]
    # An object's nearer atom can only appear if its farther one has not.
    earlier = np.where(np.abs(samples) < np.abs(samples[:, ::-1]), weights[:, ::-1, None], 0)
    log_none = np.cumsum(np.log1p(-chances / (1 - earlier.ravel()[order])))
    expected = -np.expm1(log_none) @ -np.diff(distances, append=0)
    data = usc.UncertainData.from_samples(samples, weights)
    assert usc.expected_cost(data, [[0.0]], "center") == pytest.approx(expected, rel=1e-9)
