"""Costs by listing every possible world, and optima by trying every solution."""

from dataclasses import dataclass, replace
from itertools import combinations, product

import numpy as np

import usc_native as usc
from reference.circles import shorter_way

METRICS = ("euclidean", "manhattan", "chebyshev", "haversine")
EARTH_RADIUS = 6371.0088


def distances(places, centers, metric="euclidean", periods=None):
    """To the nearest place that agrees with each row, whose NaN could be anything."""
    a, b = np.asarray(places, float)[:, None], np.asarray(centers, float)[None]
    if metric != "haversine":
        norm = {"euclidean": np.hypot, "manhattan": np.add, "chebyshev": np.maximum}[metric]
        return norm.reduce(np.abs(np.nan_to_num(shorter_way(a - b, periods))), axis=2)
    a, b = np.radians(a), np.radians(b)
    half = np.sin((a - b) / 2) ** 2
    chord = np.sqrt(half[..., 0] + np.cos(a[..., 0]) * np.cos(b[..., 0]) * half[..., 1])
    north, east = (a - b)[..., 0], (a - b)[..., 1]
    to_meridian = np.where(
        np.cos(east) > 0,
        np.arcsin(np.cos(b[..., 0]) * np.abs(np.sin(east))),
        np.pi / 2 - np.abs(b[..., 0]),
    )
    angle = np.select(
        [np.isnan(east), np.isnan(north)],
        [np.abs(np.nan_to_num(north)), to_meridian],
        2 * np.arcsin(np.minimum(chord, 1)),
    )
    return EARTH_RADIUS * angle


@dataclass
class Instance:
    """A few objects with discrete pdfs."""

    samples: list
    weights: list
    metric: str = "euclidean"
    periods: list | None = None

    def __post_init__(self):
        self.places = np.concatenate(self.samples)
        self.owners = np.repeat(np.arange(len(self.samples)), [len(s) for s in self.samples])
        # A world picks a location for each object, or -1 if it is absent.
        options = [[*np.flatnonzero(self.owners == i), -1] for i in range(len(self.samples))]
        chances = [[*w, max(0.0, 1 - w.sum())] for w in self.weights]
        self.worlds = np.array(list(product(*options)))
        self.chances = np.prod(list(product(*chances)), axis=1)

    @property
    def data(self):
        if self.metric == "given":
            weights = np.concatenate(self.weights)
            return usc.UncertainData.from_distances(self.places, weights, self.owners)
        data = usc.UncertainData.from_samples(self.samples, self.weights)
        return data.with_period(self.periods) if self.periods else data

    @property
    def is_points(self):
        return len(self.places) == len(self.samples)

    def as_distances(self, sites):
        table = distances(self.places, sites, self.metric)
        return usc.UncertainData.from_distances(table, np.concatenate(self.weights), self.owners)

    def _cost_of(self, reached, objective):
        """For one or many rows of a distance per location."""
        present = np.where(self.worlds >= 0, reached[..., self.worlds], 0.0)
        if objective == "center":
            return present.max(axis=-1) @ self.chances
        return (present ** (2 if objective == "means" else 1)).sum(axis=-1) @ self.chances

    def table(self, sites):
        """With the metric "given", the places are rows of distances and sites are columns."""
        if self.metric == "given":
            return self.places[:, sites]
        return distances(self.places, sites, self.metric, self.periods)

    def cost(self, centers, objective, labels=None):
        table = self.table(centers)
        if labels is None:
            return self._cost_of(table.min(axis=1), objective)
        return self._cost_of(
            table[np.arange(len(table)), np.asarray(labels)[self.owners]], objective
        )

    def optimum(self, sites, k, objective, assigned):
        table, k = self.table(sites), min(k, len(sites))
        subsets = np.array(list(combinations(range(len(sites)), k)))
        if not assigned or self.is_points:
            return self._cost_of(table[:, subsets].min(axis=2).T, objective).min()
        labelings = np.array(list(product(range(k), repeat=len(self.samples))))[:, self.owners]
        rows = np.arange(len(table))
        return min(self._cost_of(table[rows, s[labelings]], objective).min() for s in subsets)


def random_instance(seed, metric=None, pdfs=None):
    """Often awkward: probabilities of 0, 1 or 1e-12, and locations that coincide."""
    rng = np.random.default_rng(seed)
    metric = metric or METRICS[rng.integers(4)]
    pdfs = rng.random() < 0.5 if pdfs is None else pdfs
    n = rng.integers(1, 5 if pdfs else 9)
    d = 2 if metric == "haversine" else rng.integers(1, 4)
    on_grid, style = rng.random() < 0.3, rng.integers(4)
    samples, weights = [], []
    for _ in range(n):
        count = rng.integers(1, 4) if pdfs else 1
        unit = rng.integers(0, 3, (count, d)) / 2 if on_grid else rng.random((count, d))
        samples.append((unit - 0.5) * ([150, 300] if metric == "haversine" else 10))
        mass = [1.0, rng.random(), 1e-12 * rng.random(), rng.choice([0, 1, 1e-12, 0.5])][style]
        weights.append(mass * np.diff([0, *np.sort(rng.integers(0, 9, count - 1)), 8]) / 8)
    return Instance(samples, weights, metric)


def with_holes(instance, rng):
    """About a third of the cells missing, but never a whole column."""
    holes = rng.random(instance.places.shape) < 0.35
    holes[np.argmax(np.concatenate(instance.weights))] = False
    return _with_places(instance, np.where(holes, np.nan, instance.places))


def with_mixed_magnitudes(instance, rng):
    """A few cells, or rows, that are vastly larger or smaller than the rest."""
    n, d = instance.places.shape
    exponents = rng.choice([-100, -30, 7, 13, 17, 30, 100, 140], 2)
    factors = 10.0 ** rng.choice([0, 0, 0, 0, 0, *exponents], (n, rng.choice([1, d])))
    return _with_places(instance, instance.places * factors)


def as_any_table(instance, rng):
    """Distances to a few sites that need not be a metric."""
    shape = len(instance.places), rng.integers(2, 7)
    tables = [rng.random(shape), rng.choice([0, 1, 1000.0], shape), rng.lognormal(0, 8, shape)]
    return _with_places(replace(instance, metric="given"), tables[rng.integers(3)])


def _with_places(instance, places):
    ends = np.cumsum([len(own) for own in instance.samples])
    return replace(instance, samples=np.split(places, ends[:-1]))


def farthest_first(places, k):
    chosen = [0]
    while len(chosen) < k:
        chosen.append(distances(places, places[chosen]).min(axis=1).argmax())
    return places[chosen]
