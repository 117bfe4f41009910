"""Weights, fixed centers, reach and capacities, against brute force."""

import pickle
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

import usc_native as usc

Data = usc.UncertainData
METHODS = {"means": usc.k_means, "median": usc.k_median, "center": usc.k_center}


class Case:
    """A few objects of one or two locations, a few sites, and a random choice of constraints."""

    def __init__(self, seed, objective):
        rng = np.random.default_rng(seed)
        n, m, each = rng.integers(3, 7), rng.integers(3, 7), rng.integers(1, 3)
        self.objective, self.k = objective, int(rng.integers(1, 4))
        self.assigned = bool(rng.random() < 0.7)
        places, sites = rng.uniform(0, 10, (n, each, 2)), rng.uniform(0, 10, (m, 2))
        self.chances = rng.uniform(0.1, 1, (n, each)) / each
        self.distances = cdist(places.reshape(-1, 2), sites).reshape(n, each, m)
        self.options = options = {"assigned": self.assigned, "random_state": seed}
        options["fixed"] = rng.permutation(m)[: rng.integers(self.k + 1)].tolist()
        if rng.random() < 0.5:
            self.distances[rng.random(self.distances.shape) < 0.2] = np.inf
            rows, owners = self.distances.reshape(-1, m), np.repeat(np.arange(n), each)
            self.data = Data.from_distances(rows, self.chances.ravel(), owners)
        else:
            self.data, options["candidates"] = Data.from_samples(places, self.chances), sites
        if objective != "means" and rng.random() < 0.5:
            options["max_distance"] = limit = rng.uniform(5, 10)
            self.distances = np.where(self.distances > limit, np.inf, self.distances)
        self.weights, self.capacity = np.ones(n), np.full(m, np.inf)
        if objective != "center" and rng.random() < 0.5:
            options["sample_weight"] = self.weights = rng.uniform(0.1, 50, n)
        self.demand = self.weights * self.chances.sum(axis=1)
        if objective != "center" and self.assigned and rng.random() < 0.7:
            if rng.random() < 0.5:
                options["demand"] = self.demand = rng.uniform(0, 5, n)
            share = self.demand.sum() / self.k * rng.uniform(0.8, 1.8, m)
            options["capacity"] = share if rng.random() < 0.5 else share[0]
            self.capacity = np.broadcast_to(options["capacity"], m)

    def cost(self, sites, labels):
        sites = np.array(sites)
        if labels is None:
            reached = self.distances[:, :, sites].min(axis=2)
        else:
            own = sites[np.array(labels)]
            reached = self.distances[np.arange(len(own)), :, own]
            if (np.bincount(own, self.demand, len(self.capacity)) > self.capacity).any():
                return np.inf
        if np.isinf(reached).any():
            return np.inf
        if self.objective != "center":
            power = 2 if self.objective == "means" else 1
            return self.weights @ (self.chances * reached**power).sum(axis=1)
        radii = np.r_[0, np.sort(reached, axis=None)]
        beyond = (self.chances * (reached > radii[:-1, None, None])).sum(axis=2)
        return np.diff(radii) @ (1 - (1 - beyond).prod(axis=1))

    def optimum(self):
        n, _, m = self.distances.shape
        labellings = list(product(range(self.k), repeat=n)) if self.assigned else [None]
        return min(
            self.cost(sites, labels)
            for sites in combinations(range(m), self.k)
            if set(sites) >= set(self.options["fixed"])
            for labels in labellings
        )


@pytest.mark.parametrize("objective", METHODS)
def test_small_cases_equal_brute_force(objective):
    for seed in range(40):
        case = Case(seed, objective)
        optimum = case.optimum()
        if np.isinf(optimum):
            with pytest.raises(usc.InfeasibleError, match="that is proved") as caught:
                METHODS[objective](case.data, case.k, **case.options)
            assert caught.value.objects, seed
            continue
        result = METHODS[objective](case.data, case.k, certify=True, **case.options)
        cost = case.cost(result.center_indices, result.labels if case.assigned else None)
        assert_allclose([result.cost, cost], optimum, rtol=1e-9, err_msg=str(seed))
        assert result.lower_bound <= optimum * (1 + 1e-12), seed
        fixed = case.options["fixed"]
        assert result.center_indices[: len(fixed)].tolist() == fixed
        assert len(set(result.center_indices)) == case.k
        assert result.loads.sum() == pytest.approx(case.demand.sum())


@pytest.mark.parametrize("seed", range(3))
def test_capacities_against_an_integer_program(seed):
    """Too many clients to enumerate, so this is the annealing and the Lagrangian bound."""
    from scipy.optimize import Bounds, LinearConstraint, milp

    rng = np.random.default_rng(seed)
    n, m, k = 30, 6, 3
    table, demand = cdist(rng.random((n, 2)), rng.random((m, 2))), rng.uniform(1, 9, n)
    table[rng.random((n, m)) < 0.1] = np.inf
    capacity = demand.sum() / k * rng.uniform(0.95, 1.25, m)
    rules = [
        LinearConstraint(np.c_[np.kron(np.eye(n), np.ones(m)), np.zeros((n, m))], 1, 1),
        LinearConstraint(np.c_[np.kron(demand, np.eye(m)), -np.diag(capacity)], ub=0),
        LinearConstraint(np.r_[np.zeros(n * m), np.ones(m)], k, k),
    ]
    bounds = Bounds(np.arange(n * m + m) == n * m, np.r_[np.isfinite(table).ravel(), np.ones(m)])
    costs = np.r_[np.nan_to_num(table, posinf=0).ravel(), np.zeros(m)]
    best = milp(costs, integrality=1, bounds=bounds, constraints=rules, options={"mip_rel_gap": 0})
    limits = {"fixed": [0], "capacity": capacity, "demand": demand}
    result = usc.k_median(Data.from_distances(table), k, certify=True, random_state=0, **limits)
    assert result.cost == pytest.approx(best.fun)
    assert 0.85 * best.fun < result.lower_bound <= best.fun * (1 + 1e-9)


POINTS = np.random.default_rng(0).normal(size=(60, 2))
COPIES = np.random.default_rng(1).integers(0, 4, 60)


@pytest.mark.parametrize("objective", ["means", "median"])
@pytest.mark.parametrize("kind", ["points", "samples", "gaussian"])
def test_a_weight_of_three_is_three_copies(objective, kind):
    data = {
        "points": Data.from_points(POINTS, 0.5),
        "samples": Data.from_samples(np.stack([POINTS, POINTS + 0.3], axis=1), [0.2, 0.5]),
        "gaussian": Data.from_gaussian(POINTS, 0.1),
    }[kind]
    result = METHODS[objective](data, 3, sample_weight=COPIES, n_init=1, random_state=0)
    rows = np.repeat(np.arange(60), COPIES)
    price = {"centers": result.centers, "objective": objective}
    copied = usc.expected_cost(data[rows], labels=result.labels[rows], **price)
    weighted = usc.expected_cost(data, labels=result.labels, sample_weight=COPIES, **price)
    assert_allclose([result.cost, weighted], copied)
    masses = COPIES * data.probability
    assert_allclose(result.loads, np.bincount(result.labels, masses))
    power = 2 if objective == "means" else 1
    assert masses @ result.to_frame()["distance"] ** power == pytest.approx(result.cost)


def test_weights_pass_through_a_pipeline():
    from sklearn.pipeline import Pipeline

    from usc_native.sklearn import UncertainKMeans, UncertainScaler

    steps = Pipeline([("a", UncertainScaler()), ("b", UncertainKMeans(2, random_state=0))])
    copied = steps.fit(POINTS.repeat(COPIES, axis=0))[-1].cost_
    steps.fit(POINTS, a__sample_weight=COPIES, b__sample_weight=COPIES)
    assert steps[-1].cost_ == pytest.approx(copied)
    assert steps.score(POINTS, sample_weight=COPIES) == pytest.approx(-copied)


@pytest.mark.parametrize("objective", METHODS)
@pytest.mark.parametrize("candidates", [None, "locations"])
def test_fixed_places_stay(objective, candidates):
    fixed = [[0.1, 0.7], [30.0, 30.0]]
    options = {"candidates": candidates, "n_init": 1, "random_state": 0}
    result = METHODS[objective](POINTS, 4, fixed=fixed, **options)
    assert_array_equal(result.centers[:2], fixed)
    assert result.cost == pytest.approx(usc.expected_cost(POINTS, result.centers, objective))
    assert candidates is None or result.center_indices[:2].tolist() == [-1, -1]


@pytest.mark.parametrize("objective", ["means", "median"])
def test_free_centers_of_equal_size(objective):
    points = np.r_[np.zeros((6, 1)), np.ones((2, 1)), [[10.0]]]
    result = METHODS[objective](points, 3, capacity=3, certify=True, random_state=0)
    assert result.sizes.tolist() == [3, 3, 3]
    assert result.cost == pytest.approx(54 if objective == "means" else 9)
    assert result.lower_bound <= result.cost


@pytest.mark.parametrize("method", [usc.k_median, usc.k_center])
def test_free_centers_within_a_distance(method):
    points = [[0.0], [0.0], [0.0], [4.0]]
    result = method(points, 1, max_distance=3, random_state=0)
    assert result.to_frame()["distance"].max() <= 3 + 1e-9
    assert result.cost == pytest.approx(6 if method is usc.k_median else 2, rel=0.02)
    with pytest.raises(usc.InfeasibleError, match="not proved"):
        method(points, 1, max_distance=1.9)


ROADS = pd.DataFrame(
    [[1, 5, np.inf], [2, 1, np.inf], [np.inf, np.inf, 3]],
    index=["ash", "birch", "cedar"],
    columns=["north", "south", "island"],
)


def test_names_go_in_and_come_out():
    data = Data.from_distances(ROADS)
    people = pd.Series({"cedar": 1, "birch": 10, "ash": 2})
    capacity = {"island": 1, "north": 99, "south": 99}
    result = usc.k_median(data, 2, fixed="island", sample_weight=people, capacity=capacity)
    assert result.center_names == ("island", "south")
    assert result.to_frame().to_dict("list") == {
        "label": [1, 1, 0],
        "site": ["south", "south", "island"],
        "distance": [5, 1, 3],
    }
    assert result.centers_frame()["load"].tolist() == [1, 12]
    assert usc.expected_cost(data, [0, 1], "median") == np.inf
    assert result.predict(Data.from_distances([[1, np.inf, np.inf]])).tolist() == [-1]


def test_the_error_names_who_is_left_out():
    with pytest.raises(usc.InfeasibleError, match=r"that is proved.*'cedar'") as caught:
        usc.k_center(Data.from_distances(ROADS), 1)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.objects, error.proved) == (["cedar"], True)


def test_centers_are_shown_in_the_original_units():
    data = Data.from_points([[100.0], [102.0], [500.0]]).standardize()
    assert_allclose(sorted(usc.k_means(data, 2).centers_frame()["x0"]), [101, 500])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fixed": ["west"]}, "but the candidates are 0 to 2 or 'north'"),
        ({"fixed": [0, "north"]}, "more than once"),
        ({"fixed": [0, 1, 2]}, "k is 2"),
        ({"capacity": [1, 2]}, "one for each of 3 candidates"),
        ({"capacity": {"north": 1}}, "no value for 'south'"),
        ({"capacity": np.nan}, "zero or more"),
        ({"capacity": 5, "assigned": False}, "needs assigned=True"),
        ({"sample_weight": [1, -1, 1]}, "at row 1"),
        ({"sample_weight": [0, 0, 0]}, "zero for all"),
        ({"demand": [1, 2]}, "for 3 objects"),
        ({"max_distance": -1}, "at least 0"),
        ({"effort": 0}, "above 0"),
    ],
)
def test_bad_constraints_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        usc.k_median(Data.from_distances(ROADS), 2, **options)
